import { enableArrayMethods, produce, setAutoFreeze } from "immer";
import { advance, cutTurns } from "./advance.ts";
import { getActionId, getTaskId } from "./decide.ts";
import type { Event, Result } from "./events.ts";
import { describeSpentBudget } from "./limits.ts";
import { DEFAULT_MODEL, ensureModelRecord, labelModel } from "./models.ts";
import { resume } from "./resume.ts";
import { onRewound } from "./rewind.ts";
import { addOnce, findOpenIteration, noteMove, pause, type Run, setStatus, stop } from "./run.ts";
import { schedule } from "./schedule.ts";
import type { Task } from "./task.ts";
import { cutTry } from "./tries.ts";
import { addUsage, type Usage } from "./turn.ts";
import { countTurn } from "./turn-result.ts";
import { findBlindBudget, type Measure } from "./uncounted.ts";

const MOST_APPROVALS = 500;

// With this, immer drafts only the tasks that a search finds, so a long backlog does not slow each event.
// A callback of `filter`, `find`, `some` or `every` therefore must not change what it is given.
enableArrayMethods();
// A frozen list is several times slower to walk. The tests of the core turn this on again.
setAutoFreeze(false);

/** After a stop only what has already happened to the files is taken note of. */
function countsAfterStop(run: Run, result: Result): boolean {
  if (result.kind === "landed") return run.policy.ownsCheckout;
  return ["checkpointed", "hook_rewrote", "discarded"].includes(result.kind);
}

function spend(run: Run, task: Task | undefined, usage: Usage, model: string): void {
  run.usage = addUsage(run.usage, usage);
  const record = ensureModelRecord(run, model);
  record.cost += usage.cost;
  record.tokens += usage.tokens;
  const iteration = task && findOpenIteration(run, task);
  if (iteration) iteration.usage = addUsage(iteration.usage, usage);
}

/** Pauses the run, unless it has no budget on spending or one of them still binds. */
function noteUncounted(run: Run, model: string, measures: Measure[]): void {
  const blind = findBlindBudget(run.settings, measures);
  if (!blind) return;
  const who = labelModel(model);
  if (!blind.remedy) addOnce(run.warnings, `${blind.options} has no effect on ${who}, which ${blind.cause}.`);
  else if (run.status === "running") {
    run.uncounted = measures;
    pause(run, "uncounted", `${who} ${blind.cause}, so ${blind.options} cannot stop it. ${blind.remedy}`);
  }
}

function cancel(run: Run, detail: string | undefined, resumable: boolean): void {
  if (run.final) return;
  setStatus(run, "cancelled", detail);
  run.final = !resumable;
}

function onResult(run: Run, task: Task, result: Result): void {
  task.serial++;
  task.turn.hostWaitsUntil = undefined;
  if (result.kind === "turn") countTurn(run, result);
  advance(run, task, result);
  // A pause for uncounted spending comes after the reply is taken, so that the reply need not be paid for again.
  if (result.kind === "turn") noteUncounted(run, result.trace.model ?? DEFAULT_MODEL, result.uncounted ?? []);
}

function handle(run: Run, event: Event, task: Task | undefined): void {
  switch (event.type) {
    case "result":
      if (task) onResult(run, task, event.result);
      break;
    case "usage":
      spend(run, task, event.usage, event.model ?? DEFAULT_MODEL);
      break;
    case "unpriced":
      run.unpricedTokens += event.tokens;
      break;
    case "uncounted":
      noteUncounted(run, event.model, event.measures);
      break;
    case "session":
      if (!task) break;
      task.turn.session = event.session;
      task.turn.model = event.model;
      break;
    case "host_waits":
      if (task) task.turn.hostWaitsUntil = event.until;
      break;
    case "approval":
      addOnce(run.approvals, event.text, MOST_APPROVALS);
      break;
    case "hint":
      run.hints.push(event.text);
      break;
    case "warning":
      addOnce(run.warnings, event.text);
      break;
    case "refusal":
      addOnce(run.refusals, event.text);
      break;
    case "lower_max":
      run.settings.max = Math.min(event.max, run.settings.max ?? event.max);
      break;
    case "pause":
      pause(run, event.reason, event.detail);
      break;
    case "cancel":
      cancel(run, event.detail, event.resumable ?? false);
      break;
    case "error":
      stop(run, "failed", event.detail);
      break;
    case "undo":
      for (const iteration of run.iterations.filter(({ n }) => n === event.n)) iteration.undone = event.undone;
      noteMove(run, { kind: "undo", before: event.from, after: event.tree });
      run.undoneTree = event.tree;
      break;
    case "rewind":
      onRewound(run, event);
      break;
    case "resume":
      resume(run, event);
      break;
    case "tick":
    case "woke":
      break;
  }
}

/** A run of tries goes on to its last measurement, which costs nothing. `endTries` then stops it. */
function onSpentBudget(run: Run, detail: string): void {
  if (run.policy.makesTries) cutTry(run);
  else if (run.tasks.some(({ step }) => step !== "done")) stop(run, "budget_reached", detail);
}

/** Stops a run whose budget is used up, or starts what can start. */
function goOn(run: Run, event: Event): void {
  const budget = describeSpentBudget(run);
  if (budget) onSpentBudget(run, budget);
  const mayStartMore = budget !== undefined || event.type !== "usage";
  if (run.status === "running" && mayStartMore) schedule(run);
}

/** Where the event's task is in the list. -1 if the event has none, or is the result of an action that is over. */
function findTaskIndex({ tasks }: Run, event: Event): number {
  if (event.type !== "result") return "task" in event ? tasks.findIndex(({ id }) => id === event.task) : -1;
  const id = getTaskId(event.action);
  return tasks.findIndex((task) => task.id === id && getActionId(task) === event.action);
}

/** After a crash that nobody saw, the project's files may hold a person's edits besides those of the turn. */
function distrustCheckpoints(run: Run): void {
  for (const task of run.tasks) task.stale ||= task.step === "checkpoint" && task.slot === undefined;
}

/** What is known after the event, which happened at `now`. A result that nobody waits for changes nothing. */
export function apply(run: Run, event: Event, now: number): Run {
  const index = findTaskIndex(run, event);
  const running = run.status === "running";
  if (event.type === "result" && (index < 0 || !(running || countsAfterStop(run, event.result)))) return run;

  return produce(run, (draft) => {
    // A crash or a sleep is noticed later, and the time since then was not spent.
    const wasAway = event.type === "woke" || (event.type === "pause" && event.reason === "crashed");
    if (running && !wasAway) draft.elapsedMs += Math.max(0, now - run.updatedAt);
    draft.updatedAt = now;
    handle(draft, event, draft.tasks[index]);
    if (draft.status === "running") goOn(draft, event);
    if (running && draft.status !== "running") cutTurns(draft);
    if (event.type === "pause" && event.late) distrustCheckpoints(draft);
  });
}
