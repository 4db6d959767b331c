// What `undo` and `rewind` share.

import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { hasWorktree } from "../adapters/store/runs.ts";
import { openStore } from "../adapters/store/store.ts";
import { apply } from "../core/apply.ts";
import { sumChanges } from "../core/change.ts";
import type { Event } from "../core/events.ts";
import type { Run } from "../core/run.ts";
import { type Change, listPaths } from "../engine/workspace.ts";
import { InputError, NeedsPerson } from "../lib/errors.ts";
import { listSome } from "../lib/text.ts";
import { requireRun } from "../lifecycle/find.ts";
import { withStoppedRun } from "../lifecycle/stopped.ts";
import { writeReport } from "../report/report.ts";
import { computeTotal } from "../report/total.ts";
import { describeChangeSize } from "../views/units.ts";
import type { Handler, Reply } from "./command.ts";

export const SHOWN_FILES = 20;

export const describeChanges = (changes: readonly Change[]): string =>
  `(${describeChangeSize(sumChanges(changes))}): ${listSome(listPaths(changes), SHOWN_FILES)}`;

/**
 * Changes the files to the event's snapshot, and brings the run's record and its stored report up to date. If `command`
 * is given, the edits that it takes out are saved, as the user may have made some of them during a turn.
 */
export async function moveFiles(
  run: Run,
  workspace: GitWorkspace,
  event: Extract<Event, { tree: string }>,
  command: string | undefined,
): Promise<void> {
  if (command) await workspace.keepEdits(`What \`${command}\` took out`, command, event.tree, event.from);
  const next = apply(run, event, Date.now());
  const store = openStore(run);
  // The record is saved first. Otherwise, after a crash, the changed files would pass for the user's own edits.
  store.save(next, event);
  await workspace.restore(event.tree).catch((error: unknown) => {
    if (error instanceof NeedsPerson) store.save(run, { type: "tick" });
    throw error;
  });
  writeReport(next, await computeTotal(next, workspace, event.tree));
}

/** Makes the handler of a command that changes a stopped run's files. It holds the run's lock meanwhile. */
export const withRunFiles =
  (change: (run: Run, typed: string, workspace: GitWorkspace) => Promise<Reply>): Handler =>
  async ({ text, options }, host) => {
    const found = await requireRun(host, options.run);
    if (found.worktree && !hasWorktree(found))
      throw new InputError(
        `The run's work is on the branch ${found.worktree.branch}, and its worktree is gone. Use git revert there. A story that was given up has a patch, which \`ralph-loop report\` names.`,
      );
    return withStoppedRun(found, (run, workspace) => change(run, text, workspace));
  };
