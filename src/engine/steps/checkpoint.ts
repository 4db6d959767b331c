import { sumChanges } from "../../core/change.ts";
import type { Checkpoint } from "../../core/steps/checkpoint.ts";
import { isByOthers } from "../authors.ts";
import { type ActionContext, repairModeFiles } from "../context.ts";
import { putBackProtected } from "../put-back.ts";
import { listPaths } from "../workspace.ts";
import { prepare } from "./prepare.ts";

export async function checkpoint(context: ActionContext): Promise<Checkpoint> {
  const { run, task, workspace, copy } = context;
  // An agent that has deleted its worktree goes on from its last checkpoint.
  if (task.slot !== undefined && run.status === "running" && !workspace.isSlotReady(task.slot)) await prepare(context);
  repairModeFiles(context);
  const restored = putBackProtected(context);
  const { tree, head: found } = await copy.snapshot();
  const changes = await workspace.changes(task.files.tree, tree);
  // A commit of the user's is not the turn's. The next step finds that the branch has moved, and builds on it.
  const mayBeUsers = run.policy.ownsCheckout && task.slot === undefined && found !== task.files.head;
  const head = mayBeUsers && (await workspace.findUsersCommits(task.files.baseHead)) ? task.files.head : found;
  const stat = sumChanges(await workspace.changesWithRenames(task.files.tree, tree));
  const changed = listPaths(changes);
  const trail = context.trails.get(task.id);
  const byOthers = trail ? changed.filter((path) => isByOthers(trail, path, copy.findChangeTime(path))) : [];
  return { kind: "checkpointed", tree, head, restored, stat, changed, byOthers };
}
