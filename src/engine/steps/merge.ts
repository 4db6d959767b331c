import type { Obstacle } from "../../core/events.ts";
import type { Merged } from "../../core/steps/merge.ts";
import type { ActionContext } from "../context.ts";
import { movedHead } from "../head.ts";

export async function merge(context: ActionContext): Promise<Merged | Obstacle> {
  const { task, workspace, copy, inProject } = context;
  const [{ tree: base, head }, moved] = await inProject(
    async () => [await workspace.snapshot(), await movedHead(context)] as const,
  );
  if (moved) return moved;
  if (base === task.files.base) return { kind: "merged", base, head, tree: task.files.tree, conflicts: [] };
  const merged = await workspace.merge(task.files.base, base, task.files.tree);
  await copy.snapshot();
  await copy.restore(merged.tree);
  return { kind: "merged", base, head, ...merged };
}
