// The tries of a run with a number as its goal. Each gain is a task that lands. The task at work comes first in the
// list, and takes one try after another until one is kept. It works in a slot, so only a gain reaches the project.
import { decideVerdict } from "../checks/verdict.ts";
import { pluralize } from "../lib/text.ts";
import { cutTurns, leave } from "./advance.ts";
import { isEnough, listCommands, listStartChecks } from "./checks.ts";
import { describeSpentBudget, describeSpentIterations } from "./limits.ts";
import { isAtTarget, isGainInDoubt, type Metric } from "./metric.ts";
import {
  countIterationsLeft,
  countLanded,
  findLastLanded,
  findOpenIteration,
  getLastIterationNumber,
  type Run,
  type Status,
  stop,
} from "./run.ts";
import { type Brief, forgetTry, isActive, isPastInspection, newTask, rebrief, type Task } from "./task.ts";

/** So many tries in a row with no gain end the run. */
const FRUITLESS_LIMIT = 5;

/** Once a gain has landed, the same request is taken up again, in the same session. */
export function addTry(run: Run): void {
  const [last] = run.tasks;
  if (!run.metric || run.metric.ending || run.tasks.some(({ step }) => step !== "done")) return;
  const { session, model } = last?.turn ?? {};
  const next = newTask({
    id: `try-${getLastIterationNumber(run) + 1}`,
    title: last?.title ?? "",
    text: run.request,
    checks: run.settings.verify,
    slot: last?.slot,
    turn: { session, model },
    landing: { landedBefore: countLanded(run) },
  });
  leave(run, next, "waiting", "ready");
  run.tasks.unshift(next);
}

/** The gains stay as they landed. Only the task at work follows a change to the request. */
export function resumeTries(run: Run, brief: Brief | undefined): void {
  if (run.metric) run.metric.ending = undefined;
  addTry(run);
  if (brief) run.tasks = run.tasks.map((each) => (isActive(each) ? rebrief(each, { ...brief, id: each.id }) : each));
  const task = run.tasks.find(isActive);
  if (!task) return;

  const isBetweenTries = (task.step === "work" || task.step === "remeasure") && !findOpenIteration(run, task);
  if (!isBetweenTries) return;
  // The user may have changed the project during the stop.
  forgetTry(task);
  leave(run, task, "resume", "toNextTry");
}

interface Limit {
  status: Exclude<Status, "running">;
  detail: string;
}

function findLimit(run: Run, { effort }: Task): Limit | undefined {
  const budget = describeSpentBudget(run);
  if (budget) return { status: "budget_reached", detail: budget };
  if (countIterationsLeft(run) === 0) return { status: "max_reached", detail: describeSpentIterations(run) };
  const detail = `${pluralize(effort.stalls, "try", "tries")} in a row brought no gain`;
  return effort.stalls >= FRUITLESS_LIMIT ? { status: "paused", detail } : undefined;
}

/** The task that would have made the next try leaves, so that the run ends as any does whose tasks have all landed. */
function finish(run: Run, task: Task, metric: Metric, ending: string): void {
  const last = findLastLanded(run);
  // Somebody else has changed the files since the last gain, so its checks are run again.
  if (last && last.files.tree !== task.files.base) last.stale = true;
  metric.ending = ending;
  run.tasks = run.tasks.filter(({ id }) => id !== task.id);
}

function isStartProven(run: Run, { files }: Task): boolean {
  return isEnough(run, decideVerdict(listCommands(listStartChecks(run)), run.baseline ?? [], files.base));
}

function endAtTarget(run: Run, task: Task, metric: Metric): void {
  if (countLanded(run) > 0 || isStartProven(run, task)) finish(run, task, metric, "the target is reached");
  else stop(run, "failed", "the target is met with no try, but the checks have not passed on these files");
}

/** Without a target, any sure gain is a good end. */
function endAtLimit(run: Run, task: Task, metric: Metric, { status, detail }: Limit): void {
  const hasGained = countLanded(run) > 0 && !isGainInDoubt(metric);
  if (run.settings.target === undefined && hasGained) finish(run, task, metric, detail);
  else stop(run, status, detail, status === "paused" ? "stalled" : undefined);
}

/** For a task that is about to begin an iteration. True if it does not, as its tries have reached the target or a limit. */
export function endTries(run: Run, task: Task): boolean {
  const { metric, settings } = run;
  if (!metric) return false;
  const limit = findLimit(run, task);
  const hasReachedTarget = isAtTarget(settings, metric);
  if (!limit && !hasReachedTarget) return false;
  const needsLastMeasurement = countLanded(run) > 0 && metric.last?.tree !== task.files.base;
  if (needsLastMeasurement) leave(run, task, "work", "toRemeasure");
  else if (hasReachedTarget) endAtTarget(run, task, metric);
  else if (limit) endAtLimit(run, task, metric, limit);
  return true;
}

/** Gives up the try that is under way, unless it is landing. */
export function cutTry(run: Run): void {
  cutTurns(run);
  const task = run.tasks.find(isActive);
  if (!task) return;
  task.turn.retry = undefined;
  const isBeingJudged = task.step === "inspect" || isPastInspection(task);
  if (!isBeingJudged || task.verdicts.accepted) return;
  task.serial++;
  leave(run, task, "resume", { way: "cutShort", setback: { outcome: "interrupted", summary: "", text: "" } });
}
