import * as z from "zod";
import { commonSessionSchema } from "../host.ts";
import { tokensSchema } from "../steps.ts";
import type { EchoTest } from "../stream.ts";

/** Takes any value, since an event about a failure must not be dropped for the shape of its error. */
const errorSchema = z
  .object({
    name: z.string().catch("UnknownError"),
    data: z
      .object({
        message: z.string().optional().catch(undefined),
        statusCode: z.number().optional().catch(undefined),
        isRetryable: z.boolean().optional().catch(undefined),
        responseHeaders: z.record(z.string(), z.string()).optional().catch(undefined),
        responseBody: z.string().optional().catch(undefined),
      })
      .catch({}),
  })
  .catch({ name: "UnknownError", data: {} });
export type HostError = z.infer<typeof errorSchema>;

export const sessionSchema = commonSessionSchema.extend({
  title: z.string().default(""),
  metadata: z.record(z.string(), z.unknown()).optional(),
});
export type Session = z.infer<typeof sessionSchema>;

const messageSchema = z.object({
  id: z.string(),
  role: z.string(),
  /** The user's message that an assistant's answers. */
  parentID: z.string().optional(),
  /** True on the host's own compaction; an object on user messages. */
  summary: z.unknown().optional(),
  time: z.object({ completed: z.number().optional() }),
  finish: z.string().optional(),
  error: errorSchema.nullish(),
});
export type Message = z.infer<typeof messageSchema>;

const partSchema = z.object({
  id: z.string(),
  messageID: z.string(),
  type: z.string(),
  text: z.string().optional(),
  time: z.object({ end: z.number().optional() }).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
  tool: z.string().optional(),
  state: z
    .object({
      status: z.string(),
      input: z.record(z.string(), z.unknown()).catch({}),
      output: z.unknown().optional(),
      error: z.unknown().optional(),
    })
    .optional(),
  reason: z.string().optional(),
  cost: z.number().optional(),
  tokens: tokensSchema.optional(),
});
export type Part = z.infer<typeof partSchema>;

export const statusSchema = z.object({ type: z.string(), message: z.string().optional(), next: z.number().optional() });

function defineEvent<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), properties: z.object({ sessionID: z.string(), ...shape }) });
}

const eventSchema = z.discriminatedUnion("type", [
  defineEvent("session.created", { info: sessionSchema }),
  defineEvent("session.updated", { info: sessionSchema }),
  defineEvent("session.deleted", {}),
  defineEvent("session.status", { status: statusSchema }),
  defineEvent("session.error", { error: errorSchema }),
  defineEvent("message.updated", { info: messageSchema }),
  defineEvent("message.part.updated", { part: partSchema }),
  defineEvent("permission.asked", { id: z.string(), permission: z.string(), patterns: z.array(z.string()) }),
  defineEvent("permission.replied", { requestID: z.string(), reply: z.string() }),
  defineEvent("question.asked", { id: z.string(), questions: z.array(z.unknown()) }),
  defineEvent("question.replied", { requestID: z.string() }),
  defineEvent("question.rejected", { requestID: z.string() }),
]);
export type HostEvent = z.infer<typeof eventSchema>;

const TYPES = new Set<string>(eventSchema.options.map((option) => option.shape.type.value));
const envelopeSchema = z.object({ payload: z.looseObject({ type: z.string(), id: z.unknown().optional() }) });

/** Undefined for the many kinds that do not concern a run, and for an echo. */
export function parseEvent(raw: unknown, isEcho: EchoTest): HostEvent | undefined {
  const payload = envelopeSchema.safeParse(raw).data?.payload;
  const event = payload && TYPES.has(payload.type) ? eventSchema.safeParse(payload).data : undefined;
  return event && typeof payload?.id === "string" && isEcho(`${event.type} ${payload.id}`) ? undefined : event;
}
