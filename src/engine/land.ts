import type { Result } from "../core/events.ts";
import { isMadeByCheck } from "../core/rules.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { digest, oneLine, someOf, tail } from "../core/text.ts";
import { type ActionContext, mend } from "./context.ts";

/** Marks a task's commit, so that it is found, and not made again, after a crash. */
export const commitKey = (run: Run, task: Task): string => `${run.id}/${digest(task.id).slice(0, 8)}`;

/** Brings what has landed since the task began into its slot. */
export async function merge({ task, workspace, inProject }: ActionContext): Promise<Result> {
  const { tree: base, head } = await inProject(() => workspace.snapshot());
  if (base === task.base) return { kind: "merged", base, head, tree: task.tree, conflicts: [] };
  const merged = await workspace.merge(task.base, base, task.tree);
  await workspace.snapshot(task.slot);
  await workspace.restore(merged.tree, task.slot);
  return { kind: "merged", base, head, ...merged };
}

async function commit({ run, task, workspace, emit }: ActionContext, head: string): Promise<Result> {
  const { base, tree } = task;
  const paths = (await workspace.changes(base, tree))
    .map(({ path }) => path)
    .filter((path) => !task.checkCreated.includes(path));
  const message = oneLine(task.title.startsWith(task.id) ? task.title : `${task.id}: ${task.title}`, 200);
  const result = await workspace.commit({ base, tree, paths, head, message, key: commitKey(run, task) });
  if ("refusal" in result) return { kind: "commit_rejected", output: tail(result.refusal, 4000) };
  const left = result.left.filter((path) => !isMadeByCheck(run, path));
  const text = `${task.id} changed ${someOf(left)}, which git does not track, so its commit is without that change.`;
  if (left.length > 0) emit({ type: "warning", text });
  return { kind: "landed", commit: result.commit };
}

async function landInPlace(context: ActionContext): Promise<Result> {
  const { run, task, workspace } = context;
  const { tree, head } = await workspace.snapshot();
  const since = await workspace.changes(task.tree, tree);
  if (!since.every(({ path }) => task.checkCreated.includes(path))) return { kind: "drifted" };
  if (run.policy.stuck === "pause") return { kind: "landed" };
  if (run.settings.commit || head !== task.baseHead) await workspace.rewind(task.baseHead);
  return run.settings.commit ? commit(context, task.baseHead) : { kind: "landed" };
}

async function landFromSlot(context: ActionContext): Promise<Result> {
  const { run, task, workspace } = context;
  const { tree, head } = await workspace.snapshot();
  // After a crash the project may hold the change already.
  if (tree !== task.base && tree !== task.tree) return { kind: "drifted" };
  await workspace.restore(task.tree);
  if (!run.settings.commit) return { kind: "landed" };
  const result = await commit(context, head);
  if (result.kind !== "landed") {
    const touched = (await workspace.changes(task.base, task.tree)).map(({ path }) => path);
    await workspace.restore(await workspace.take((await workspace.snapshot()).tree, task.base, touched));
  }
  return result;
}

/** Makes the accepted change the project's, provided that the files are still those that were checked. */
export async function land(context: ActionContext): Promise<Result> {
  const result = await context.inProject(() =>
    context.task.slot === undefined ? landInPlace(context) : landFromSlot(context),
  );
  mend(context);
  return result;
}

/** Saves a given-up task's edits as a patch, and takes them out of the project. */
export async function discard(context: ActionContext): Promise<Result> {
  const { task, workspace, store } = context;
  const { tree } = await workspace.snapshot(task.slot);
  // After a crash in the middle of this, the files are back already and the last checkpoint holds the edits.
  const edits = await workspace.patch(task.base, tree === task.base ? task.tree : tree);
  const patch =
    edits.length > 0 ? store.keep(`patches/${task.id.replace(/[^\w.-]/g, "_").slice(0, 60)}.patch`, edits) : undefined;
  if (task.slot === undefined) {
    await workspace.rewind(task.baseHead);
    await workspace.restore(task.base);
  }
  mend(context);
  return { kind: "discarded", patch };
}
