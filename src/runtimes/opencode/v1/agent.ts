import type { Run } from "../../../core/run.ts";
import type { TurnEnd } from "../../../core/turn.ts";
import type { Agent } from "../../../engine/agent.ts";
import { REFUSAL } from "../../output.ts";
import type { ReportActivity } from "../../runtime.ts";
import { Connection, type OpenCodeOptions } from "../connection.ts";
import { HOST_GONE, retryUntilReady } from "../host.ts";
import { splitModel } from "../model.ts";
import type { HostRequest } from "../reader.ts";
import type { Api } from "./api.ts";
import { type HostEvent, parseEvent, type Session, sessionSchema } from "./events.ts";
import {
  buildReadOnlyRules,
  enqueue,
  getSession,
  hasReader,
  listBusySessions,
  NO_QUESTIONS,
  readChoice,
} from "./sessions.ts";
import { followTurn } from "./turn.ts";

/** An idle that follows a turn's own this closely is the host saying it again, and not a person's Esc. */
const SECOND_IDLE_MS = 500;

/** OpenCode 1, from inside or outside: a turn is a prompt and the events up to the session's idle. */
export function openCode1Agent(api: Api, run: Run, options: OpenCodeOptions): Promise<Agent> {
  const { directory, settings, session: home } = run;
  const connection = new Connection<HostEvent>(run, options);
  const sessions = new Map<string, Session>();
  const otherFolders = new Set<string>();
  const busy = new Set<string>();
  /** When the user's session ended its last turn cleanly. Later on, only an abort makes the host say idle again. */
  let repliedAt: number | undefined;

  /** Whether an event in the user's session, outside any turn, means that the user has pressed Esc. */
  function isEscape({ type, properties }: HostEvent): boolean {
    const isBusy = busy.has(properties.sessionID);
    if (type === "session.error") return isBusy && properties.error.name === "MessageAbortedError";
    const isLate = repliedAt !== undefined && Date.now() - repliedAt > SECOND_IDLE_MS;
    return type === "session.status" && properties.status.type === "idle" && isLate && !isBusy;
  }

  function route(event: HostEvent): void {
    const id = event.properties.sessionID;
    if (event.type === "session.updated" && sessions.has(id)) sessions.set(id, event.properties.info);
    if (event.type === "session.created") {
      const { parentID, metadata } = event.properties.info;
      const turn = metadata?.ralphRole ? undefined : connection.findTurn(parentID);
      if (turn) connection.assign(id, turn);
    }
    const turn = connection.findTurn(id);
    if (event.type === "session.deleted" && id === home) connection.disturb("deleted");
    else if (turn) turn.handle(event);
    else if (id === home) {
      if (event.type === "session.error") repliedAt = undefined;
      if (isEscape(event)) connection.disturb("interrupted");
    }
    if (event.type === "session.status") {
      if (event.properties.status.type === "idle") busy.delete(id);
      else busy.add(id);
      if (id === home && busy.has(id)) repliedAt = undefined;
    }
  }

  async function ensureSession(request: HostRequest): Promise<Session> {
    const known =
      request.session && (sessions.get(request.session) ?? (await getSession(api, request.directory, request.session)));
    if (known) return known;
    const permission = request.readOnly ? await buildReadOnlyRules(api, request) : [NO_QUESTIONS];
    const parentID = connection.chooseParent(request);
    const body = { title: request.title, parentID, permission, metadata: { ralphRole: request.role } };
    return sessionSchema.parse(await api.call("POST", "/session", request.directory, body));
  }

  function chooseAgentAndModel(request: HostRequest, session: string): object {
    const latest = readChoice(sessions.get(home ?? session));
    const agent = request.readOnly ? request.reader : (settings.agent ?? latest.agent);
    return request.model ? { agent, model: splitModel(request.model) } : { ...latest, agent };
  }

  async function prompt(request: HostRequest, report: ReportActivity, signal: AbortSignal): Promise<TurnEnd> {
    if (request.directory !== directory) otherFolders.add(request.directory);
    const info = await ensureSession(request);
    const session = info.id;
    if (request.session || !settings.fresh) sessions.set(session, sessions.get(session) ?? info);

    const post = (url: string, body?: object): void =>
      void api.call("POST", url, request.directory, body).catch(() => undefined);
    const turn = followTurn(connection.begin(session, request, report), post);
    const end = await connection.complete(turn, signal, async (metadata) => {
      while (turn.stage === "sent") {
        while (busy.has(session) && !connection.isGone) await connection.waitForEvent(signal);
        signal.throwIfAborted();
        if (connection.isGone) return turn.finish(HOST_GONE);
        await enqueue(session, async () => {
          if (busy.has(session) || signal.aborted) return;
          connection.assign(session, turn);
          const body = {
            ...chooseAgentAndModel(request, session),
            parts: [{ type: "text", text: request.prompt, metadata }],
          };
          await api.call("POST", `/session/${session}/prompt_async`, request.directory, body);
          await turn.begun;
        });
      }
    });
    if (end.ended === "replied" && turn.brokeOffAtRefusal())
      return prompt({ ...request, session, prompt: REFUSAL }, report, signal);
    if (session === home) repliedAt = end.ended === "replied" ? Date.now() : undefined;
    return end;
  }

  return connection.open({
    prompt,
    hasReader: (folder) => hasReader(api, folder),
    async connect(signal) {
      connection.listen(await api.events(signal), parseEvent, route);
      // The first event says that we are subscribed.
      await connection.waitForEvent();
      for (const id of await retryUntilReady(directory, () => listBusySessions(api, directory))) busy.add(id);
      const info = home && (await retryUntilReady(directory, () => getSession(api, directory, home)));
      if (info) sessions.set(info.id, info);
    },
    cleanUp: () => Promise.allSettled([...otherFolders].map((folder) => api.call("POST", "/instance/dispose", folder))),
  });
}
