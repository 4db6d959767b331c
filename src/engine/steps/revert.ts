// Takes a try out of the files. The best is restored, and all that other people have changed since is made again on it.
import { listChecks, listCommands } from "../../core/checks.ts";
import type { Obstacle } from "../../core/events.ts";
import type { Iteration } from "../../core/run.ts";
import { type Edit, handedInNotes, type Reverted } from "../../core/steps/revert.ts";
import { without } from "../../core/task.ts";
import { listSome } from "../../lib/text.ts";
import { type ActionContext, repairModeFiles } from "../context.ts";
import { movedHead } from "../head.ts";
import { openChecker } from "../run-checks.ts";
import { listPaths } from "../workspace.ts";

/** A person may have saved a file while the checks ran. To tell that from the checks' writes, they run again in a copy. */
async function listSavedMeanwhile(context: ActionContext, { before, after }: Edit, heldBack: string[]) {
  const { run, task, workspace } = context;
  const changed = without(listPaths(await workspace.changes(before, after)), heldBack);
  // In a worktree of the run's own, it may also have been a commit hook, which cannot be run again.
  if (changed.length === 0 || run.worktree) return [];
  const checker = openChecker(context);
  const scratch = await checker.ports.copyToScratch(before, []);
  for (const command of listCommands(listChecks(run, task))) await checker.runIn(scratch, { tree: before, command });
  return without(changed, await scratch.findWritten(changed));
}

/** The edits that are not the try's, from its turn up to the snapshot `now`. */
async function listOthersEdits(context: ActionContext, iteration: Iteration | undefined, now: string): Promise<Edit[]> {
  const { task, workspace } = context;
  const { tree: handedIn = task.files.tree, othersEdits } = handedInNotes.of(task);
  const edits = [...othersEdits];
  let reached = handedIn;
  for (const rewrite of iteration?.rewrites ?? []) {
    const saved = await listSavedMeanwhile(context, rewrite, iteration?.heldBack ?? []);
    edits.push({ before: reached, after: rewrite.before });
    edits.push({ before: rewrite.before, after: await workspace.take(rewrite.before, rewrite.after, saved) });
    reached = rewrite.after;
  }
  edits.push({ before: reached, after: now });
  return edits.filter(({ before, after }) => before !== after);
}

/** Where a person's lines touch the try's, the place stays as they left it. */
async function makeAgain({ workspace, emit }: ActionContext, best: string, edits: readonly Edit[]): Promise<string> {
  let tree = best;
  for (const { before, after } of edits) {
    const merged = await workspace.merge(before, after, tree);
    const isClean = merged.conflicts.length === 0;
    const text = `Lines of a try that was not kept stay in ${listSome(merged.conflicts)}, as you changed lines that touch them.`;
    if (!isClean) emit({ type: "warning", text });
    tree = isClean ? merged.tree : (await workspace.merge(before, after, tree, true)).tree;
  }
  return tree;
}

/** Files that the try had git ignore come to light once that rule is gone. */
async function removeUncovered({ workspace, copy }: ActionContext, from: string, tree: string): Promise<void> {
  if (!(await workspace.changes(from, tree)).some(({ path }) => path.endsWith(".gitignore"))) return;
  const { tree: found } = await copy.snapshot();
  await workspace.keepEdits("Files that a try had git ignore", "ignored", tree, found);
  await copy.restore(tree);
}

export async function revert(context: ActionContext): Promise<Reverted | Obstacle> {
  const { run, task, workspace, copy, trails, emit } = context;
  const moved = await movedHead(context);
  if (moved) return moved;
  const { baseHead, committed } = task.files;
  const { tree: from } = await copy.snapshot();
  const iteration = run.iterations.findLast(({ after }) => after && after === handedInNotes.of(task).tree);
  const best = await workspace.takeCommitted(task.files.base, baseHead, committed);
  const tree = await makeAgain(context, best, await listOthersEdits(context, iteration, from));
  const others = listPaths(await workspace.changes(best, tree));
  const text = `You changed ${listSome(others)} during a try. That stays, though the try was taken out.`;
  if (others.length > 0) emit({ type: "warning", text });
  // A lost turn is no iteration, and after a crash nothing tells a person's edits from the turn's.
  const isUnknown = iteration?.outcome === "interrupted" && !trails.has(task.id);
  if (!iteration || isUnknown) await workspace.keepEdits("Edits of a try that was cut short", task.id, tree, from);
  const { byBoth } = handedInNotes.of(task);
  const what = `Your edits to ${listSome(byBoth)}, which could not be told from those of a try that was taken out`;
  await workspace.keepEdits(what, "yours", tree, await workspace.take(tree, from, byBoth));
  await workspace.rewind(baseHead);
  await copy.restore(tree);
  await removeUncovered(context, from, tree);
  repairModeFiles(context);
  return { kind: "reverted", from, tree };
}
