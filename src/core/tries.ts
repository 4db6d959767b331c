// The tries of a run with a number as its goal. Each gain is a task that lands. The task at work comes first in the
// list, and takes one try after another until one is kept.
import { decideVerdict } from "../checks/verdict.ts";
import { plural } from "../lib/text.ts";
import { cutTurns, leave } from "./advance.ts";
import { isEnough, listCommands, listStartChecks } from "./checks.ts";
import { describeSpentBudget, describeSpentIterations } from "./limits.ts";
import { isAtTarget, isGainInDoubt, type Metric } from "./metric.ts";
import { iterationsLeft, landedCount, lastIterationNumber, lastLanded, type Run, type Status, stop } from "./run.ts";
import { isActive, isPastInspection, newTask, type Task } from "./task.ts";

/** So many tries in a row with no gain end the run. */
export const FRUITLESS_LIMIT = 5;

/** Once a gain has landed, the same request is taken up again, in the same session. */
export function addTry(run: Run): void {
  const [last] = run.tasks;
  if (!run.metric || run.metric.ending || run.tasks.some(({ step }) => step !== "done")) return;
  const { session, model } = last?.turn ?? {};
  const next = newTask({
    id: `try-${lastIterationNumber(run) + 1}`,
    title: last?.title ?? "",
    text: run.request,
    checks: run.settings.verify,
    turn: { session, model },
    landing: { landedBefore: landedCount(run) },
  });
  leave(run, next, "waiting", "ready");
  run.tasks.unshift(next);
}

export function countFruitless({ iterations, metric }: Run): number {
  const lastGain = iterations.findLast(({ outcome }) => outcome === "passed")?.n ?? 0;
  const since = Math.max(lastGain, metric?.resumedAfter ?? 0);
  return iterations.filter(({ n, outcome }) => n > since && outcome && outcome !== "interrupted").length;
}

interface Limit {
  status: Exclude<Status, "running">;
  detail: string;
}

function findLimit(run: Run): Limit | undefined {
  const budget = describeSpentBudget(run);
  if (budget) return { status: "budget_reached", detail: budget };
  if (iterationsLeft(run) === 0) return { status: "max_reached", detail: describeSpentIterations(run) };
  const fruitless = countFruitless(run);
  const detail = `${plural(fruitless, "try", "tries")} in a row brought no gain`;
  return fruitless >= FRUITLESS_LIMIT ? { status: "paused", detail } : undefined;
}

/** The task that would have made the next try leaves, so that the run ends as any does whose tasks have all landed. */
function finish(run: Run, task: Task, metric: Metric, ending: string): void {
  const last = lastLanded(run);
  // Somebody else has changed the files since the last gain, so its checks are run again.
  if (last && last.files.tree !== task.files.base) last.stale = true;
  metric.ending = ending;
  run.tasks = run.tasks.filter(({ id }) => id !== task.id);
}

function isStartProven(run: Run, { files }: Task): boolean {
  return isEnough(run, decideVerdict(listCommands(listStartChecks(run)), run.baseline ?? [], files.base));
}

/** For a task that is about to begin a try. True if it does not, as the target or a limit is reached. */
export function endTries(run: Run, task: Task): boolean {
  const { metric, settings } = run;
  const limit = findLimit(run);
  if (!metric || !(limit || isAtTarget(settings, metric))) return false;
  const hasGains = landedCount(run) > 0;
  if (task.files.tree !== task.files.base) leave(run, task, "work", "toRevert");
  else if (hasGains && metric.last?.tree !== task.files.base) leave(run, task, "work", "toRemeasure");
  else if (isAtTarget(settings, metric) && !hasGains && !isStartProven(run, task))
    stop(run, "failed", "the target is met with no try, but the checks have not passed on these files");
  else if (isAtTarget(settings, metric)) finish(run, task, metric, "the target is reached");
  else if (limit && settings.target === undefined && hasGains && !isGainInDoubt(metric))
    finish(run, task, metric, limit.detail);
  else if (limit) stop(run, limit.status, limit.detail, limit.status === "paused" ? "stalled" : undefined);
  return true;
}

/** Gives up the try that is under way, unless it is landing, so that the best is what is left in the files. */
export function cutTry(run: Run): void {
  cutTurns(run);
  const task = run.tasks.find(isActive);
  if (!task) return;
  task.turn.retry = undefined;
  // A cancelled run prepares no task again, and would leave the try in the files.
  if (run.status === "cancelled" && !task.verdicts.accepted) task.stale = false;
  if (task.verdicts.accepted || !(task.step === "inspect" || isPastInspection(task))) return;
  task.serial++;
  leave(run, task, "resume", { way: "cutShort", setback: { outcome: "interrupted", summary: "", text: "" } });
}
