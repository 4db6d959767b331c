// A number as the goal, in words and as data.
import type { Held } from "../checks/metric/kept.ts";
import { TIME } from "../checks/metric/number.ts";
import {
  findGoal,
  formatValue,
  isGainInDoubt,
  type Measurement,
  type Metric,
  ONLY_MEASURE,
  resolveTarget,
  toNoisePercent,
} from "../core/metric.ts";
import type { Iteration, Run } from "../core/run.ts";
import { shortenCommand } from "../lib/shell-line.ts";
import { listSome, toOneLine } from "../lib/text.ts";
import { type Field, joinWithDots } from "./units.ts";

const LISTED = 12;

export function describeHeld({ paths, tools }: Held): string {
  const settings = tools.length > 0 ? [`the settings of ${tools.join(" and ")}`] : [];
  return [...(paths.length > 0 ? [listSome(paths, LISTED)] : []), ...settings].join("; ");
}

/** Why the try was kept or not. */
export function explainTry({ outcome, kind, summary, heldBack }: Iteration): string {
  const isSaid = kind === ONLY_MEASURE;
  const dropped = heldBack.length > 0 && !isSaid ? `; its edits to ${listSome(heldBack, 2)} were dropped` : "";
  if (outcome === "passed") return `kept${dropped}`;
  if (outcome === "interrupted") return "not kept: cut short";
  return `not kept: ${outcome === "needfix" ? `the reviewer objects: ${summary}` : summary}${dropped}`;
}

export function describeTry(metric: Metric, iteration: Iteration): string {
  const { idea, measured } = iteration;
  return joinWithDots(
    idea && toOneLine(idea, 60),
    measured && formatValue(metric, measured.value),
    explainTry(iteration),
  );
}

/** The goal as it was given, for the line of settings. */
export function describeGoalSetting({ settings }: Run): Field {
  const goal = findGoal(settings);
  if (!goal) return false;
  const which = settings.metric === undefined ? "" : `${settings.metric} of `;
  const target = settings.target === undefined ? "" : `, target ${settings.target}`;
  return `${goal.direction} ${which}\`${shortenCommand(goal.command, 80)}\`${target}`;
}

export function describeHolding({ settings }: Run, held: Held): string {
  const all = [describeHeld(held), ...settings.protect, "the ignore files"].filter(Boolean);
  return `Edits to the measure are dropped: ${all.join("; ")}. --protect adds to that.`;
}

/** For the start notice. */
export function describeStart({ settings }: Run, metric: Metric): string {
  const target = resolveTarget(settings, metric);
  const noise = metric.noise && toNoisePercent(metric.noise).toPrecision(2);
  return joinWithDots(
    `Start: ${formatValue(metric, metric.start)}`,
    target !== undefined && `target: ${formatValue(metric, target)}`,
    noise ? `noise: ${noise}%, so each try is measured several times beside the best` : "it repeats exactly",
  );
}

function describeShare(start: number, value: number): string {
  const percent = (100 * (value - start)) / Math.abs(start);
  return `${percent > 0 ? "+" : ""}${percent.toFixed(1)}%`;
}

function describeChange(metric: Metric): string {
  const { start, best, bestTree, last, noise } = metric;
  if (best === start) return "";
  const show = (value: number): string => (start === 0 ? formatValue(metric, value) : describeShare(start, value));
  const interval = last?.tree === bestTree ? last.interval : undefined;
  if (!interval) return start === 0 ? "" : ` (${show(best)}${noise ? ", not measured against the start" : ""})`;
  const doubt = isGainInDoubt(metric) ? ", so the gain is not certain" : "";
  return ` (${show(best)}, 95% interval ${show(interval[0])} to ${show(interval[1])}${doubt})`;
}

/** Start, best and target, for the report's first line. */
export function describeNumbers({ settings }: Run, metric: Metric): string {
  const target = resolveTarget(settings, metric);
  const name = metric.name === "" ? "" : `metric ${metric.name}: `;
  const numbers = `start ${formatValue(metric, metric.start)}, best ${formatValue(metric, metric.best)}`;
  return `${name}${numbers}${describeChange(metric)}, ${target === undefined ? "no target" : `target ${formatValue(metric, target)}`}`;
}

export interface ShownTry {
  iteration: number;
  idea: string;
  /** Null if it was not measured. `against` is the best before it. */
  value: number | null;
  against: number | null;
  others: Record<string, number>;
  kept: boolean;
  result: string;
  commit: string | null;
}

function listTries({ iterations, tasks }: Run): ShownTry[] {
  const commits = new Map(tasks.map(({ id, commit }) => [id, commit]));
  return iterations
    .filter(({ outcome }) => outcome)
    .map((each) => ({
      iteration: each.n,
      idea: each.idea ?? "",
      value: each.measured?.value ?? null,
      against: each.measured?.against ?? null,
      others: each.measured?.others ?? {},
      kept: each.outcome === "passed",
      result: explainTry(each),
      commit: (each.outcome === "passed" && commits.get(each.task)) || null,
    }));
}

/** As the state file and the report's JSON have it. */
export interface MetricData {
  name: string;
  direction: Metric["direction"];
  unit: "s" | null;
  start: number;
  best: number;
  target: number | null;
  /** Where `best` lies with 95% confidence, once a noisy number has been measured against the start. */
  interval: [low: number, high: number] | null;
  kept: Pick<ShownTry, "iteration" | "idea" | "value" | "against" | "commit">[];
}

export function toMetricData(run: Run): MetricData | null {
  const { metric, settings } = run;
  if (!metric) return null;
  const gains = listTries(run).filter(({ kept }) => kept);
  return {
    name: metric.name || "value",
    direction: metric.direction,
    unit: metric.name === TIME ? "s" : null,
    start: metric.start,
    best: metric.best,
    target: resolveTarget(settings, metric) ?? null,
    interval: (metric.last?.tree === metric.bestTree && metric.last.interval) || null,
    kept: gains.map(({ iteration, idea, value, against, commit }) => ({ iteration, idea, value, against, commit })),
  };
}

export interface MetricReport extends MetricData {
  tries: ShownTry[];
}

export function toMetricReport(run: Run): MetricReport | null {
  const data = toMetricData(run);
  return data && { ...data, tries: listTries(run) };
}

/** A gain's numbers, as in "292 → 171". */
export function describeGain(metric: Metric, { against, value }: Omit<Measurement, "others">): string {
  return `${formatValue(metric, against)} → ${formatValue(metric, value)}`;
}
