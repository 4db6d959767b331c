import type { Obstacle } from "../../core/events.ts";
import type { Merged } from "../../core/steps/merge.ts";
import type { ActionContext } from "../context.ts";
import { findMovedHead } from "../head.ts";
import { setUpSlot } from "../slot.ts";

/** Brings the dependencies of what has landed into the slot, which holds `merged`. */
async function catchUp(context: ActionContext, base: string, merged: Pick<Merged, "tree" | "conflicts">) {
  const { task, workspace, inProject, signal, emit } = context;
  const { slot, files } = task;
  if (slot === undefined) return;
  const needsSetup = await inProject(() => workspace.giveDependencies(slot, files.base, base));
  if (!needsSetup || merged.conflicts.length > 0) return;
  // The merged manifests may be at fault. The checks will show whether that matters, and a worker can mend it.
  const failure = await setUpSlot(context, merged.tree);
  if (failure !== undefined && !signal.aborted)
    emit({ type: "warning", text: `--setup failed once ${task.id} was merged with what had landed (${failure}).` });
}

export async function merge(context: ActionContext): Promise<Merged | Obstacle> {
  const { task, workspace, copy, inProject } = context;
  const { base, head, moved } = await inProject(async () => {
    const project = await workspace.snapshot();
    return { base: project.tree, head: project.head, moved: await findMovedHead(context) };
  });
  if (moved) return moved;
  if (base === task.files.base) return { kind: "merged", base, head, tree: task.files.tree, conflicts: [] };
  const merged = await workspace.merge(task.files.base, base, task.files.tree);
  await copy.snapshot();
  await copy.restore(merged.tree);
  await catchUp(context, base, merged);
  return { kind: "merged", base, head, ...merged };
}
