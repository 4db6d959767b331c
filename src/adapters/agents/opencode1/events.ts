import * as z from "zod";
import { type Failure, failureOfStatus } from "../../../core/turn.ts";
import { tokensSchema } from "../opencode/steps.ts";
import type { EchoTest } from "../opencode/stream.ts";

const errorSchema = z.object({
  name: z.string(),
  data: z
    .object({
      message: z.string().optional(),
      statusCode: z.number().optional(),
      isRetryable: z.boolean().optional(),
      responseHeaders: z.record(z.string(), z.string()).optional(),
    })
    .default({}),
});
export type HostError = z.infer<typeof errorSchema>;

export const sessionSchema = z.object({
  id: z.string(),
  parentID: z.string().optional(),
  title: z.string().default(""),
  agent: z.string().optional(),
  model: z.object({ id: z.string(), providerID: z.string(), variant: z.string().optional() }).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
});
export type Session = z.infer<typeof sessionSchema>;

const messageSchema = z.object({
  id: z.string(),
  role: z.string(),
  /** True on the host's own compaction; an object on user messages. */
  summary: z.unknown().optional(),
  time: z.object({ completed: z.number().optional() }),
  finish: z.string().optional(),
  error: errorSchema.optional(),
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
  state: z.object({ status: z.string(), input: z.record(z.string(), z.unknown()).default({}) }).optional(),
  reason: z.string().optional(),
  cost: z.number().optional(),
  tokens: tokensSchema.optional(),
});
export type Part = z.infer<typeof partSchema>;

export const statusSchema = z.object({ type: z.string(), message: z.string().optional(), next: z.number().optional() });

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), properties: z.object({ sessionID: z.string(), ...shape }) });
}

const eventSchema = z.discriminatedUnion("type", [
  event("session.created", { info: sessionSchema }),
  event("session.updated", { info: sessionSchema }),
  event("session.deleted", {}),
  event("session.status", { status: statusSchema }),
  event("session.error", { error: errorSchema }),
  event("message.updated", { info: messageSchema }),
  event("message.part.updated", { part: partSchema }),
  event("permission.asked", { id: z.string(), permission: z.string(), patterns: z.array(z.string()) }),
  event("permission.replied", { requestID: z.string(), reply: z.string() }),
  event("question.asked", { id: z.string(), questions: z.array(z.unknown()) }),
  event("question.replied", { requestID: z.string() }),
  event("question.rejected", { requestID: z.string() }),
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

export function failureOf({ name, data }: HostError): Failure {
  const message = (data.message ?? name).split("\n")[0] ?? name;
  if (name === "ContextOverflowError") return { kind: "overflow", message };
  if (name === "ProviderAuthError")
    return { kind: "permanent", message: `${message} Log in with \`opencode auth login\`.` };
  if (name === "APIError") {
    const failure: Failure = data.statusCode
      ? failureOfStatus(data.statusCode, message)
      : { kind: "transient", message };
    const retryAfterMs = Number(data.responseHeaders?.["retry-after"]) * 1000 || undefined;
    return data.isRetryable || failure.kind === "transient" ? { kind: "transient", message, retryAfterMs } : failure;
  }
  if (/Model not found/.test(message))
    return { kind: "permanent", message: `${message} Pick one from \`opencode models\` with --model.` };
  if (/No providers/.test(message))
    return { kind: "permanent", message: "OpenCode has no model provider. Add one with `opencode auth login`." };
  if (/Agent not found/.test(message)) return { kind: "permanent", message: `${message}. Pick one with --agent.` };
  return {
    kind: /ECONN|ETIMEDOUT|ENOTFOUND|socket|network|timed? ?out|terminated/i.test(message) ? "transient" : "permanent",
    message,
  };
}
