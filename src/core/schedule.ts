import { leave } from "./advance.ts";
import { end } from "./end.ts";
import { wasSetAside } from "./ladder.ts";
import { describeSpentIterations } from "./limits.ts";
import { isOnlyChecking } from "./merging.ts";
import {
  closeIteration,
  countIterationsLeft,
  countLanded,
  getAttemptLimit,
  getLastIterationNumber,
  needsIteration,
  type Run,
  readTasks,
  stop,
  usesSlots,
} from "./run.ts";
import { iterationSchema } from "./run-schema.ts";
import { giveUp, STALL_WARNING } from "./steps/setback.ts";
import { inheritChecks, isActive, type Task } from "./task.ts";
import { addTry, endTries } from "./tries.ts";

const isWaiting = ({ step }: Task): boolean => step === "waiting";

function collectIds(run: Run, test: (task: Task) => boolean): Set<string> {
  const found = readTasks(run).filter(test);
  return new Set(found.map(({ id }) => id));
}

function findFreeSlot(active: readonly Task[]): number {
  const taken = new Set(active.map(({ slot }) => slot));
  let slot = 0;
  while (taken.has(slot)) slot++;
  return slot;
}

function block(run: Run, task: Task, cause: string): void {
  task.cause = cause;
  leave(run, task, "waiting", "impossible");
}

/** The edits of a task that is set aside are saved and taken out, once it is known what they are. */
function removeSetAside(run: Run): void {
  const isDue = (task: Task): boolean =>
    task.setAside !== undefined && isActive(task) && !task.stale && !["checkpoint", "discard"].includes(task.step);
  for (const task of run.tasks.filter(isDue)) {
    closeIteration(run, task, "interrupted", "");
    giveUp(task, task.cause ?? "");
    leave(run, task, "ladder", task.files.base ? "setAside" : "notBegun");
  }
}

function blockDependents(run: Run): void {
  const lost = collectIds(run, ({ step }) => step === "failed");
  // The set grows as it is walked, which reaches dependents of dependents.
  for (const id of lost) {
    for (const task of run.tasks.filter((each) => isWaiting(each) && each.dependsOn.includes(id))) {
      block(run, task, `needs ${id}`);
      lost.add(task.id);
    }
  }
}

/** A merger waits for all other tasks, and runs all their checks. False if it has nothing to bring together. */
function prepareMerger(run: Run, merger: Task): boolean {
  const built = run.tasks.filter(({ step }) => step === "done");
  if (built.length === 0) return false;
  inheritChecks(merger, built);
  return true;
}

function findNextTask(run: Run, active: readonly Task[]): Task | undefined {
  const unfinished = collectIds(run, ({ step }) => step !== "done");
  const isLast = ({ id }: Task): boolean =>
    active.length === 0 && !run.tasks.some((other) => isWaiting(other) && other.id !== id);
  function isReady(task: Task): boolean {
    if (!isWaiting(task) || task.dependsOn.some((id) => unfinished.has(id))) return false;
    return task.role !== "merger" || isLast(task);
  }
  // What has been set aside before goes last, or two such tasks could pause every resume.
  return run.tasks.find((task) => isReady(task) && !wasSetAside(run, task)) ?? run.tasks.find(isReady);
}

function startTasks(run: Run): void {
  const { parallel } = run.settings;
  const active = run.tasks.filter(isActive);
  const first = run.baseline || active.length > 0 ? undefined : run.tasks.find(isWaiting);
  if (first) {
    leave(run, first, "waiting", "isFirst");
    return;
  }
  // A task that works in the project itself has it to itself.
  while (active.length < parallel && active.every(({ slot }) => slot !== undefined)) {
    const task = findNextTask(run, active);
    if (!task) return;
    if (task.role === "merger" && !prepareMerger(run, task)) {
      block(run, task, "nothing was built");
      return;
    }
    if (task.role === "worker" && usesSlots(run)) task.slot = findFreeSlot(active);
    task.landing.landedBefore = countLanded(run);
    leave(run, task, "waiting", task.role === "planner" ? "toPlan" : "ready");
    active.push(task);
  }
}

/** The escalation model takes over a task that one more turn without progress would stall, or that has one attempt left. */
function escalate(run: Run, task: Task): void {
  const { effort } = task;
  if (!run.settings.escalateModel || effort.escalated || effort.attempts === 0) return;
  const isLast = effort.attempts + 1 >= getAttemptLimit(run, task) || countIterationsLeft(run) === 1;
  if (!isLast && effort.stalls < STALL_WARNING) return;
  effort.escalated = true;
  // The new model gets its own turns before a stall pauses the run. The limit on tries is the whole run's.
  if (!run.policy.makesTries) effort.stalls = 0;
}

function startIteration(run: Run, task: Task): void {
  if (!needsIteration(run, task) || task.turn.retry?.until !== undefined || task.setAside) return;
  if (endTries(run, task)) return;
  if (task.effort.attempts >= getAttemptLimit(run, task)) {
    giveUp(task, task.effort.setback?.summary ?? "no attempts left");
    leave(run, task, "work", "noAttemptLeft");
  } else if (countIterationsLeft(run) > 0) {
    escalate(run, task);
    const n = getLastIterationNumber(run) + 1;
    run.iterations.push(iterationSchema.parse({ n, task: task.id, startedAt: run.updatedAt, before: task.files.tree }));
  }
}

/** Starts what can start, and stops the run when nothing can. */
export function schedule(run: Run): void {
  removeSetAside(run);
  blockDependents(run);
  const halted = run.policy.stopOnFailure && run.tasks.some((task) => task.step === "failed");
  // A merger that only checks uses no iteration.
  const isFree = (task: Task): boolean => !isWaiting(task) || isOnlyChecking(run, task);
  if (!halted && (countIterationsLeft(run) > 0 || run.tasks.every(isFree))) startTasks(run);
  addTry(run);
  for (const task of run.tasks.filter(isActive)) startIteration(run, task);
  const active = run.tasks.filter(isActive);
  // Merges are serial: one accepted task at a time goes through merge, check and land.
  const accepted = active.filter(({ verdicts }) => verdicts.accepted);
  if (accepted[0] && accepted.every(({ step }) => step === "queued")) leave(run, accepted[0], "queued", "first");

  if (active.length === 0 && (halted || !run.tasks.some(isWaiting))) end(run);
  else if (countIterationsLeft(run) === 0 && active.every((task) => needsIteration(run, task)))
    stop(run, "max_reached", describeSpentIterations(run));
}
