import { homedir } from "node:os";
import { getOpenClawFolder } from "../../adapters/disk/folders.ts";
import type { Caller } from "../../commands/tools/caller.ts";
import { readToolListings, type ToolListing } from "../../commands/tools/listing.ts";
import { pauseAll, track } from "../../lifecycle/live-runs.ts";
import type { Live } from "../../lifecycle/supervise.ts";
import { shareInProcess } from "../process-wide.ts";

// The little that we use of OpenClaw's plugin API, whose package is too large to depend on.

interface AgentContext {
  workspaceDir?: string;
  sandboxed?: boolean;
}

interface OpenClawTool extends Pick<ToolListing, "name" | "description"> {
  label: string;
  parameters: object;
  execute(callId: string, args: unknown, signal?: AbortSignal): Promise<object>;
}

interface OpenClawApi {
  /** Checked by OpenClaw against the manifest's schema. */
  pluginConfig?: Record<string, unknown>;
  logger: { info(message: string): void };
  registerTool(create: (context: AgentContext) => OpenClawTool | null, options: { name: string }): void;
  registerService(service: { id: string; start(): void; stop(): Promise<void> }): void;
}

// OpenClaw may load a plugin several times, and stops the services of only one copy.
const jobs = shareInProcess("openclaw.runs", new Set<Live>());

export function register(api: OpenClawApi): void {
  const { autoCommit, maxIterations, debug, ...settings } = api.pluginConfig ?? {};
  const log = (text: string): void => (debug ? api.logger.info(`ralphproof: ${text}`) : undefined);
  const hostFor: Caller["hostFor"] = () => ({
    defaults: { runtime: "codex", commit: autoCommit, max: maxIterations, ...settings },
    recordsFolder: getOpenClawFolder(),
    presenter: { notice: ({ text }) => log(text), report: log, progress: () => undefined },
  });

  for (const { name, description, inputSchema } of readToolListings()) {
    const create = ({ workspaceDir = homedir() }: AgentContext): OpenClawTool => ({
      name,
      label: name,
      description,
      parameters: inputSchema,
      async execute(_callId, args, signal) {
        const { callTool } = await import("../../commands/tools/index.ts");
        const caller: Caller = { directory: workspaceDir, signal, hostFor, track: (live) => track(jobs, live) };
        const { text, failed } = await callTool(name, args, caller);
        log(`${name} ${failed ? text : "answered"}`);
        return { content: [{ type: "text", text }], details: JSON.parse(text) };
      },
    });
    // The tools work on the gateway's machine, which a sandboxed agent is meant not to reach.
    api.registerTool((context) => (context.sandboxed ? null : create(context)), { name });
  }
  api.registerService({
    id: "ralphproof-jobs",
    start: () => undefined,
    stop: () => pauseAll([...jobs], "OpenClaw shut down"),
  });
}
