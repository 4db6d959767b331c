import * as z from "zod";
import type { Run } from "../../../core/run.ts";
import { InputError } from "../../../lib/errors.ts";
import { commonSessionSchema, ignoreNotFound, pickReadingRules } from "../host.ts";
import { splitModel } from "../model.ts";
import { type HostRequest, NOTHING, READER_AGENT } from "../reader.ts";
import type { Api } from "./api.ts";
import { WITHHELD_TOOLS } from "./withheld.ts";

const rulesSchema = z.array(z.object({ action: z.string(), resource: z.string(), effect: z.string() })).default([]);
const agentsSchema = z.array(z.object({ id: z.string(), permissions: rulesSchema }));
const sessionSchema = commonSessionSchema.extend({ permissions: rulesSchema });
type Session = z.infer<typeof sessionSchema>;

export function getSession(api: Api, id: string): Promise<Session | undefined> {
  return api.session("get", id).then(sessionSchema.parse, ignoreNotFound);
}

/** The host lets a goal and a plugin both continue a session, and each would talk over the other. */
export async function refuseGoal(api: Api, session: string): Promise<void> {
  // A host whose goal plugin is switched off has no goals.
  const goal = await api.goal(session).catch(() => undefined);
  if (!z.object({ status: z.literal("active") }).safeParse(goal).success) return;
  throw new InputError(
    "This session has an active /goal, and both it and Ralph would send the next turn. Run /goal pause or /goal clear, or use another session.",
  );
}

export async function hasReader(api: Api): Promise<boolean> {
  return agentsSchema.parse(await api.agents()).some(({ id }) => id === READER_AGENT.name);
}

const deny = (action: string): object => ({ action, resource: "*", effect: "deny" });

function parseModel(name: string): Session["model"] {
  const { providerID, modelID } = splitModel(name);
  return { providerID, id: modelID };
}

/** Sets a session to the run's agent and model, where it has any. The host keeps them for later turns. */
async function switchTo(api: Api, session: Session, { agent, model }: Pick<Session, "agent" | "model">): Promise<void> {
  if (agent && agent !== session.agent) await api.session("switchAgent", session.id, { agent });
  if (model && (model.id !== session.model?.id || model.providerID !== session.model.providerID))
    await api.session("switchModel", session.id, { model });
}

/** The session for a turn: the one asked for if it still exists, else a new one with the user's latest choices. */
export async function ensureSession(api: Api, run: Run, request: HostRequest, parentID?: string): Promise<string> {
  const { readOnly, reader, title, directory } = request;
  const agent = readOnly ? undefined : run.settings.agent;
  const model = request.model ? parseModel(request.model) : undefined;
  const agents = agent || readOnly ? agentsSchema.parse(await api.agents(readOnly ? directory : undefined)) : [];
  // The host would fail too, but leave the prompt in its inbox.
  if (agent && !agents.some(({ id }) => id === agent))
    throw new InputError(`OpenCode has no agent "${agent}". Pick one with --agent.`);

  const known = request.session && (await getSession(api, request.session));
  if (known) {
    await refuseGoal(api, known.id);
    await switchTo(api, known, { agent, model });
    return known.id;
  }
  const home = run.session ? await getSession(api, run.session) : undefined;
  const listed = (reader ? ["shell", "edit"] : []).map((action) => ({ action, resource: NOTHING, effect: "ask" }));
  const inherited = home?.permissions ?? [];
  const created = await api.create({
    title,
    ...(parentID ? { parentID } : { location: { directory } }),
    agent: readOnly ? reader : (agent ?? home?.agent),
    model: model ?? home?.model,
    permissions: readOnly
      ? [deny("*"), ...pickReadingRules([...(agents[0]?.permissions ?? []), ...inherited], "action"), ...listed]
      : [...inherited, ...WITHHELD_TOOLS.map(deny)],
  });
  return sessionSchema.parse(created).id;
}
