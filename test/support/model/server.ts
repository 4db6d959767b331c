import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { chatCompletions } from "./chat-completions.ts";
import { gemini } from "./gemini.ts";
import { messages } from "./messages.ts";
import { responses } from "./responses.ts";
import type { ModelRequest, Reply, Script } from "./script.ts";

const protocols = [chatCompletions, responses, messages, gemini];
const TITLE_REQUEST = /title generator|You name conversations|You are naming a coding session/;
const CODEX_ACP_TITLE = "Your task is to generate a very short title";

export type Model = Awaited<ReturnType<typeof startModel>>;

/** A scripted model on loopback. Hosts' requests for a session title are answered but not recorded. */
export async function startModel(first: Script = () => "Hello.") {
  let script = first;
  const requests: ModelRequest[] = [];

  const server = createServer(async (incoming, response) => {
    const protocol = protocols.find(({ path }) => path.test(new URL(incoming.url!, "http://127.0.0.1").pathname));
    const body = await text(incoming).catch(() => "");
    if (!protocol || !body) return void response.writeHead(404).end();
    const read = protocol.read(JSON.parse(body), incoming.headers, incoming.url!);
    const [header = "", role = "chat"] = /^\[Ralph (\w+).*\]$/m.exec(read.prompt) ?? [];
    const closed = new Promise<void>((resolve) => response.once("close", resolve));
    const request = { ...read, header, role, body, closed, authorization: incoming.headers.authorization };

    let reply: Reply = "A title";
    if (!TITLE_REQUEST.test(read.system) && !read.prompt.startsWith(CODEX_ACP_TITLE)) {
      requests.push(request);
      reply = await script(request);
    }
    const answer = typeof reply === "string" ? { text: reply } : reply;
    if ("status" in answer) {
      const error = {
        message: answer.message ?? `scripted ${answer.status}`,
        code: answer.code,
        type: answer.code,
        resets_at: answer.resetsAt,
      };
      response.writeHead(answer.status, { "content-type": "application/json", ...answer.headers });
      return void response.end(JSON.stringify({ type: "error", error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`${protocol.write(answer, request).join("\n\n")}\n\n`);
  });
  server.requestTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    /** Replaces the script and forgets the requests so far. */
    play(next: Script) {
      script = next;
      requests.length = 0;
    },
    /** The first request of each turn, for one role or for all. */
    turns: (role?: string) => requests.filter((r) => r.results.length === 0 && (!role || r.role === role)),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
