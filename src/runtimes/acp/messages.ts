// The parts of an agent's messages that we read. Agents add fields and kinds of their own, so all else is passed over.
import * as z from "zod";

const text = z.string().optional().catch(undefined);
const toLenientList = <T>(item: z.ZodType<T>) => z.array(item).catch([]);
const count = z.number().nonnegative().catch(0);

const tokensSchema = z
  .object({ totalTokens: count, inputTokens: count.optional(), outputTokens: count.optional() })
  // Codex gives the size of a context that has overflowed as a total, though nothing went in or out.
  .transform(({ totalTokens, inputTokens, outputTokens }) =>
    inputTokens === 0 && outputTokens === 0 ? 0 : totalTokens || (inputTokens ?? 0) + (outputTokens ?? 0),
  )
  .optional()
  .catch(undefined);

/** A date, or a count of seconds or milliseconds since 1970. The schema gives seconds. */
export const timeSchema = z
  .union([
    z.number().transform((time) => (time > 1e11 ? time / 1000 : time)),
    z.coerce.date().transform((date) => date.getTime() / 1000),
  ])
  .optional()
  .catch(undefined);

/** When the last of the used-up quotas returns, if any is used up. */
export const quotaSchema = z
  .object({
    pools: toLenientList(z.object({ meters: toLenientList(z.object({ status: text, resetsAt: timeSchema })) })),
  })
  .transform(({ pools }) => {
    const usedUp = pools.flatMap(({ meters }) => meters).filter(({ status }) => status === "exceeded");
    return { endsAt: Math.max(0, ...usedUp.map(({ resetsAt = 0 }) => resetsAt)) };
  });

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

/** How Qwen Code, Claude's adapter and OpenCode 2 mark a subagent's updates. */
const SUBAGENTS_MARK = /"(parentToolCallId|parentToolUseId)":"|"opencode\/child-session":\{/;

export const updateSchema = z.object({
  sessionId: z.string().catch(""),
  update: toolCallSchema.extend({
    sessionUpdate: z.string(),
    messageId: text,
    cost: z
      .object({ amount: z.number(), currency: z.literal("USD") })
      .optional()
      .catch(undefined),
    _meta: z
      .looseObject({ usage: tokensSchema })
      .transform((meta) => ({ usage: meta.usage, isSubagents: SUBAGENTS_MARK.test(JSON.stringify(meta)) }))
      .optional()
      .catch(undefined),
  }),
});
export type Update = z.infer<typeof updateSchema>["update"];

export const extractText = (content: unknown): string =>
  z.object({ text: z.string() }).safeParse(content).data?.text ?? "";

export const askSchema = z.object({
  sessionId: z.string().catch(""),
  toolCall: toolCallSchema,
  options: toLenientList(z.object({ optionId: z.string(), kind: z.string() })),
});
export type PermissionAsk = z.infer<typeof askSchema>;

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

const choice = z.object({ value: text, options: toLenientList(z.object({ value: z.string() })) });
export const sessionSchema = z
  .object({
    sessionId: text,
    modes: z
      .object({ currentModeId: z.string(), availableModes: toLenientList(z.object({ id: z.string() })) })
      .optional()
      .catch(undefined),
    configOptions: toLenientList(z.object({ id: z.string(), category: text, options: toLenientList(choice) })),
  })
  .catch({ sessionId: undefined, modes: undefined, configOptions: [] });
export type SessionOffer = z.infer<typeof sessionSchema>;

export const resultSchema = z
  .object({
    stopReason: z.string().catch("end_turn"),
    usage: tokensSchema,
    _meta: z
      .object({ quota: z.object({ model_usage: toLenientList(z.object({ token_count: tokensSchema })) }) })
      .optional()
      .catch(undefined),
  })
  .transform(({ stopReason, usage, _meta }) => {
    // Claude's adapter has its subagents' tokens only in the counts for each model.
    const byModel = (_meta?.quota.model_usage ?? []).reduce((sum, { token_count = 0 }) => sum + token_count, 0);
    return { stopReason, usage: usage === undefined ? undefined : Math.max(usage, byModel) };
  });
