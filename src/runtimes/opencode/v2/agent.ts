import type { Run } from "../../../core/run.ts";
import type { TurnEnd } from "../../../core/turn.ts";
import type { Agent } from "../../../engine/agent.ts";
import type { ReportActivity } from "../../runtime.ts";
import { Connection, type OpenCodeOptions } from "../connection.ts";
import { HOST_GONE, retryUntilReady } from "../host.ts";
import type { HostRequest } from "../reader.ts";
import type { Api } from "./api.ts";
import { type HostEvent, parseEvent } from "./events.ts";
import { ensureSession, hasReader, refuseGoal } from "./sessions.ts";
import { followTurn } from "./turn.ts";

/**
 * OpenCode 2, from inside or outside: a turn is a prompt and the events up to the end of the session's execution, or
 * up to the idle hook where our plugin holds the session there. `release` lets that hook return, so that the user's
 * session takes up what is in its inbox.
 */
export function openCode2Agent(api: Api, run: Run, options: OpenCodeOptions, release?: () => void): Promise<Agent> {
  const { directory, session: home } = run;
  const connection = new Connection<HostEvent>(run, options);
  const parents = new Map<string, string>();
  /** What waits to be answered in the user's session. */
  const inbox = new Set<string>();
  let onHeld: () => void = () => undefined;
  let isHeld = false;
  let isHalting = false;

  function onUsersEvent({ type, data }: HostEvent): void {
    if (type === "session.deleted") connection.disturb("deleted");
    else if (type === "rpc.ralphproof.halting") isHalting = true;
    else if (type === "rpc.ralphproof.held") {
      isHeld = true;
      onHeld();
    } else if (type === "session.inbox.enqueued" && data.item.payload?.metadata?.ralph !== "notice") {
      inbox.add(data.inboxID);
      isHeld = false;
      release?.();
    } else if ("inboxID" in data) inbox.delete(data.inboxID);
    else if (type === "session.execution.interrupted") {
      // A turn that is under way ends by itself, and knows whether it was stopped by us.
      if (data.reason === "user" && !isHalting && connection.findTurn(data.sessionID)?.stage !== "begun")
        connection.disturb("interrupted");
      isHeld = false;
      isHalting = false;
    }
  }

  function route(event: HostEvent): void {
    const id = event.data.sessionID;
    if (event.type === "session.created" && event.data.parentID) parents.set(id, event.data.parentID);
    // A subagent of an earlier turn can be called on again.
    if (event.type === "session.created" || event.type === "session.execution.started") {
      const turn = connection.findTurn(parents.get(id));
      if (turn && !connection.findTurn(id)) connection.assign(id, turn);
    }
    // Input that came in just as the hook was called must not be kept waiting.
    if (id === home && event.type === "rpc.ralphproof.held" && inbox.size > 0) {
      release?.();
      return;
    }
    if (id === home) onUsersEvent(event);
    connection.findTurn(id)?.handle(event);
  }

  /** Waits until the session has answered whatever the user typed into it. */
  function waitUntilFree(session: string, signal: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (signal.aborted || (session === home && isHeld)) return resolve(undefined);
      if (session === home) onHeld = () => resolve(undefined);
      signal.addEventListener("abort", resolve);
      api.session("wait", session).then(resolve, reject);
    });
  }

  async function prompt(request: HostRequest, report: ReportActivity, signal: AbortSignal): Promise<TurnEnd> {
    const session = await ensureSession(api, run, request, connection.chooseParent(request));
    const turn = followTurn(connection.begin(session, request, report), api);
    if (session === request.session) await waitUntilFree(session, signal);
    signal.throwIfAborted();
    if (connection.isGone) return HOST_GONE;
    connection.assign(session, turn);
    return connection.complete(turn, signal, (metadata) =>
      api.session("prompt", session, { text: request.prompt, metadata }),
    );
  }

  return connection.open({
    prompt,
    hasReader: () => hasReader(api),
    async connect(signal) {
      connection.listen(await retryUntilReady(directory, () => api.events(signal)), parseEvent, route);
      await retryUntilReady(directory, api.agents);
      if (home) await refuseGoal(api, home);
    },
  });
}
