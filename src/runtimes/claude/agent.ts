import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../engine/agent.ts";
import { toOneLine } from "../../lib/text.ts";
import { toFailedEnd } from "../output.ts";
import { createProgramAgent, explainExit, type Launchable, runProgram } from "../program.ts";
import { buildAllowRules } from "./allow-rules.ts";
import { APPROVE_ALL, watchApprovals } from "./approvals.ts";
import { ClaudeReader } from "./reader.ts";
import { findTranscript } from "./transcript.ts";

interface ClaudeOptions extends Launchable {
  /** Approves what Claude Code would ask a person. */
  auto: boolean;
  /** Command lines that a writing turn may run without asking, besides those of its request. */
  checks: readonly string[];
  /** How long background commands may run on after the agent's answer. */
  lingerMs?: number;
}

/** The last two options make Claude Code report each step's tokens as it ends. */
const STREAM = [
  "-p",
  "--output-format=stream-json",
  "--verbose",
  "--include-partial-messages",
  "--forward-subagent-text",
];
const READ_ONLY = ["--permission-mode=manual", "--tools=Read,Grep,Glob", "--strict-mcp-config"];

/** Claude Code would otherwise tell a reviewer the worker's saved notes, its branch's name and its commit messages. */
const NO_WORKER_CONTEXT = { CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1", CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1" };

/**
 * In a worktree Claude Code reads the local settings of the main checkout. These options have it read the worktree's.
 */
function chooseLocalSettings(directory: string): string[] {
  const file = join(directory, ".claude", "settings.local.json");
  return ["--setting-sources=user,project", ...(existsSync(file) ? [`--settings=${file}`] : [])];
}

/**
 * Claude Code passes on the provider's words only after its last retry, and its own ten take minutes. Five take some
 * 15 seconds, after which an empty account is told from a rate limit and the engine does the waiting.
 */
const FEWER_RETRIES = { CLAUDE_CODE_MAX_RETRIES: "5" };

/** Takes each turn with the user's own `claude -p`. */
export function createClaudeAgent({
  program,
  launcher: runLauncher,
  auto,
  checks,
  lingerMs = 60_000,
}: ClaudeOptions): Agent {
  return createProgramAgent(async (request, report, signal) => {
    const launcher = runLauncher.with({
      ...FEWER_RETRIES,
      ...runLauncher.env,
      ...(request.readOnly && NO_WORKER_CONTEXT),
    });
    const { directory, model, session, maxCost } = request;
    const allow = buildAllowRules([...checks, ...(request.checks ?? [])]);
    const settings = { permissions: { allow }, ...(auto && { hooks: APPROVE_ALL }) };
    const args = [
      ...STREAM,
      "--permission-prompts=none",
      ...(request.apart ? chooseLocalSettings(directory) : [`--settings=${JSON.stringify(settings)}`]),
      ...(request.readOnly ? READ_ONLY : ["--permission-mode=acceptEdits"]),
      ...(model ? [`--model=${model}`] : []),
      ...(maxCost === undefined ? [] : [`--max-budget-usd=${maxCost}`]),
      session ? `--resume=${session}` : `--name=${toOneLine(request.title, 100)}`,
    ];
    const reader = new ClaudeReader((id) => findTranscript(launcher.env, directory, id), session, lingerMs, report);
    const approvals = auto ? watchApprovals(launcher.env) : undefined;
    const claude = { program, launcher: launcher.with({ ...approvals?.variables }) };
    const exit = await runProgram(claude, args, request, reader, signal).finally(() => {
      for (const what of approvals?.end() ?? []) report({ kind: "approved", what });
    });
    if (session && reader.isSessionGone) return "gone";
    return reader.end() ?? toFailedEnd(explainExit(program, exit, reader.session !== undefined));
  });
}
