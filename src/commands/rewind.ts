// `ralph-loop rewind` makes the files as they were at an earlier point, and keeps what other people have changed since.
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { findLastRewind, findTaskInProject } from "../core/rewind.ts";
import { getLastIterationNumber, type Run } from "../core/run.ts";
import { computeRewind, type Rewound } from "../engine/rewind.ts";
import { listPaths } from "../engine/workspace.ts";
import { InputError } from "../lib/errors.ts";
import { listSome, toPrintable } from "../lib/text.ts";
import type { Handler, Reply } from "./command.ts";
import { describeChanges, moveFiles, SHOWN_FILES, withRunFiles } from "./going-back.ts";
import { findIteration } from "./iteration-number.ts";

interface Destination extends Rewound {
  n: number | undefined;
  /** Reads after "as they were". */
  name: string;
  taskTree: string | undefined;
}

async function findBeforeLastRewind(run: Run, workspace: GitWorkspace, now: string): Promise<Destination> {
  const move = findLastRewind(run);
  if (!move) throw new InputError("This run has not been rewound, so there is nothing to take back.");
  if (move.n !== getLastIterationNumber(run))
    throw new InputError(`The run has gone on since it was rewound. To go back, use \`ralph-loop rewind ${move.n}\`.`);
  const merged = await workspace.merge(move.after, now, move.before);
  return { ...merged, own: move.before, n: undefined, name: "before the last rewind", taskTree: move.taskTree };
}

async function findAfterIteration(run: Run, typed: string, workspace: GitWorkspace, now: string): Promise<Destination> {
  const iteration = /^#?0$/.test(typed) && run.base ? undefined : findIteration(run, typed);
  const rewound = await computeRewind(run, workspace, iteration, now);
  const task = findTaskInProject(run);
  // In a backlog, a rewind may go back past the start of the task at work. That task is then left with no edits, and
  // what was taken out of earlier tasks counts as the user's change.
  const isOwn = iteration ? iteration.task === task?.id : !run.policy.namesTasks;
  const taskTree = isOwn || !run.policy.ownsCheckout ? rewound.own : (task?.files.lockTree ?? task?.files.base);
  return { ...rewound, n: iteration?.n ?? 0, name: iteration ? `after #${iteration.n}` : "at the start", taskTree };
}

async function goBack(run: Run, typed: string, workspace: GitWorkspace): Promise<Reply> {
  const { tree: now } = await workspace.snapshot();
  const { n, name, own, tree, taskTree, ...found } = await (typed === "back"
    ? findBeforeLastRewind(run, workspace, now)
    : findAfterIteration(run, typed, workspace, now));
  const conflicts = found.conflicts.length > 0 ? found.conflicts : await workspace.listInTheWay(tree);
  if (conflicts.length > 0) {
    const text = `Nothing was changed: your own later edits to ${listSome(conflicts, 10)} do not fit the files as they were ${name}. Move those edits aside, or take back single iterations with \`ralph-loop undo\`.`;
    return { text: toPrintable(text), json: { n: n ?? null, conflicts }, exitCode: 1 };
  }
  const files = await workspace.changes(now, tree);
  const kept = listPaths(await workspace.changes(own, tree));
  const json = { n: n ?? null, files, kept };
  const yours = kept.length > 0 ? ` Your own edits to ${listSome(kept, SHOWN_FILES)} stay.` : "";
  if (files.length === 0) return { text: toPrintable(`The files are as they were ${name} already.${yours}`), json };
  const command = n === undefined ? undefined : `rewind ${n}`;
  await moveFiles(run, workspace, { type: "rewind", n, from: now, tree, taskTree }, command);
  const marks =
    run.tasks.some(({ step }) => step === "done") && run.policy.ownsCheckout ? " Commits and marks stay." : "";
  const text = `The files are as they were ${name} ${describeChanges(files)}.${yours}${marks} \`ralph-loop rewind back\` takes this back.`;
  return { text: toPrintable(text), json };
}

export const rewind: Handler = withRunFiles(goBack);
