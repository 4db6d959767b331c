// A run's mode and workspace. A mode is loaded only by a run that uses it.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { clearIndexLocks } from "../adapters/git/shadow.ts";
import { type GitWorkspace, openWorkspace, type WorkspaceOptions } from "../adapters/git/workspace.ts";
import { findOwnOutput } from "../adapters/process/own-output.ts";
import { getRunFolder } from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import type { ModeDefinition } from "../modes/mode.ts";
import { locateStateFile } from "./state-file.ts";

export async function loadMode({ mode }: Run): Promise<ModeDefinition> {
  if (mode === "loop") return (await import("../modes/loop/mode.ts")).loopMode;
  if (mode === "stories") return (await import("../modes/stories/mode.ts")).storiesMode;
  return (await import("../modes/super/mode.ts")).superMode;
}

/** The run's workspace, for reading snapshots without the run's lock. */
export function openRunWorkspace(run: Run, isOutput?: WorkspaceOptions["isOutput"]): Promise<GitWorkspace> {
  const { directory, worktree } = run;
  // The snapshots of a worktree that has been removed can still be read.
  const workdir = worktree && !existsSync(run.workdir) ? worktree.checkout : run.workdir;
  const stateFile = locateStateFile(run.settings);
  return openWorkspace({
    workdir,
    folder: join(getRunFolder(run), "git"),
    ownFiles: [...run.policy.ownFiles, ...(stateFile ? [relative(workdir, stateFile)] : [])],
    // Later runs take their checks, and commands to run, from this file.
    settingsFiles: workdir === directory ? [".opencode/ralph.json"] : [],
    isOutput,
    origin: worktree?.checkoutTop,
  });
}

/** For the holder of the run's lock, who must close it. */
export async function openLockedWorkspace(run: Run): Promise<GitWorkspace> {
  clearIndexLocks(join(getRunFolder(run), "git"));
  const workspace = await openRunWorkspace(run, findOwnOutput());
  await workspace.reopen();
  return workspace;
}
