// `ralph-loop undo` takes one iteration out of the files, and keeps those that came after it.
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import type { Run } from "../core/run.ts";
import { listSome, toOneLine, toPrintable } from "../lib/text.ts";
import type { Handler, Reply } from "./command.ts";
import { describeChanges, moveFiles, SHOWN_FILES, withRunFiles } from "./going-back.ts";
import { type Finished, findIteration } from "./iteration-number.ts";

/**
 * The snapshot `tree` with the iteration taken back, or brought back if it was undone. If taking it back conflicts only
 * with what a formatter rewrote later, in a check or a commit hook, the rewrite is taken back too.
 */
async function withIterationToggled(
  run: Run,
  iteration: Finished,
  workspace: GitWorkspace,
  tree: string,
): Promise<{ tree: string; conflicts: string[] }> {
  if (iteration.undone) return workspace.merge(iteration.undone.after, tree, iteration.undone.before);
  const before = await workspace.take(iteration.before, iteration.after, iteration.byOthers);
  const merged = await workspace.merge(iteration.after, tree, before);
  if (merged.conflicts.length === 0) return merged;
  let unformatted = tree;
  const laterRewrites = run.iterations.flatMap(({ n, rewrites }) => (n >= iteration.n ? rewrites : []));
  for (const rewrite of laterRewrites.reverse()) {
    const earlier = await workspace.take(rewrite.after, rewrite.before, merged.conflicts);
    const step = await workspace.merge(rewrite.after, unformatted, earlier);
    unformatted = await workspace.take(step.tree, unformatted, step.conflicts);
  }
  return workspace.merge(iteration.after, unformatted, before);
}

async function takeBack(run: Run, typed: string, workspace: GitWorkspace): Promise<Reply> {
  const iteration = findIteration(run, typed);
  const { n, undone, byOthers } = iteration;
  const { tree } = await workspace.snapshot();
  const merged = await withIterationToggled(run, iteration, workspace, tree);
  const conflicts = merged.conflicts.length > 0 ? merged.conflicts : await workspace.listInTheWay(merged.tree);
  if (conflicts.length > 0) {
    const text = `Nothing was changed: later edits conflict with ${undone ? "bringing" : "taking"} back #${n}, in ${listSome(conflicts, 10)}. See \`ralph-loop diff ${n}\` and edit by hand.`;
    return { text: toPrintable(text), json: { n, conflicts }, exitCode: 1 };
  }
  const changes = await workspace.changes(tree, merged.tree);
  const json = { n, undone: !undone, files: changes };
  if (changes.length === 0 && !undone)
    return { text: `Nothing of #${n} is in the files, so nothing was changed.`, json: { ...json, undone: false } };

  const around = undone ? undefined : { before: tree, after: merged.tree };
  const command = undone ? undefined : `undo ${n}`;
  await moveFiles(run, workspace, { type: "undo", n, from: tree, tree: merged.tree, undone: around }, command);
  const story = run.mode !== "loop" && run.tasks.find(({ id, step }) => id === iteration.task && step === "done");
  const marked = story ? ` ${toOneLine(story.id, 60)} stays marked done, and any commit of it stays too.` : "";
  const kept = byOthers.length > 0 ? ` The agent did not write ${listSome(byOthers, SHOWN_FILES)}, so that stays.` : "";
  const text = undone
    ? `Brought #${n} back ${describeChanges(changes)}.`
    : `Took back #${n} ${describeChanges(changes)}.${kept}${marked} \`ralph-loop undo ${n}\` again brings it back.`;
  return { text: toPrintable(text), json };
}

export const undo: Handler = withRunFiles(takeBack);
