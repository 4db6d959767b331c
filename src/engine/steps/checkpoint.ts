import { statOf } from "../../core/change.ts";
import type { Checkpoint } from "../../core/steps/checkpoint.ts";
import { type ActionContext, repairModeFiles } from "../context.ts";
import { putBackProtected } from "../put-back.ts";
import { pathsOf } from "../workspace.ts";

export async function checkpoint(context: ActionContext): Promise<Checkpoint> {
  const { task, workspace, copy } = context;
  repairModeFiles(context);
  const restored = putBackProtected(context);
  const { tree, head } = await copy.snapshot();
  const changes = await workspace.changes(task.files.tree, tree);
  return { kind: "checkpointed", tree, head, restored, stat: statOf(changes), changed: pathsOf(changes) };
}
