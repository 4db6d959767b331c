import * as z from "zod";
import { toOneLine } from "../../../lib/text.ts";
import { HostRefusal } from "../host.ts";
import type { Server } from "../server.ts";
import { readServerEvents } from "../stream.ts";

export type SessionCall = keyof typeof PATHS;

/** What the agent needs of OpenCode 2, which a plugin gets as functions and the executable over HTTP. */
export interface Api {
  create(body: object): Promise<unknown>;
  session(call: SessionCall, sessionID: string, body?: object): Promise<unknown>;
  /** The agents of the project, or of another folder, the default one first. */
  agents(folder?: string): Promise<unknown>;
  /** The state of the session's native /goal. */
  goal(sessionID: string): Promise<unknown>;
  reply(sessionID: string, requestID: string, body: object): Promise<unknown>;
  /** Plugins have no such call. */
  cancelForm?(sessionID: string, id: string, message: string): Promise<unknown>;
  /** The events of every project that the host has open, from now on. */
  events(signal: AbortSignal): Promise<AsyncIterable<unknown>>;
}

const PATHS = {
  get: "session/:id",
  prompt: "session/:id/prompt",
  interrupt: "session/:id/interrupt",
  wait: "experimental/session/:id/wait",
  switchAgent: "session/:id/agent",
  switchModel: "session/:id/model",
};

export const buildUrl = ({ url }: Server, call: SessionCall, session: string): string =>
  `${url}/api/${PATHS[call].replace(":id", session)}`;

const answerSchema = z.object({ data: z.unknown(), output: z.unknown(), message: z.string() }).partial();

export function createHttpApi(server: Server, directory: string): Api {
  const root = `${server.url}/api`;
  const here = `location[directory]=${encodeURIComponent(directory)}`;
  const headers = { ...server.headers, "content-type": "application/json" };

  async function call(method: string, url: string, body?: object): Promise<unknown> {
    const response = await fetch(url, { method, headers, body: body && JSON.stringify(body) });
    const { data, output, message } = answerSchema.safeParse(await response.json().catch(() => undefined)).data ?? {};
    if (response.ok) return data ?? output;
    const said = toOneLine(message ?? response.statusText, 300);
    throw new HostRefusal(response.status, `OpenCode answered ${response.status}: ${said}`);
  }

  return {
    create: (body) => call("POST", `${root}/session`, body),
    session: (name, id, body) => call(name === "get" ? "GET" : "POST", buildUrl(server, name, id), body),
    agents: (folder = directory) => call("GET", `${root}/agent?location[directory]=${encodeURIComponent(folder)}`),
    goal: (sessionID) => call("POST", `${root}/rpc/opencode.goal/get?${here}`, { input: { sessionID } }),
    reply: (session, id, body) => call("POST", `${root}/session/${session}/permission/${id}/reply`, body),
    cancelForm: (session, id, message) =>
      call("DELETE", `${root}/session/${session}/form/${id}?message=${encodeURIComponent(message)}`),
    async events(signal) {
      const { ok, status, body } = await fetch(`${root}/event`, { headers, signal });
      if (!ok || !body) throw new HostRefusal(status, `OpenCode answered ${status} and sends no events`);
      const events = readServerEvents(body, signal);
      // The first one says that we are subscribed.
      await events.next();
      return events;
    },
  };
}
