import * as z from "zod";
import { createQueue, type Queue } from "../../../lib/queue.ts";
import { ignoreNotFound, pickReadingRules } from "../host.ts";
import { type HostRequest, NOTHING, READER_AGENT } from "../reader.ts";
import type { Api } from "./api.ts";
import { type Session, sessionSchema, statusSchema } from "./events.ts";

const ruleSchema = z.object({ permission: z.string(), pattern: z.string(), action: z.string() });
type Rule = z.infer<typeof ruleSchema>;

/** Nobody watches a session that the run has made, so its agent is not offered the tool that asks. */
export const NO_QUESTIONS: Rule = { permission: "question", pattern: "*", action: "deny" };

const queues = new Map<string, Queue>();

/**
 * Orders our prompts and notices to one session. A notice that lands in a running turn costs a model call, so a prompt
 * holds the queue until the session shows as busy.
 */
export function enqueue<T>(session: string, work: () => Promise<T>): Promise<T> {
  const queue = queues.get(session) ?? createQueue();
  queues.set(session, queue);
  return queue(work);
}

export function getSession(api: Api, directory: string, id: string): Promise<Session | undefined> {
  return api.call("GET", `/session/${id}`, directory).then(sessionSchema.parse, ignoreNotFound);
}

export async function listBusySessions(api: Api, directory: string): Promise<string[]> {
  const statuses = z.record(z.string(), statusSchema).parse(await api.call("GET", "/session/status", directory));
  return Object.keys(statuses).filter((id) => statuses[id]?.type !== "idle");
}

/** The fields that keep a message from resetting the session's agent, model or variant. */
export function readChoice(session: Session | undefined): { agent?: string; model?: object; variant?: string } {
  const { id: modelID, providerID, variant } = session?.model ?? {};
  return {
    agent: session?.agent,
    model: modelID ? { providerID, modelID } : undefined,
    variant: variant === "default" ? undefined : variant,
  };
}

const agentsSchema = z.array(z.object({ name: z.string(), permission: z.array(ruleSchema) }));

export async function hasReader(api: Api, directory: string): Promise<boolean> {
  return agentsSchema.parse(await api.call("GET", "/agent", directory)).some(({ name }) => name === READER_AGENT.name);
}

export async function buildReadOnlyRules(api: Api, { directory, reader }: HostRequest): Promise<Rule[]> {
  const agents = agentsSchema.parse(await api.call("GET", "/agent", directory));
  // The default agent comes first.
  const reading = pickReadingRules(agents[0]?.permission ?? [], "permission");
  const ask = (permission: string): Rule => ({ permission, pattern: NOTHING, action: "ask" });
  return [{ permission: "*", pattern: "*", action: "deny" }, ...reading, ...(reader ? ["bash", "edit"].map(ask) : [])];
}
