import { isSource } from "../../checks/by-products.ts";
import type { Obstacle } from "../../core/events.ts";
import type { Discarded } from "../../core/steps/discard.ts";
import { without } from "../../core/task.ts";
import { someOf } from "../../lib/text.ts";
import { type ActionContext, repairModeFiles } from "../context.ts";
import { movedHead } from "../head.ts";

/** The snapshot with all that the task has left: its checks' by-products, and files that it had git ignore. */
async function everythingLeft({ task, workspace, copy }: ActionContext): Promise<string> {
  await copy.setByProducts(without(copy.byProducts(), task.files.byProducts));
  const { tree } = await copy.snapshot();
  const rules = (await workspace.changes(task.files.base, tree))
    .filter(({ path, status }) => /(^|\/)\.gitignore$/.test(path) && status !== "deleted")
    .map(({ path }) => path);
  if (rules.length === 0) return tree;
  await copy.restore(await workspace.take(tree, task.files.base, rules));
  return workspace.take((await copy.snapshot()).tree, tree, rules);
}

export async function discard(context: ActionContext): Promise<Discarded | Obstacle> {
  const { task, workspace, store, emit } = context;
  const moved = task.slot === undefined && (await movedHead(context));
  if (moved) return moved;
  const tree = await everythingLeft(context);
  // After a crash in the middle of this, the files are back already and the last checkpoint holds the edits.
  const edits = await workspace.patch(task.files.base, tree === task.files.base ? task.files.tree : tree);
  const patch =
    edits.length > 0 ? store.keep(`patches/${task.id.replace(/[^\w.-]/g, "_").slice(0, 60)}.patch`, edits) : undefined;
  if (task.slot === undefined) {
    await workspace.rewind(task.files.baseHead);
    // The next run would take ignored source that stayed for the user's, and pass on it.
    const source = (await workspace.localChanges()).filter(
      (path) => isSource(path) && !workspace.isUsersLocalFile(path),
    );
    const aside = await workspace.setAside(task.files.base, source);
    if (aside.length > 0)
      emit({ type: "warning", text: `Ignored or large files of ${task.id} were moved to ${someOf(aside)}` });
    await workspace.restore(task.files.base);
    workspace.restoreModes();
    await workspace.rewindInner();
  }
  repairModeFiles(context);
  return { kind: "discarded", patch };
}
