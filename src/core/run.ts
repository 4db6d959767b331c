// What is asked of a run, and the changes that several steps make to it.
import { getBranch } from "./head.ts";
import {
  type Iteration,
  type Move,
  type Reason,
  type Run,
  type RunInput,
  runSchema,
  type Status,
} from "./run-schema.ts";
import { isActive, type Outcome, type Task, union } from "./task.ts";

export type { Iteration, Move, Reason, Run, RunInput, Stat, Status, Trace, Worktree } from "./run-schema.ts";

export function newRun(input: RunInput): Run {
  return runSchema.parse({ ...input, updatedAt: input.startedAt });
}

/** The branch that the run commits to. Undefined outside a repository, and on a detached HEAD. */
export const getWorkBranch = ({ worktree, firstHead }: Run): string | undefined =>
  worktree?.branch ?? getBranch(firstHead ?? "");

/** Whether workers have worktrees of their own, from which only work that has passed every gate reaches the project. */
export const usesSlots = ({ settings, policy }: Run): boolean => settings.parallel > 1 || policy.makesTries;

/** The planner has not yet been replaced by its plan, so there is no story file to read. */
export const isPlanning = ({ tasks }: Run): boolean => tasks[0]?.role === "planner";

/** The number can exceed the count of iterations, as an iteration that was lost to the provider is dropped. */
export const getLastIterationNumber = (run: Run): number => run.iterations.at(-1)?.n ?? run.earlierIterations;

export function countIterations(run: Run): number {
  return run.earlierIterations + run.iterations.length;
}

export function countIterationsLeft(run: Run): number {
  return Math.max(0, (run.settings.max ?? Number.POSITIVE_INFINITY) - countIterations(run));
}

export function findOpenIteration(run: Run, task: Task): Iteration | undefined {
  const last = run.iterations.findLast((iteration) => iteration.task === task.id);
  return last?.outcome ? undefined : last;
}

export function needsIteration(run: Run, task: Task): boolean {
  return task.step === "work" && task.stage === "code" && !task.stale && !findOpenIteration(run, task);
}

export function closeIteration(run: Run, task: Task, outcome: Outcome, summary: string, kind?: string): void {
  const iteration = findOpenIteration(run, task);
  if (!iteration) return;
  iteration.outcome = outcome;
  iteration.summary = summary;
  if (kind) iteration.kind = kind;
}

/** A check or a hook has changed the task's files into `tree`. */
export function noteRewrite(run: Run, task: Task, tree: string): void {
  if (tree !== task.files.tree) findOpenIteration(run, task)?.rewrites.push({ before: task.files.tree, after: tree });
  task.files.tree = tree;
}

export function noteMove(run: Run, move: Omit<Move, "n">): void {
  if (move.before !== move.after) run.moves.push({ ...move, n: getLastIterationNumber(run) });
}

/** The iterations that got their outcome between the two states. */
export function listClosedSince(run: Run, previous: Run): Iteration[] {
  const changed = run.iterations.filter((each, index) => each.outcome && each !== previous.iterations[index]);
  return changed.filter(({ n }) => !previous.iterations.findLast((earlier) => earlier.n === n)?.outcome);
}

/** The tasks that differ between the two states, each with what it was. A resume may reorder them. */
export function listChangedTasks(run: Run, previous: Run | undefined): [task: Task, before: Task | undefined][] {
  let byId: Map<string, Task> | undefined;
  const changed: [Task, Task | undefined][] = [];
  for (const [index, task] of run.tasks.entries()) {
    let before = previous?.tasks[index];
    if (before?.id !== task.id) {
      byId ??= new Map(previous?.tasks.map((each) => [each.id, each]));
      before = byId.get(task.id);
    }
    if (before !== task) changed.push([task, before]);
  }
  return changed;
}

export function getAttemptLimit(run: Run, task: Task): number {
  return (run.settings.attempts ?? Number.POSITIVE_INFINITY) + task.effort.spareAttempts;
}

/** The tasks, only to be read. Within `apply`, walking this list spares making a draft of each task. */
export const readTasks = (run: Run): readonly Task[] => run.tasks.concat();

export function countLanded(run: Run): number {
  return readTasks(run).filter(({ step }) => step === "done").length;
}

/** The checks that were named for the work that has landed. They must all pass on the final files. */
export function listLandedChecks(run: Run): string[] {
  const landed = [...run.unconfirmed, ...run.tasks.filter(({ step }) => step === "done")];
  return union(...landed.map(({ checks }) => checks));
}

export function findLastLanded(run: Run): Task | undefined {
  const count = countLanded(run);
  return run.tasks.find((task) => count > 0 && task.landing.landedAs === count);
}

/** The project's newest snapshot that the run knows of. */
export function findLatestTree(run: Run): string | undefined {
  const inPlace = run.tasks.find((task) => isActive(task) && task.slot === undefined && task.files.tree);
  return run.undoneTree ?? (inPlace ?? findLastLanded(run))?.files.tree ?? run.base;
}

export function isDone(run: Run): boolean {
  return run.status === "completed" || run.status === "approved";
}

export function setStatus(run: Run, status: Status, detail?: string, reason?: Reason): void {
  run.status = status;
  run.detail = detail;
  run.reason = reason;
}

/** Ends or pauses a running run. The first stop stands. */
export function stop(run: Run, status: Exclude<Status, "running">, detail?: string, reason?: Reason): void {
  if (run.status === "running") setStatus(run, status, detail, reason);
}

export function pause(run: Run, reason: Reason, detail?: string): void {
  stop(run, "paused", detail, reason);
}

const MAX_LISTED = 50;

/** Adds a line to one of the report's lists, once. */
export function addOnce(lines: string[], line: string, most = MAX_LISTED): void {
  if (lines.length < most && !lines.includes(line)) lines.push(line);
}

/** A later turn has changed the files, and has not described the change again. */
export function isSummaryOutdated({ iterations }: Run, { id, changeSummary }: Task): boolean {
  return iterations.some(({ n, task, stat }) => task === id && n > (changeSummary?.n ?? 0) && Boolean(stat?.files));
}
