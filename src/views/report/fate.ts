// What has become of a run's work since the run stopped.
import type { Run } from "../../core/run.ts";
import type { Task } from "../../core/task.ts";

/** `taken-out` was reverted or rewound. `deleted` is on no branch, and was never merged. */
export type Whereabouts = "merged" | "unmerged" | "taken-out" | "deleted";

export interface Fate {
  /** By task, where its commit is. */
  commits: Record<string, Whereabouts>;
  /** The user's branch, which has what is merged, and the branch that has what is not. */
  mergedInto: string | null;
  unmergedOn: string | null;
  /** The last commit that was deleted, if git still has it. */
  recoverable: string | null;
  /** The files of the change that are no longer as the run left them, in the folder that it worked in. */
  changedFiles: string[];
  /** All of its files there are again as they were before the run. */
  isDiscarded: boolean;
}

export const UNTOUCHED: Fate = {
  commits: {},
  mergedInto: null,
  unmergedOn: null,
  recoverable: null,
  changedFiles: [],
  isDiscarded: false,
};

export const listLanded = ({ tasks }: Run): Task[] =>
  tasks.filter(({ step, files }) => step === "done" && files.base !== "");

export function listTasksThatAre(run: Run, { commits }: Fate, whereabouts: Whereabouts): Task[] {
  return listLanded(run).filter(({ id }) => (commits[id] ?? "unmerged") === whereabouts);
}

export const hasChangedSince = ({ commits, changedFiles }: Fate): boolean =>
  changedFiles.length > 0 || Object.values(commits).some((whereabouts) => whereabouts !== "unmerged");

export const isGone = ({ commits }: Fate, task: string): boolean =>
  commits[task] === "taken-out" || commits[task] === "deleted";
