import { sep } from "node:path";
import { isStep } from "../core/advance.ts";
import { formatValue } from "../core/metric.ts";
import { STEPS } from "../core/pipeline.ts";
import { countIterations, countLanded, isPlanning, type Run } from "../core/run.ts";
import { isActive, type Task } from "../core/task.ts";
import { listSome, toOneLine } from "../lib/text.ts";
import { type Field, formatClockTime, formatDuration, joinWithDots, keepPresent, listSpending } from "./units.ts";

/** Where a person is, which decides how commands are spelled to them. */
export type Place = "shell" | "opencode";

export function spell(place: Place, command: "resume" | "hint" | "cancel" | "status"): string {
  if (place === "shell") return `ralph-loop ${command}`;
  return command === "cancel" ? "/cancel-ralph" : `/ralph-${command}`;
}

/** The run's story file, from the project's folder if it is in there. */
export function spellStoryFile({ file, directory }: Run): string {
  return file.startsWith(directory + sep) ? file.slice(directory.length + 1) : file;
}

function describeStep(task: Task): string {
  const until = task.turn.retry?.until ?? task.turn.hostWaitsUntil;
  if (until !== undefined) return `waiting for the provider until ${formatClockTime(until)}`;
  const words = STEPS[isStep(task.step) ? task.step : "land"].doing;
  return typeof words === "string" ? words : words(task);
}

export function describeStatus({ status, reason }: Run): string {
  return reason ? `${status} (${reason})` : status;
}

export function describeTasksDone(run: Run): string {
  return `${countLanded(run)}/${run.tasks.length} done`;
}

function describeCheckState(run: Run, task: Task): Field {
  const atStart = (run.baseline ?? []).filter(({ standing }) => standing !== "left-out");
  const checks = task.verdicts.lastChecks.length > 0 ? task.verdicts.lastChecks : atStart;
  const fails = checks.some(({ standing }) => standing !== "passed");
  return checks.length > 0 && (fails ? "check failing" : "check passing");
}

function countProgress(run: Run): Field {
  if (!run.policy.namesTasks) return `#${countIterations(run)}/${run.settings.max}`;
  return !isPlanning(run) && describeTasksDone(run);
}

function describeState(run: Run): Field {
  if (run.status !== "running") return describeStatus(run);
  const active = run.tasks.filter(isActive).map((task) => {
    const isNamed = run.policy.namesTasks && task.role !== "planner";
    return isNamed ? `${toOneLine(task.id, 24)} ${describeStep(task)}` : describeStep(task);
  });
  return listSome(active, 2) || (run.tasks.some(({ landing }) => landing.unproven) && "checking");
}

/** Where the run stands, in a few words. */
export const describePosition = (run: Run): string => joinWithDots(countProgress(run), describeState(run));

export const describeProgress = (run: Run, now: number): string => joinWithDots(...listProgressFields(run, now));

export function listProgressFields(run: Run, now: number): string[] {
  const [task] = run.tasks;
  const elapsedMs = run.elapsedMs + (run.status === "running" ? Math.max(0, now - run.updatedAt) : 0);
  return keepPresent([
    countProgress(run),
    describeState(run),
    run.metric
      ? `best ${formatValue(run.metric, run.metric.best)}`
      : task && !run.policy.namesTasks && describeCheckState(run, task),
    ...listSpending(run),
    formatDuration(elapsedMs),
  ]);
}
