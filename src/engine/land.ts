import type { Result } from "../core/events.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { digest, oneLine, tail } from "../core/text.ts";
import type { Job } from "./job.ts";

/** Marks a task's commit, so that it is found, and not made again, after a crash. */
export const commitKey = (run: Run, task: Task): string => `${run.id}/${digest(task.id).slice(0, 8)}`;

/** Brings what has landed since the task began into its slot. */
export async function merge({ task, workspace, inProject }: Job): Promise<Result> {
  const { tree: base } = await inProject(() => workspace.snapshot());
  if (base === task.base) return { kind: "merged", base, tree: task.tree, conflicts: [] };
  const merged = await workspace.merge(task.base, base, task.tree);
  await workspace.snapshot(task.slot);
  await workspace.restore(merged.tree, task.slot);
  return { kind: "merged", base, ...merged };
}

async function commit({ run, task, workspace }: Job): Promise<Result> {
  if (!run.settings.commit) return { kind: "landed" };
  if (task.slot === undefined) await workspace.rewind(task.baseHead);
  const changes = (await workspace.changes(task.base, task.tree)).filter(
    ({ path }) => !task.checkCreated.includes(path),
  );
  const subject = oneLine(task.title.startsWith(task.id) ? task.title : `${task.id}: ${task.title}`, 200);
  const result = await workspace.commit(changes, subject, commitKey(run, task));
  return "refusal" in result
    ? { kind: "commit_rejected", output: tail(result.refusal, 4000) }
    : { kind: "landed", ...result };
}

/** Makes the accepted change the project's, provided that the files are still those that were checked. */
export function land(job: Job): Promise<Result> {
  const { task, workspace } = job;
  return job.inProject(async () => {
    const { tree } = await workspace.snapshot();
    if (task.slot === undefined) {
      const since = await workspace.changes(task.tree, tree);
      const byCheck = (path: string): boolean => task.checkCreated.includes(path) || task.checkRewrote.includes(path);
      return since.every(({ path }) => byCheck(path)) ? commit(job) : { kind: "drifted" };
    }
    // After a crash the project may hold the change already.
    if (tree !== task.base && tree !== task.tree) return { kind: "drifted" };
    await workspace.restore(task.tree);
    const result = await commit(job);
    if (result.kind !== "landed") {
      const touched = (await workspace.changes(task.base, task.tree)).map(({ path }) => path);
      await workspace.restore(await workspace.take((await workspace.snapshot()).tree, task.base, touched));
    }
    return result;
  });
}

/** Saves a given-up task's edits as a patch, and takes them out of the project. */
export async function discard({ task, workspace, store }: Job): Promise<Result> {
  const { tree } = await workspace.snapshot(task.slot);
  // After a crash in the middle of this, the files are back already and the last checkpoint holds the edits.
  const edits = await workspace.patch(task.base, tree === task.base ? task.tree : tree);
  const patch =
    edits.length > 0 ? store.keep(`patches/${task.id.replace(/[^\w.-]/g, "_").slice(0, 60)}.patch`, edits) : undefined;
  if (task.slot === undefined) {
    await workspace.rewind(task.baseHead);
    await workspace.restore(task.base);
  }
  return { kind: "discarded", patch };
}
