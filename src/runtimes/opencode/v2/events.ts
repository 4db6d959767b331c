import * as z from "zod";
import { interpretProviderError } from "../../../core/provider-errors.ts";
import type { Failure } from "../../../core/turn.ts";
import { tokensSchema } from "../steps.ts";
import type { EchoTest } from "../stream.ts";

/** Takes any value, since an event about a failure must not be dropped for the shape of its error. */
const errorSchema = z
  .object({
    type: z.string().catch("unknown"),
    message: z.string().catch(""),
    status: z.number().optional().catch(undefined),
    retryAfterMs: z.number().optional().catch(undefined),
    response: z.object({ body: z.string().optional() }).optional().catch(undefined),
  })
  .catch({ type: "unknown", message: "OpenCode gave no reason" });

function defineEvent<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), data: z.object({ sessionID: z.string(), ...shape }) });
}

const spending = { cost: z.number().optional(), tokens: tokensSchema.optional() };
const inStep = { assistantMessageID: z.string() };
const inputSchema = z.object({
  payload: z.object({ metadata: z.object({ ralph: z.unknown().optional() }).optional() }).optional(),
});

const eventSchema = z.discriminatedUnion("type", [
  defineEvent("session.created", { parentID: z.string().optional() }),
  defineEvent("session.deleted", {}),
  defineEvent("session.inbox.enqueued", { inboxID: z.string(), item: inputSchema }),
  defineEvent("session.inbox.delivered", { inboxID: z.string() }),
  defineEvent("session.inbox.cancelled", { inboxID: z.string() }),
  defineEvent("session.execution.started", {}),
  defineEvent("session.execution.succeeded", {}),
  defineEvent("session.execution.failed", { error: errorSchema }),
  defineEvent("session.execution.interrupted", { reason: z.string() }),
  defineEvent("session.step.ended", { ...spending, ...inStep, finish: z.string().optional() }),
  defineEvent("session.step.failed", spending),
  defineEvent("session.compaction.ended", spending),
  defineEvent("session.compaction.failed", spending),
  defineEvent("session.text.ended", { ...inStep, ordinal: z.number(), text: z.string() }),
  defineEvent("session.tool.input.started", { ...inStep, id: z.string(), name: z.string() }),
  defineEvent("session.tool.called", { id: z.string(), input: z.record(z.string(), z.unknown()) }),
  defineEvent("session.tool.success", { id: z.string(), content: z.unknown() }),
  defineEvent("session.tool.failed", { id: z.string(), error: errorSchema }),
  defineEvent("session.retry.scheduled", { at: z.number(), error: errorSchema }),
  defineEvent("permission.asked", { id: z.string(), action: z.string(), resources: z.array(z.string()) }),
  defineEvent("permission.replied", { requestID: z.string(), reply: z.string() }),
  defineEvent("form.created", { id: z.string() }),
  defineEvent("form.replied", { id: z.string() }),
  defineEvent("form.cancelled", { id: z.string() }),
  // Our plugin's own two. They travel with the host's events so as to arrive in order with them.
  /** The session has finished its work, and the idle hook is keeping its execution open. */
  defineEvent("rpc.ralphproof.held", {}),
  /** The next interrupt is the plugin's, and not a person's. */
  defineEvent("rpc.ralphproof.halting", {}),
]);
export type HostEvent = z.infer<typeof eventSchema>;

const TYPES = new Set<string>(eventSchema.options.map((option) => option.shape.type.value));
const envelopeSchema = z.object({ id: z.string().optional(), type: z.string(), data: z.looseObject({}) });

/** Undefined for the many kinds that do not concern a run, and for an echo. */
export function parseEvent(raw: unknown, isEcho: EchoTest): HostEvent | undefined {
  const { id, type = "", data } = envelopeSchema.safeParse(raw).data ?? {};
  const event = TYPES.has(type) ? eventSchema.safeParse({ type, data: data?.form ?? data }).data : undefined;
  return event && id !== undefined && isEcho(id) ? undefined : event;
}

/** `provider.unknown` is an error that the provider sent in the middle of its answer. */
const TRANSIENT = ["rate-limit", "internal", "transport", "timeout", "invalid-output", "unknown"].map(
  (name) => `provider.${name}`,
);

export function readFailure(error: z.infer<typeof errorSchema>): Failure {
  const { type, status, retryAfterMs } = error;
  const message = error.message.split("\n")[0] || type;
  if (type === "provider.no-route")
    return {
      kind: "permanent",
      cause: "model",
      message: `${message}. Pick one from \`opencode models\` with --model.`,
    };
  // The host's own type comes second: it takes an unknown model behind a 503 for an outage.
  const details = `${error.message} ${error.response?.body ?? ""}`;
  const failure = interpretProviderError({ message, status, details, retryAfterMs });
  if (failure) return failure;
  if (TRANSIENT.includes(type)) return { kind: "transient", message, retryAfterMs };
  if (type !== "provider.auth") return { kind: "unknown", message };
  return { kind: "permanent", cause: "login", message: `${message} Log in with \`opencode auth login\`.` };
}
