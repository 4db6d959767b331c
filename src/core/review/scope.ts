// What is asked of a review.
import type { Run } from "../run.ts";
import { isAfterMerge, type Task } from "../task.ts";

/** Whether the review judges finished code against the task. Other reviews judge new tests, a fix plan or only declared changes. */
export const judgesCode = ({ settings }: Run, task: Task): boolean =>
  settings.review && task.stage === "code" && !isAfterMerge(task);

/** Without a sandbox, a model's script is run only for a user who lets the agent run anything. */
export const runsProbes = ({ settings, noSandbox }: Run): boolean =>
  settings.review && settings.probes && (noSandbox === undefined || settings.auto);
