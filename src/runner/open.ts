// A run's mode, workspace and agent. Modes and agents are loaded only by a run that uses them.
import { join, relative } from "node:path";
import { clearIndexLocks } from "../adapters/git/shadow.ts";
import { type GitWorkspace, openWorkspace } from "../adapters/git/workspace.ts";
import { markOf } from "../adapters/process/marks.ts";
import type { Watchdog } from "../adapters/process/watchdog.ts";
import { runFolder } from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import { union } from "../core/task.ts";
import type { Agent } from "../engine/agent.ts";
import type { ModeDefinition } from "../modes/mode.ts";
import type { Host } from "./host.ts";
import { stateFileOf } from "./state-file.ts";

export async function modeOf({ mode }: Run): Promise<ModeDefinition> {
  if (mode === "loop") return (await import("../modes/loop/mode.ts")).loopMode;
  if (mode === "stories") return (await import("../modes/stories/mode.ts")).storiesMode;
  return (await import("../modes/super/mode.ts")).superMode;
}

/** For whoever only reads snapshots. */
export function workspaceOf(run: Run): Promise<GitWorkspace> {
  const stateFile = stateFileOf(run.settings);
  const ownFiles = [...run.policy.ownFiles, ...(stateFile ? [relative(run.workdir, stateFile)] : [])];
  return openWorkspace({ workdir: run.workdir, folder: join(runFolder(run), "git"), ownFiles });
}

/** For the holder of the run's lock. */
export function lockedWorkspaceOf(run: Run): Promise<GitWorkspace> {
  clearIndexLocks(join(runFolder(run), "git"));
  return workspaceOf(run);
}

export async function openAgent(run: Run, host: Host, watchdog: Watchdog): Promise<Agent> {
  const { runtime, auto, sandbox } = run.settings;
  const env = { ...process.env, ...markOf(run.id) };
  if (runtime === "codex")
    return (await import("../adapters/agents/codex/agent.ts")).codexAgent({ env, sandbox, auto });
  if (runtime === "claude") {
    const checks = union(run.settings.verify, ...run.tasks.map((task) => task.checks));
    return (await import("../adapters/agents/claude/agent.ts")).claudeAgent({ env, auto, checks });
  }
  if (host.openOpenCode && !run.settings.attach) return host.openOpenCode(run);
  return (await import("../adapters/agents/opencode/connect.ts")).connectOpenCode(run, env, watchdog);
}
