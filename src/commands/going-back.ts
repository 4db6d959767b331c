// The commands that take the files back to an earlier state.
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { hasWorktree } from "../adapters/store/runs.ts";
import { openStore } from "../adapters/store/store.ts";
import { apply } from "../core/apply.ts";
import { InputError } from "../core/errors.ts";
import type { Event } from "../core/events.ts";
import { lastRewind, taskInProject } from "../core/rewind.ts";
import type { Run } from "../core/run.ts";
import { oneLine, printable, someOf } from "../core/text.ts";
import { type Rewound, rewoundTo } from "../engine/rewind.ts";
import { statOf } from "../engine/steps/checkpoint.ts";
import { type Change, pathsOf } from "../engine/workspace.ts";
import { requireRun } from "../runner/find.ts";
import { writeReport } from "../runner/report.ts";
import { withStoppedRun } from "../runner/stopped.ts";
import { totalOf } from "../runner/total.ts";
import { changeSize } from "../views/units.ts";
import type { Handler, Reply } from "./command.ts";
import { type Finished, iterationOf } from "./iteration-number.ts";

const LISTED_FILES = 20;

const described = (changes: readonly Change[]): string =>
  `(${changeSize(statOf(changes))}): ${someOf(pathsOf(changes), LISTED_FILES)}`;

async function moveFiles(run: Run, workspace: GitWorkspace, event: Extract<Event, { tree: string }>): Promise<void> {
  await workspace.restore(event.tree);
  const next = apply(run, event, Date.now());
  openStore(run).save(next, event);
  writeReport(next, await totalOf(next, workspace, event.tree));
}

/**
 * The snapshot `tree` with the iteration taken back. If that conflicts only with what a formatter rewrote later, in a
 * check or a commit hook, the rewrite is taken back too.
 */
async function without(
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
  for (const rewrite of run.iterations.flatMap(({ n, rewrites }) => (n >= iteration.n ? rewrites : [])).reverse()) {
    const earlier = await workspace.take(rewrite.after, rewrite.before, merged.conflicts);
    const step = await workspace.merge(rewrite.after, unformatted, earlier);
    unformatted = await workspace.take(step.tree, unformatted, step.conflicts);
  }
  return workspace.merge(iteration.after, unformatted, before);
}

async function takeBack(run: Run, typed: string, workspace: GitWorkspace): Promise<Reply> {
  const iteration = iterationOf(run, typed);
  const { n, undone, byOthers } = iteration;
  const { tree } = await workspace.snapshot();
  const merged = await without(run, iteration, workspace, tree);
  const conflicts = merged.conflicts.length > 0 ? merged.conflicts : await workspace.inTheWay(merged.tree);
  if (conflicts.length > 0) {
    const text = `Nothing was changed: later edits conflict with ${undone ? "bringing" : "taking"} back #${n}, in ${someOf(conflicts, 10)}. See \`ralph-loop diff ${n}\` and edit by hand.`;
    return { text: printable(text), json: { n, conflicts }, exitCode: 1 };
  }
  const changes = await workspace.changes(tree, merged.tree);
  const json = { n, undone: !undone, files: changes };
  if (changes.length === 0 && !undone)
    return { text: `Nothing of #${n} is in the files, so nothing was changed.`, json: { ...json, undone: false } };

  const around = undone ? undefined : { before: tree, after: merged.tree };
  await moveFiles(run, workspace, { type: "undo", n, from: tree, tree: merged.tree, undone: around });
  const story = run.mode !== "loop" && run.tasks.find(({ id, step }) => id === iteration.task && step === "done");
  const marked = story ? ` ${oneLine(story.id, 60)} stays marked done, and any commit of it stays too.` : "";
  const kept = byOthers.length > 0 ? ` The agent did not write ${someOf(byOthers, LISTED_FILES)}, so that stays.` : "";
  const text = undone
    ? `Brought #${n} back ${described(changes)}.`
    : `Took back #${n} ${described(changes)}.${kept}${marked} \`ralph-loop undo ${n}\` again brings it back.`;
  return { text: printable(text), json };
}

interface Destination extends Rewound {
  n: number | undefined;
  /** Reads after "as they were". */
  name: string;
  taskTree: string | undefined;
}

async function beforeLastRewind(run: Run, workspace: GitWorkspace, now: string): Promise<Destination> {
  const move = lastRewind(run);
  if (!move) throw new InputError("This run has not been rewound, so there is nothing to take back.");
  if (move.n !== run.iterations.at(-1)?.n)
    throw new InputError(`The run has gone on since it was rewound. To go back, use \`ralph-loop rewind ${move.n}\`.`);
  const merged = await workspace.merge(move.after, now, move.before);
  return { ...merged, own: move.before, n: undefined, name: "before the last rewind", taskTree: move.taskTree };
}

async function afterIteration(run: Run, typed: string, workspace: GitWorkspace, now: string): Promise<Destination> {
  const iteration = /^#?0$/.test(typed) && run.base ? undefined : iterationOf(run, typed);
  const rewound = await rewoundTo(run, workspace, iteration, now);
  const task = taskInProject(run);
  // From before the task at work, the earlier tasks' edits are taken out by the user, and none of its own is left.
  const isOwn = iteration ? iteration.task === task?.id : !run.policy.namesTasks;
  const taskTree = isOwn || !run.policy.ownsCheckout ? rewound.own : (task?.files.lockTree ?? task?.files.base);
  return { ...rewound, n: iteration?.n ?? 0, name: iteration ? `after #${iteration.n}` : "at the start", taskTree };
}

async function goBack(run: Run, typed: string, workspace: GitWorkspace): Promise<Reply> {
  const { tree: now } = await workspace.snapshot();
  const { n, name, own, tree, taskTree, ...found } = await (typed === "back"
    ? beforeLastRewind(run, workspace, now)
    : afterIteration(run, typed, workspace, now));
  const conflicts = found.conflicts.length > 0 ? found.conflicts : await workspace.inTheWay(tree);
  if (conflicts.length > 0) {
    const text = `Nothing was changed: your own later edits to ${someOf(conflicts, 10)} do not fit the files as they were ${name}. Move those edits aside, or take back single iterations with \`ralph-loop undo\`.`;
    return { text: printable(text), json: { n: n ?? null, conflicts }, exitCode: 1 };
  }
  const [files, kept] = [await workspace.changes(now, tree), pathsOf(await workspace.changes(own, tree))];
  const json = { n: n ?? null, files, kept };
  const yours = kept.length > 0 ? ` Your own edits to ${someOf(kept, LISTED_FILES)} stay.` : "";
  if (files.length === 0) return { text: printable(`The files are as they were ${name} already.${yours}`), json };
  await moveFiles(run, workspace, { type: "rewind", n, from: now, tree, taskTree });
  const marks =
    run.tasks.some(({ step }) => step === "done") && run.policy.ownsCheckout ? " Commits and marks stay." : "";
  const text = `The files are as they were ${name} ${described(files)}.${yours}${marks} \`ralph-loop rewind back\` takes this back.`;
  return { text: printable(text), json };
}

const onFiles =
  (change: (run: Run, typed: string, workspace: GitWorkspace) => Promise<Reply>): Handler =>
  async ({ text, options }, host) => {
    const found = await requireRun(host, options.run);
    if (found.worktree && !hasWorktree(found))
      throw new InputError(
        `The run's work is on the branch ${found.worktree.branch}, and its worktree is gone. Use git revert there.`,
      );
    return withStoppedRun(found, (run, workspace) => change(run, text, workspace));
  };

export const undo: Handler = onFiles(takeBack);
export const rewind: Handler = onFiles(goBack);
