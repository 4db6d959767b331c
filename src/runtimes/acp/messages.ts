// The parts of an agent's messages that we read. Agents add fields and kinds of their own, so all else is passed over.
import * as z from "zod";

const text = z.string().optional().catch(undefined);
const listOf = <T>(item: z.ZodType<T>) => z.array(item).catch([]);
const count = z.number().nonnegative().catch(0);

const tokensSchema = z
  .object({ totalTokens: count, inputTokens: count, outputTokens: count })
  .transform(({ totalTokens, inputTokens, outputTokens }) => totalTokens || inputTokens + outputTokens)
  .optional()
  .catch(undefined);

const toolCallSchema = z.object({
  toolCallId: z.string().catch(""),
  title: text,
  kind: text,
  status: text,
  rawInput: z.record(z.string(), z.unknown()).optional().catch(undefined),
  rawOutput: z.unknown().optional(),
  locations: z
    .array(z.object({ path: z.string() }))
    .optional()
    .catch(undefined),
  content: z.unknown().optional(),
});
export type ToolUpdate = z.infer<typeof toolCallSchema>;

export const updateSchema = z.object({
  sessionId: z.string().catch(""),
  update: toolCallSchema.extend({
    sessionUpdate: z.string(),
    messageId: text,
    cost: z
      .object({ amount: z.number(), currency: z.literal("USD") })
      .optional()
      .catch(undefined),
    _meta: z.object({ usage: tokensSchema, parentToolCallId: text }).optional().catch(undefined),
  }),
});
export type Update = z.infer<typeof updateSchema>["update"];

export const textIn = (content: unknown): string => z.object({ text: z.string() }).safeParse(content).data?.text ?? "";

export const askSchema = z.object({
  sessionId: z.string().catch(""),
  toolCall: toolCallSchema,
  options: listOf(z.object({ optionId: z.string(), kind: z.string() })),
});
export type Ask = z.infer<typeof askSchema>;

export const helloSchema = z.object({
  protocolVersion: z.number(),
  agentInfo: z.object({ name: z.string(), version: text }).optional().catch(undefined),
  agentCapabilities: z
    .object({
      loadSession: z.boolean().optional(),
      sessionCapabilities: z.object({ close: z.unknown().optional() }).nullish(),
    })
    .catch({}),
});
export type Hello = z.infer<typeof helloSchema>;

const choice = z.object({ value: text, options: listOf(z.object({ value: z.string() })) });
export const sessionSchema = z
  .object({
    sessionId: text,
    modes: z.object({ currentModeId: z.string() }).optional().catch(undefined),
    configOptions: listOf(z.object({ id: z.string(), category: text, options: listOf(choice) })),
  })
  .catch({ sessionId: undefined, modes: undefined, configOptions: [] });
export type SessionOffer = z.infer<typeof sessionSchema>;

export const resultSchema = z.object({ stopReason: z.string().catch("end_turn"), usage: tokensSchema });
