// Which files a result is about. A check may have run on other files than those that the user has now.
import { findLatestTree, type Run } from "../../core/run.ts";
import type { Total } from "../../formats/total.ts";
import { toOneLine } from "../../lib/text.ts";

export interface Subject {
  /** Such as "after #3". */
  name: string;
  /** These are the files that the run left, and nothing is known to have changed them since. */
  isCurrent: boolean;
}

function nameSnapshot(run: Run, tree: string): string {
  const landed = run.tasks.find(({ step, files }) => step === "done" && files.tree === tree);
  const iteration = run.iterations.findLast(
    ({ after, rewrites, task }) => (rewrites.at(-1)?.after ?? after) === tree || task === landed?.id,
  );
  if (iteration) return `after #${iteration.n}`;
  if (tree === run.base) return "at the start";
  return run.finalChecks.some((check) => check.tree === tree) ? "at the end of the run" : "at the last check";
}

/** `hasChangedSince` says that the user has merged, edited or removed the work. */
export function describeSubject(run: Run, total: Total | undefined, tree: string, hasChangedSince: boolean): Subject {
  // A turn that was cut short has changed files that no iteration knows of.
  const isAsStopped = !total || (run.policy.namesTasks ? !total.unproven : total.tree === tree);
  const isLatest = run.status !== "running" && tree === findLatestTree(run);
  return { name: nameSnapshot(run, tree), isCurrent: isLatest && isAsStopped && !hasChangedSince };
}

export const headUnproven = (task: string): string => `Unproven edits of ${toOneLine(task, 60)}, not to merge`;
