// Which of the files that a check or a commit hook has made are part of a task's work.
import { belongsToProject, listReferringWords } from "../checks/by-products.ts";
import { takeInWrites, type Writes } from "../checks/writes.ts";
import type { ActionContext } from "./context.ts";
import { listPaths, type WorkingCopy } from "./workspace.ts";

/** Takes the snapshot after a program ran on the task's work, which `before` holds. */
export function takeInWritesOn(
  { run, task, workspace }: ActionContext,
  copy: WorkingCopy,
  before: string,
): Promise<Writes> {
  return takeInWrites({ copy, snapshots: workspace }, before, async (paths) => {
    const [mentioned, byAgent] = await Promise.all([
      workspace.mentioned(before, paths.flatMap(listReferringWords)),
      workspace.changes(task.files.base, before),
    ]);
    // A file that the agent deleted for the check to make anew, such as a test's snapshot, is part of the work.
    const deleted = new Set(listPaths(byAgent));
    // No commit can hold what a check has made in a submodule.
    const added = paths.map((path) => ({ path, status: "added" as const }));
    const inner = new Set(run.settings.commit ? await copy.outOfCommitsReach(added) : []);
    return paths.filter((path) => deleted.has(path) || (belongsToProject(path, mentioned) && !inner.has(path)));
  });
}
