import { isSource } from "../../checks/by-products.ts";
import type { Obstacle } from "../../core/events.ts";
import { getCommit } from "../../core/head.ts";
import type { Discarded } from "../../core/steps/discard.ts";
import { without } from "../../core/task.ts";
import { listSome } from "../../lib/text.ts";
import { type ActionContext, repairModeFiles } from "../context.ts";
import { findMovedHead } from "../head.ts";
import { clearCommit } from "./land.ts";

/** The snapshot with all that the task has left: its checks' by-products, and files that it had git ignore. */
async function snapshotAllLeft({ task, workspace, copy }: ActionContext): Promise<string> {
  await copy.setByProducts(without(copy.byProducts(), task.files.byProducts));
  const { tree } = await copy.snapshot();
  const rules = (await workspace.changes(task.files.base, tree))
    .filter(({ path, status }) => /(^|\/)\.gitignore$/.test(path) && status !== "deleted")
    .map(({ path }) => path);
  if (rules.length === 0) return tree;
  await copy.restore(await workspace.take(tree, task.files.base, rules));
  return workspace.take((await copy.snapshot()).tree, tree, rules);
}

/** The agent's commits below one of the user's cannot leave the branch, so a new commit takes their edits back. */
async function revertBuried(context: ActionContext, tree: string): Promise<void> {
  const { run, task, workspace, signal, emit } = context;
  const { baseHead: head, buried } = task.files;
  const base = await workspace.takeCommitted(tree, head, buried);
  if (base === tree || !run.settings.commit) return;
  const renamed = { ...context, task: { ...task, title: "Take back the unfinished work" } };
  const clear = (staged: string) => clearCommit(renamed, getCommit(head), staged);
  const { commit } = await workspace.commit({ base, tree, head, clear, key: `${run.id}/back`, exactly: true, signal });
  const text = `The branch still has unproven edits of ${task.id} to ${listSome(buried)}. Commit your files to take them back.`;
  if (!commit) emit({ type: "warning", text });
}

export async function discard(context: ActionContext): Promise<Discarded | Obstacle> {
  const { task, workspace } = context;
  const { baseHead, committed } = task.files;
  const moved = task.slot === undefined && (await findMovedHead(context));
  if (moved) return moved;
  const tree = await snapshotAllLeft(context);
  const base = await workspace.takeCommitted(task.files.base, baseHead, committed);
  // After a crash in the middle of this, the files are back already and the last checkpoint holds the edits.
  const patch = await workspace.keepEdits(`Edits of ${task.id}`, task.id, base, tree === base ? task.files.tree : tree);
  if (task.slot === undefined) {
    await workspace.rewind(baseHead);
    // The next run would take ignored source that stayed for the user's, and pass on it.
    const source = (await workspace.localChanges()).filter(
      (path) => isSource(path) && !workspace.isUsersLocalFile(path),
    );
    await workspace.setAside(`Ignored or large files of ${task.id}`, base, source);
    await workspace.restore(base);
    workspace.restoreModes();
    await workspace.rewindInner();
    await revertBuried(context, base);
  }
  repairModeFiles(context);
  return { kind: "discarded", patch, tree: base };
}
