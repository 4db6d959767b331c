import * as z from "zod";
import type { Settings } from "../../core/settings.ts";
import { getSandboxMode } from "../../core/settings.ts";
import type { Agent } from "../../engine/agent.ts";
import { parseJson } from "../../lib/json.ts";
import { toFailedEnd } from "../output.ts";
import { CannotStart, createProgramAgent, explainExit, type Launchable, runProgram } from "../program.ts";
import type { Opening, ReportActivity } from "../runtime.ts";
import { CodexReader } from "./reader.ts";
import { findSandboxWarnings, SANDBOX_NOTE } from "./sandbox.ts";
import { Thread } from "./thread.ts";
import { getSessionsFolder } from "./transcripts.ts";

export type CodexOptions = Launchable & Pick<Settings, "sandbox" | "auto"> & Pick<Opening, "readOnlyLauncher">;

/** Codex's own sandbox cannot be started inside ours, which then takes its place. */
const IN_OUR_SANDBOX = "danger-full-access";
const NEVER_ASK = ["-c", 'approval_policy="never"'];
/** For a reviewer. Memories are off too, since Codex makes them from earlier sessions, the worker's among them. */
const NO_EXTENSIONS = ["plugins", "apps", "memories"].flatMap((feature) => ["-c", `features.${feature}=false`]);
/** Without this Codex waits for a network for ever; the engine's own waits are visible and bounded. */
const BOUNDED_RETRIES = ["-c", "features.unbounded_connection_retries=false"];

/** With `auto`, in the `workspace-write` sandbox, Codex's own reviewer decides what it would ask a person. */
function buildWritingArguments(options: CodexOptions): string[] {
  if (options.readOnlyLauncher) return ["--sandbox", IN_OUR_SANDBOX, ...NEVER_ASK];
  const sandbox = getSandboxMode(options);
  return options.auto && sandbox === "workspace-write" ? ["--approve-for-me"] : ["--sandbox", sandbox, ...NEVER_ASK];
}

/** The sandbox is not enough: commands that the user's rules allow run outside it, and so do MCP servers. */
async function buildReadOnlyArguments(codex: CodexOptions, directory: string, signal: AbortSignal): Promise<string[]> {
  const lines: string[] = [];
  const list = ["mcp", "list", "--json", ...NO_EXTENSIONS];
  const exit = await runProgram(
    codex,
    list,
    { directory, prompt: "" },
    { readLine: (line) => lines.push(line) },
    signal,
  );
  const servers = parseJson(z.array(z.object({ name: z.string() })), lines.join("\n"));
  if (!servers) throw new CannotStart(explainExit(codex.program, exit, false));
  const off = servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`).join(",");
  const sandbox = codex.readOnlyLauncher ? IN_OUR_SANDBOX : "read-only";
  return ["--sandbox", sandbox, "--ignore-rules", ...NEVER_ASK, ...NO_EXTENSIONS, "-c", `mcp_servers={${off}}`];
}

/** Takes each turn with the user's own `codex exec`. */
export function createCodexAgent(options: CodexOptions): Agent {
  const warned = new Set<string>();
  return createProgramAgent(async (request, listener, signal) => {
    const { directory, model, session } = request;
    const sandboxed = !request.readOnly && getSandboxMode(options) === "workspace-write" && !options.readOnlyLauncher;
    const report: ReportActivity = (activity) => {
      listener(activity);
      if (!sandboxed || activity.kind !== "result") return;
      for (const text of findSandboxWarnings(activity.output)) {
        if (!warned.has(text)) listener({ kind: "warning", text });
        warned.add(text);
      }
    };
    const prompt = sandboxed && warned.size > 0 ? `${request.prompt}\n\n${SANDBOX_NOTE}` : request.prompt;
    const args = [
      ...["exec", "--json", "--skip-git-repo-check", ...BOUNDED_RETRIES],
      ...(request.readOnly ? await buildReadOnlyArguments(options, directory, signal) : buildWritingArguments(options)),
      ...(model ? [`--model=${model}`] : []),
      ...(session ? ["resume", session] : []),
      "-",
    ];
    const thread = new Thread(getSessionsFolder(options.launcher.env, directory), report);
    if (session) thread.skipPast(session);
    const reader = new CodexReader(thread, report);
    const launcher = (request.readOnly && options.readOnlyLauncher?.(directory)) || options.launcher;
    const exit = await runProgram({ ...options, launcher }, args, { directory, prompt }, reader, signal);
    if (session && !reader.session && /no rollout found|is archived/.test(exit.stderr)) return "gone";
    return reader.end() ?? toFailedEnd(explainExit(options.program, exit, reader.session !== undefined));
  });
}
