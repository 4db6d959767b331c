// OpenCode 1 does not pass on what a subagent asks, and the subagent then waits for ever. But `opencode acp` is a
// server too, so we choose its port and answer those asks there.
import { randomBytes } from "node:crypto";
import * as z from "zod";
import { exemptLoopback } from "../opencode/proxy.ts";
import { buildAuthHeaders, findFreePort } from "../opencode/server.ts";
import { REFUSAL } from "../output.ts";
import type { ToolUpdate } from "./messages.ts";
import type { Launch } from "./process.ts";

const REQUEST_LIMIT_MS = 10_000;
const KINDS: Record<string, string> = { bash: "execute", edit: "edit", read: "read" };

const text = z.string().optional().catch(undefined);
const askSchema = z.object({
  id: z.string(),
  sessionID: z.string(),
  permission: z.string(),
  patterns: z.array(z.string()),
  metadata: z.object({ command: text }).catch({ command: undefined }),
});

function toCall({ id, permission, patterns, metadata }: z.infer<typeof askSchema>): ToolUpdate {
  const kind = KINDS[permission] ?? permission;
  const call = { toolCallId: id, kind, title: patterns.join(", ") };
  if (kind === "execute") return { ...call, rawInput: { command: metadata.command ?? patterns.join(" && ") } };
  return { ...call, locations: patterns.map((path) => ({ path })) };
}

export interface SubagentsServer {
  /** Starts the agent with this server. */
  launch: Launch;
  /** Answers what is asked in that folder, but not in the `own` sessions. Rejects if the server does not answer. */
  answerAsks(
    directory: string,
    own: { has(id: string): boolean },
    allows: (call: ToolUpdate) => boolean,
  ): Promise<void>;
}

/** Undefined if no argument can be added to the command. */
export async function planSubagentsServer(launch: Launch): Promise<SubagentsServer | undefined> {
  const { commandLine, launcher } = launch;
  if (!commandLine || /--port|[|#]/.test(commandLine)) return undefined;
  const port = await findFreePort();
  const password = randomBytes(24).toString("hex");
  const variables = { OPENCODE_SERVER_USERNAME: "opencode", OPENCODE_SERVER_PASSWORD: password };
  const headers = { ...buildAuthHeaders("opencode", password), "content-type": "application/json" };
  exemptLoopback(process.env);

  async function request(path: string, directory: string, body?: object): Promise<unknown> {
    const url = `http://127.0.0.1:${port}${path}?directory=${encodeURIComponent(directory)}`;
    const sent = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(url, { ...sent, headers, signal: AbortSignal.timeout(REQUEST_LIMIT_MS) });
    return response.json();
  }

  return {
    launch: { ...launch, moreArguments: `--port ${port}`, launcher: launcher.with(variables) },
    async answerAsks(directory, own, allows) {
      const asks = z.array(askSchema).parse(await request("/permission", directory));
      for (const ask of asks.filter(({ sessionID }) => !own.has(sessionID))) {
        const reply = allows(toCall(ask)) ? { reply: "once" } : { reply: "reject", message: REFUSAL };
        await request(`/permission/${ask.id}/reply`, directory, reply);
      }
    },
  };
}
