import type { Server } from "./opencode.ts";

export interface Choice {
  agent?: string;
  /** A model of the mock provider. */
  model?: string;
}

/** One session, and what a person can do in it, whichever OpenCode it is. */
export interface Chat {
  id: string;
  command(name: string, text?: string, choice?: Choice): Promise<void>;
  /** Types a message, without waiting for the answer. */
  say(text: string, choice?: Choice): Promise<void>;
  /** Presses Esc. */
  interrupt(): Promise<void>;
  /** All that Ralph has shown, and the model has not seen. */
  notices(): Promise<string>;
  /** Every message of the session, queued ones too, as text to search. */
  transcript(): Promise<string>;
  agent(): Promise<string>;
  isBusy(): Promise<boolean>;
  /** The open permission asks, with their patterns. */
  asks(): Promise<{ id: string; patterns: string[] }[]>;
  answer(id: string, reply: "once" | "reject"): Promise<void>;
  remove(): Promise<void>;
}

function caller(server: Server, directory: string) {
  return async (method: string, path: string, body?: object) => {
    const { status, text, json } = await server.request(method, path, directory, body);
    if (status >= 300) throw new Error(`${method} ${path} gave ${status}: ${text}`);
    return json;
  };
}

export async function openCode1Chat(server: Server, directory: string): Promise<Chat> {
  const call = caller(server, directory);
  const { id } = await call("POST", "/session", {});
  const session = `/session/${id}`;
  return {
    id,
    command: (command, text = "", { agent, model } = {}) =>
      call("POST", `${session}/command`, { command, arguments: text, agent, model: model && `mock/${model}` }),
    say: (text, { agent, model } = {}) =>
      call("POST", `${session}/prompt_async`, {
        agent,
        model: model && { providerID: "mock", modelID: model },
        parts: [{ type: "text", text }],
      }),
    interrupt: () => call("POST", `${session}/abort`),
    notices: async () =>
      (await call("GET", `${session}/message`))
        .flatMap(({ parts }) => parts.filter((part) => part.ignored).map((part) => part.text))
        .join("\n"),
    transcript: async () => JSON.stringify(await call("GET", `${session}/message`)),
    agent: async () => (await call("GET", session)).agent,
    isBusy: async () => id in (await call("GET", "/session/status")),
    asks: () => call("GET", "/permission"),
    answer: (ask, reply) => call("POST", `/permission/${ask}/reply`, { reply }),
    remove: () => call("DELETE", session),
  };
}

export async function openCode2Chat(server: Server, directory: string): Promise<Chat> {
  const raw = caller(server, directory);
  const call = async (method: string, path: string, body?: object) => (await raw(method, `/api${path}`, body))?.data;
  const { id } = await call("POST", "/session", { location: { directory } });
  const session = `/session/${id}`;

  async function send(route: string, body: object, { agent, model }: Choice = {}) {
    if (agent) await call("POST", `${session}/agent`, { agent });
    if (model) await call("POST", `${session}/model`, { model: { providerID: "mock", id: model } });
    await call("POST", `${session}/${route}`, body);
  }

  /** The inbox is read first, so that nothing is missed that moves from it to the messages meanwhile. */
  async function messages() {
    const inbox = await call("GET", `${session}/inbox`);
    const stored = await call("GET", `${session}/message?order=asc&limit=200`);
    const waiting = inbox.filter((item) => !stored.some((message) => message.id === item.id));
    return [...stored, ...waiting.map(({ payload }) => payload)];
  }

  return {
    id,
    command: (name, text = "", choice) => send("command", { name, text }, choice),
    say: (text, choice) => send("prompt", { text }, choice),
    interrupt: () => call("POST", `${session}/interrupt`),
    notices: async () =>
      (await messages())
        .filter(({ metadata }) => metadata?.ralph === "notice")
        .map(({ description }) => description)
        .join("\n"),
    transcript: async () => JSON.stringify(await messages()),
    agent: async () => (await call("GET", session)).agent,
    isBusy: async () => id in (await call("GET", "/session/active")),
    asks: async () => (await call("GET", `${session}/permission`)).map((ask) => ({ ...ask, patterns: ask.resources })),
    answer: (ask, decision) => call("POST", `${session}/permission/${ask}/reply`, { decision }),
    remove: () => call("DELETE", session),
  };
}
