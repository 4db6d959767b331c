import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { readPackageVersion } from "../../adapters/disk/package.ts";
import { worksForRun } from "../../adapters/process/marks.ts";
import type { Options } from "../../commands/options.ts";
import type { Caller } from "../../commands/tools/caller.ts";
import { type Answer, callTool, describeTool, TOOLS } from "../../commands/tools/index.ts";
import { STEERING_TOOLS } from "../../commands/tools/listing.ts";
import { pauseAll, track } from "../../lifecycle/live-runs.ts";
import type { Live } from "../../lifecycle/supervise.ts";
import { createCommandTools } from "./commands.ts";
import { LongCalls } from "./long-calls.ts";
import { findAnswerLimitMs } from "./time-limit.ts";

/** Clients can take progress as a reason to wait longer. */
const PROGRESS_MS = 10_000;
/** Codex asks its user before any call that is not known to be harmless. */
const HARMLESS =
  /^ralph_(status|loop_status|iterations|cursor|sessions|session_show|patterns|worker_prompt|wait|answer)$/;

function waitForShutdown(): Promise<unknown> {
  return new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    // A client may send a second signal, so the handlers stay until the runs are paused.
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
}

/** Serves the tools until the client leaves, then pauses the jobs. Standard output is the protocol's alone. */
export async function serve(directory: string, { commands, ...options }: Options): Promise<void> {
  const jobs = new Set<Live>();
  const calls = new LongCalls();
  const getLimitMs = (): number => findAnswerLimitMs(server.getClientVersion()?.name ?? "", process.env);
  const tools = worksForRun()
    ? TOOLS.filter(({ name }) => !STEERING_TOOLS.includes(name))
    : [...TOOLS, ...(commands ? createCommandTools(getLimitMs) : [])];
  // The SDK's McpServer would check the arguments itself, and answer bad ones in words of its own.
  const server = new Server({ name: "ralphproof", version: readPackageVersion() }, { capabilities: { tools: {} } });

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map((tool) => ({
      ...describeTool(tool),
      ...(HARMLESS.test(tool.name) && { annotations: { destructiveHint: false, openWorldHint: false } }),
    })),
  }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const timer = setInterval(() => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: ++progress };
      // A client that has gone is noticed by the end of standard input.
      sendNotification({ method: "notifications/progress", params: notice }).catch(() => undefined);
    }, PROGRESS_MS);
    const { name, arguments: args } = params;
    const caller: Caller = { directory, options, track: (live) => track(jobs, live), hostFor: () => ({}) };
    const start = (own: AbortSignal): Promise<Answer> => callTool(name, args, { ...caller, signal: own }, tools);
    const { text, failed } = await calls.answer({ name, args }, start, signal, getLimitMs());
    clearInterval(timer);
    return { content: [{ type: "text", text }], isError: failed };
  });

  const shutdown = waitForShutdown();
  await server.connect(new StdioServerTransport());
  await shutdown;
  await pauseAll([...jobs], "the MCP client shut down");
  calls.abort();
  await server.close();
}
