import type { Obstacle, Results } from "../../core/events.ts";
import { getBranch } from "../../core/head.ts";
import { usesSlots } from "../../core/run.ts";
import type { Prepared } from "../../core/steps/prepare.ts";
import { type TaskFiles, union, without } from "../../core/task.ts";
import { nameBuild } from "../../formats/builds.ts";
import { createPathMatcher } from "../../lib/globs.ts";
import type { ActionContext } from "../context.ts";
import { findMovedHead } from "../head.ts";
import { findNewDependencies } from "../new-dependencies.ts";
import { makeSlotReady } from "../slot.ts";
import { listPaths } from "../workspace.ts";
import { discard } from "./discard.ts";

async function addsPackages({ task, workspace }: ActionContext): Promise<boolean> {
  const { base, tree } = task.files;
  if (!base || base === tree) return false;
  const changes = await workspace.changes(base, tree);
  const { dependencies, unreadManifests } = await findNewDependencies(workspace, base, tree, changes);
  return dependencies.length > 0 || unreadManifests.length > 0;
}

async function prepareSlot(context: ActionContext, slot: number): Promise<Prepared> {
  const { task, workspace, copy } = context;
  const { tree: start, head } = task.files.tree
    ? { tree: task.files.tree, head: task.files.baseHead }
    : await context.inProject(() => workspace.snapshot());
  await makeSlotReady(context, slot, start);
  if (context.run.policy.makesTries) {
    // Files that the last try had git ignore come to light once its rule is gone.
    await copy.snapshot();
    await copy.restore(start);
  }
  await copy.guard(context.run.settings.protect);
  const hasLostPackages = !context.run.settings.setup && (await addsPackages(context));
  return { kind: "prepared", base: task.files.base || start, tree: start, baseHead: head, head: "", hasLostPackages };
}

/** What the user changed during the stop is theirs, so it moves into the snapshots that the task is held against. */
async function adoptEdits(
  { run, task, workspace }: ActionContext,
  tree: string,
): Promise<Pick<TaskFiles, "base" | "lockTree">> {
  const edited = listPaths(await workspace.changes(task.files.tree, tree));
  const lockTree = task.files.lockTree && (await workspace.take(task.files.lockTree, tree, edited));
  // A loop's reviewer and guard see all that changed since the run began, whoever changed it.
  const base = run.policy.ownsCheckout
    ? (await workspace.merge(task.files.tree, task.files.base, tree, true)).tree
    : task.files.base;
  return { base: await workspace.take(base, tree, edited.filter(createPathMatcher(run.settings.protect))), lockTree };
}

/** The branch has moved, by a person's hand. The task builds on their last commit, and any of the agent's below it stay. */
async function buildOn(
  { run, task, workspace, emit }: ActionContext,
  head: string,
  base: string,
  tree: string,
): Promise<Pick<TaskFiles, "baseHead" | "committed" | "buried">> {
  if (!run.policy.ownsCheckout) return { baseHead: head, committed: [], buried: [] };
  const { baseHead, committed, buried } = task.files;
  const changed = listPaths(await workspace.changes(base, tree));
  const users = getBranch(head) === getBranch(baseHead) && (await workspace.findUsersCommits(baseHead));
  const text = `The commits that the agent made for ${task.id} stay, as the branch has moved since.`;
  const hasAgentsCommits = users ? users.agentsPaths.length > 0 : task.files.head !== baseHead;
  if (hasAgentsCommits) emit({ type: "warning", text });
  if (users) {
    const theirs = new Set(users.paths);
    const inTheirCommits = changed.filter((path) => theirs.has(path));
    return {
      baseHead: users.head,
      committed: union(committed, inTheirCommits),
      buried: without(union(buried, users.agentsPaths), users.paths),
    };
  }
  const open = new Set(await workspace.uncommitted(tree, changed, head));
  const earlier = await workspace.uncommitted(base, changed, head);
  const inBranch = earlier.filter((path) => !open.has(path));
  return { baseHead: head, committed, buried: union(buried, without(inBranch, committed)) };
}

/** Finds out where a task starts from; after a stop, where it goes on from. */
export async function prepare(context: ActionContext): Promise<Results["prepare"] | Obstacle> {
  const { run, task, workspace } = context;
  // A resume with other gates sends a task that was landing back to its inspection.
  const mayBeCommitted = run.settings.commit && (task.step === "land" || task.step === "inspect");
  const commit = mayBeCommitted ? await workspace.findCommit(nameBuild(run.id, task.id)) : undefined;
  if (commit) return { kind: "landed", commit };
  const isInProject = task.slot === undefined && task.files.base !== "";
  const switched = usesSlots(run) && !isInProject && (await findMovedHead(context));
  if (switched) return switched;
  if (task.slot !== undefined) return prepareSlot(context, task.slot);

  const { tree, head } = await workspace.snapshot();
  // Watching makes hard links, which change the files' times. So it comes before the guard notes those times.
  workspace.watchLocalFiles();
  await Promise.all([
    workspace.guard(run.settings.protect),
    !task.files.base && workspace.noteModes(),
    run.policy.ownsCheckout && workspace.noteStaged(task.files.changed),
  ]);
  if (!task.files.base) return { kind: "prepared", base: tree, tree, baseHead: head, head };
  // A crash came between taking the edits out and saying so.
  if (task.step === "discard" && tree === task.files.base)
    return discard({ ...context, task: { ...task, files: { ...task.files, baseHead: head, head } } });
  const adopted = tree === task.files.tree ? { base: task.files.base } : await adoptEdits(context, tree);
  if (head === task.files.head || head === task.files.baseHead)
    return { kind: "prepared", ...adopted, tree, baseHead: task.files.baseHead, head };
  return { kind: "prepared", ...adopted, ...(await buildOn(context, head, adopted.base, tree)), tree, head };
}
