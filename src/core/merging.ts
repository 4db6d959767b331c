// When the merger, the last task of a plan, has something to do.
import type { Run } from "./run.ts";
import type { Task } from "./task.ts";

/** Some task was built without seeing one that landed before it. Otherwise each was written, and judged, on top of all the others. */
export const wereBuiltApart = ({ tasks }: Run): boolean =>
  tasks.some(({ step, landing }) => step === "done" && landing.landedAs > landing.landedBefore + 1);

/** The merger of tasks that were built in series only runs all the checks, and gets a turn if one fails. */
export const isOnlyChecking = (run: Run, task: Task): boolean => task.role === "merger" && !wereBuiltApart(run);

/** A merger that only checks, and has changed nothing, leaves nothing to judge. */
export const needsNoJudge = (run: Run, task: Task): boolean =>
  isOnlyChecking(run, task) && task.files.changed.length === 0 && !task.verdicts.reviewed;
