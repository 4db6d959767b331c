// The sessions of one process.

import type { TurnRequest } from "../../engine/agent.ts";
import { listSome, toOneLine } from "../../lib/text.ts";
import { readFailure } from "./failures.ts";
import { type SessionOffer, sessionSchema } from "./messages.ts";
import { AgentGone, type AgentProcess } from "./process.ts";
import type { Circumstances, Profile } from "./profiles.ts";

export interface Session {
  id: string;
  offer: SessionOffer;
  /** The model that we have set. */
  model?: string;
  /**
   * The count of tokens in the session's last result. Where that is the session's total, a turn's tokens are the
   * difference.
   */
  tokens: number;
}

type RunsCircumstances = Omit<Circumstances, "mode" | "readOnly">;

async function openSession(
  agent: AgentProcess,
  profile: Profile,
  circumstances: RunsCircumstances,
  { session, directory, readOnly }: TurnRequest,
): Promise<Session> {
  const place = { cwd: directory, mcpServers: [] };
  const canLoad = session && agent.hello.agentCapabilities.loadSession;
  // A session that is gone, or that was another runtime's, is replaced by a new one.
  const loaded =
    canLoad &&
    (await agent.request("session/load", { ...place, sessionId: session }).then(sessionSchema.parse, () => undefined));
  const offer = loaded || sessionSchema.parse(await agent.request("session/new", place));
  const id = loaded ? session : offer.sessionId;
  if (!id) throw new AgentGone({ kind: "unknown", message: `${agent.name} made a session without an id.` });
  const mode = offer.modes?.currentModeId ?? "";
  const modeId = profile.chooseMode?.({ ...circumstances, mode, readOnly }) ?? mode;
  const isOffered = offer.modes?.availableModes.some((each) => each.id === modeId);
  if (modeId !== mode && isOffered) await agent.request("session/set_mode", { sessionId: id, modeId });
  return { id, offer, tokens: 0 };
}

async function setModel(agent: AgentProcess, profile: Profile, session: Session, model: string): Promise<void> {
  const { id: sessionId, offer } = session;
  const option = offer.configOptions.find(({ id, category }) => category === "model" || id === "model");
  const offered = (option?.options ?? []).flatMap(({ value, options }) => value ?? options.map((each) => each.value));
  // Qwen Code puts the provider around a model's name.
  const value = offered.includes(model) ? model : (offered.find((each) => each.split(/[|(]/).includes(model)) ?? model);
  const answer = option
    ? agent.request("session/set_config_option", { sessionId, configId: option.id, value })
    : agent.request("session/set_model", { sessionId, modelId: model });
  await answer.catch((error: unknown) => {
    const { kind, cause } = readFailure(error, profile);
    if (error instanceof AgentGone || kind === "transient" || cause === "login") throw error;
    const others =
      offered.length > 0
        ? `It offers ${toOneLine(listSome(offered, 5), 200)}`
        : "Set the model in the agent's own settings";
    const message = `${agent.name} does not take the model "${toOneLine(model, 60)}". Check the model's name. ${others}.`;
    throw new AgentGone({ kind: "permanent", cause: "model", message });
  });
  session.model = model;
}

export function openSessions(agent: AgentProcess, profile: Profile, circumstances: RunsCircumstances) {
  const known = new Map<string, Session>();
  return {
    /** The session that the request names, or a new one, set to the request's model. */
    async ensureSession(request: TurnRequest): Promise<Session> {
      const session = known.get(request.session ?? "") ?? (await openSession(agent, profile, circumstances, request));
      known.set(session.id, session);
      if (request.model && request.model !== session.model) await setModel(agent, profile, session, request.model);
      return session;
    },

    /** Lets the agent free a session that gets no further turn. */
    close({ id }: Session): void {
      known.delete(id);
      if (agent.hello.agentCapabilities.sessionCapabilities?.close)
        agent.request("session/close", { sessionId: id }).catch(() => undefined);
    },
  };
}
