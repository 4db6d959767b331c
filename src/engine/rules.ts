import { isAfterMerge, type Task } from "../core/task.ts";
import { createPathMatcher } from "../lib/globs.ts";
import { listPossiblePaths } from "../lib/shell-line.ts";
import type { Breach } from "../prompts/refusal.ts";
import { isTestFile } from "../proof/paths.ts";
import type { ActionContext } from "./context.ts";

/** A test by its name, or because a check names it. */
export function isTasksTest(task: Task, path: string): boolean {
  return isTestFile(path) || task.checks.some((command) => listPossiblePaths(command).includes(path));
}

/** What the changed paths break of the run's and the task's rules. The proof is separate. */
export function listBrokenRules(
  { run, task, isSealed }: Pick<ActionContext, "run" | "task" | "isSealed">,
  changed: readonly string[],
): Breach[] {
  const breaches: Breach[] = [];
  const forbid = (problem: string, breaks: (path: string) => boolean): void => {
    const remedy = "Put it back exactly as it was, or remove it if it is new.";
    breaches.push(...changed.filter(breaks).map((path) => ({ path, problem, remedy })));
  };
  forbid("changed a protected file", createPathMatcher(run.settings.protect));
  forbid("changed settings or hooks that would run outside the sandbox", isSealed);
  if (run.policy.writable.length > 0) {
    const writable = createPathMatcher(run.policy.writable);
    forbid("wrote outside the writable paths", (path) => !writable(path));
  }
  if (task.stage === "tests") {
    if (!changed.some((path) => isTasksTest(task, path))) {
      breaches.push({ path: "", problem: "wrote no test", remedy: "Add the tests, in test files of their own." });
    }
    return breaches;
  }
  if (task.noTestWrites) forbid("changed a test", (path) => isTestFile(path) && !task.files.locked.includes(path));
  // After a merge, what this task had to change may have landed with another.
  if (isAfterMerge(task)) return breaches;
  const isUnchanged = changed.every((path) => task.files.locked.includes(path));
  if (isUnchanged && run.policy.judgesNoChange && task.role === "worker") {
    // The task may be true of the code already. A reviewer can tell, and so can a check that was written for it.
    if (run.settings.review || (task.ownChecks && task.targetFiles.length === 0)) return breaches;
    if (task.targetFiles.length === 0)
      breaches.push({ path: "", problem: "changed nothing", remedy: "Make the change that the task asks for." });
  }
  for (const target of task.targetFiles.filter((glob) => !changed.some(createPathMatcher([glob])))) {
    breaches.push({ path: target, problem: "left a target file unchanged", remedy: "This task must change it." });
  }
  return breaches;
}
