// The actions that run the measuring command: at the start, for each try, and once more at the end.
import {
  type Gauge,
  type GaugeReading,
  listOthers,
  NoNumber,
  openGauge,
  takeNumber,
} from "../../checks/metric/gauge.ts";
import { findHeld, putBackHeld } from "../../checks/metric/held.ts";
import { BARE, pickNumber, TIME } from "../../checks/metric/number.ts";
import {
  AT_START,
  calibrate,
  compareNoisy,
  estimateChange,
  type NoisyComparison,
} from "../../checks/metric/statistics.ts";
import { findHiding } from "../../checks/metric/suspects.ts";
import { holdsToTests } from "../../core/checks.ts";
import { findGoal, formatValue, type Goal, isBetter, type Metric } from "../../core/metric.ts";
import type { MeasureResult } from "../../core/steps/measure.ts";
import type { Remeasured } from "../../core/steps/remeasure.ts";
import { NeedsPerson } from "../../lib/errors.ts";
import { declaresDependencies } from "../../lib/manifests.ts";
import { shortenCommand } from "../../lib/shell-line.ts";
import { listSome, takeTail, toOneLine } from "../../lib/text.ts";
import { indexFiles } from "../../proof/settings/project.ts";
import type { ActionContext } from "../context.ts";
import { openChecker } from "../run-checks.ts";

/** A command that takes longer is measured less often, at the start and at the end. */
const QUICK_SECONDS = 10;
const LAST_PAIRS = { quick: 10, slow: 5 };
const EXAMPLE =
  'It must print a line such as "METRIC errors=12", or end with a line that is only a number, as `ruff check -q --output-format concise | wc -l` does. To time it, add --metric time';

const openGaugeFor = (context: ActionContext, { command }: Goal): Promise<Gauge> =>
  openGauge({ ports: openChecker(context).ports, shell: context.shell, command });

function chooseName(given: string | undefined, reading: GaugeReading): string {
  const names = [...reading.printed.named.keys()];
  if (given === undefined && names.length > 1)
    throw new NoNumber(`prints several numbers (${listSome(names, 8)}). Choose one with --metric`, reading);
  return given ?? names[0] ?? BARE;
}

const printsNoNumber = ({ printed, hasTimedOut }: GaugeReading): boolean =>
  !hasTimedOut && printed.named.size === 0 && typeof pickNumber(printed, BARE) !== "number";

function describeRefusal(
  { run, mask }: ActionContext,
  { command }: Goal,
  first: GaugeReading,
  error: NoNumber,
): string {
  const said = toOneLine(takeTail(mask(error.output), 300), 300);
  const isOfForm = run.settings.metric === undefined && printsNoNumber(first);
  const remedy = isOfForm ? EXAMPLE : "Ralph runs it in a clean copy of the project, where it must work too";
  const problem = `\`${shortenCommand(command, 80)}\` ${mask(error.message)}`;
  return `${problem}. ${remedy}${said && `. Its output ends: ${said}`}`;
}

/** The first measurement. A text says why the run cannot start. */
export async function measureStart(context: ActionContext, goal: Goal, tree: string): Promise<Metric | string> {
  const { run, workspace } = context;
  const gauge = await openGaugeFor(context, goal);
  const first = await gauge(tree);
  try {
    const name = chooseName(run.settings.metric, first);
    const atStart = { exits: first.exits, worstExit: first.worstExit, showsCrash: first.showsCrash };
    const counts = first.seconds < QUICK_SECONDS ? AT_START.quick : AT_START.slow;
    const sample = async (): Promise<number> => takeNumber(await gauge(tree), { ...goal, name, atStart });
    const { value, noise } = await calibrate(takeNumber(first, { ...goal, name }), counts, sample);
    const project = indexFiles(await workspace.paths(tree), (path) => workspace.read(tree, path));
    const held = await findHeld(goal.command, name === TIME, project);
    const numbers = { start: value, startTree: tree, best: value, bestTree: tree };
    return { name, direction: goal.direction, ...numbers, noise, atStart, held };
  } catch (error) {
    if (!(error instanceof NoNumber)) throw error;
    return describeRefusal(context, goal, first, error);
  }
}

interface Meter {
  metric: Metric;
  /** Measures the snapshot once, with the measure itself as it was at the start. Throws `NoNumber`. */
  read(tree: string): Promise<number>;
  findLatest(tree: string): GaugeReading | undefined;
}

async function openMeter(context: ActionContext): Promise<Meter> {
  const { run, workspace } = context;
  const goal = findGoal(run.settings);
  const { metric } = run;
  if (!goal || !metric) throw new Error("the run has no number as its goal");
  const gauge = await openGaugeFor(context, goal);
  const asHeld = new Map<string, string>();
  const latest = new Map<string, GaugeReading>();
  return {
    metric,
    findLatest: (tree) => latest.get(tree),
    async read(tree) {
      const measured = asHeld.get(tree) ?? (await putBackHeld(workspace, metric.held, tree, metric.startTree));
      asHeld.set(tree, measured);
      const reading = await gauge(measured);
      latest.set(tree, reading);
      return takeNumber(reading, { ...goal, ...metric });
    },
  };
}

/** A tool that is gone counts zero, and another version counts otherwise. Measuring the best again shows either. */
async function mayHaveChangedTool({ run, task, copy, workspace }: ActionContext, metric: Metric, value: number) {
  if (value === 0) return true;
  const changes = await workspace.changes(task.files.base, task.files.tree);
  if (metric.held.tools.length > 0 && changes.some(({ path }) => declaresDependencies(path))) return true;
  // With checks, the proof has refused such a try already.
  return !holdsToTests(run) && (await copy.editedDependencies(run.startedAt)).findings.length > 0;
}

function reportChangedTool(metric: Metric, earlier: number, now: number): NeedsPerson {
  const numbers = `gave ${formatValue(metric, earlier)} and now give ${formatValue(metric, now)}`;
  const remedy = "Put it back as it was, with its settings outside the project, or start a new run";
  return new NeedsPerson(`the same files ${numbers}, so the measuring tool has changed. ${remedy}`);
}

async function findBest(context: ActionContext, { metric, read }: Meter, value: number): Promise<number> {
  const { base } = context.task.files;
  if (base !== metric.bestTree) return read(base);
  if (!isBetter(metric.direction, value, metric.best) || !(await mayHaveChangedTool(context, metric, value)))
    return metric.best;
  const again = await read(base);
  if (again === metric.best) return again;
  throw reportChangedTool(metric, metric.best, again);
}

async function compareExact(context: ActionContext, meter: Meter): Promise<Omit<NoisyComparison, "noise">> {
  const after = await meter.read(context.task.files.tree);
  const before = await findBest(context, meter, after);
  return { isGain: isBetter(meter.metric.direction, after, before), before, after };
}

async function compare(context: ActionContext, meter: Meter): Promise<MeasureResult> {
  const { base, tree } = context.task.files;
  const { metric, read } = meter;
  const result = metric.noise
    ? await compareNoisy(metric.direction, metric.noise, (side) => read(side === "old" ? base : tree))
    : { ...(await compareExact(context, meter)), noise: undefined };
  const reading = meter.findLatest(tree);
  const others = reading ? listOthers(reading, metric.name) : {};
  const gain = { ...metric, snapshots: context.workspace, base, tree, value: result.after, read };
  const summary = result.isGain && (await findHiding(gain));
  if (summary) return { kind: "unmeasured", setback: { outcome: "refused", summary, text: "" } };
  return { kind: "measured", ...result, others };
}

export async function measure(context: ActionContext): Promise<MeasureResult> {
  const { mask } = context;
  try {
    return await compare(context, await openMeter(context));
  } catch (error) {
    if (!(error instanceof NoNumber)) throw error;
    const summary = `no number: the command ${mask(error.message)}`;
    return { kind: "unmeasured", setback: { outcome: "no_gain", summary, text: mask(error.output) } };
  }
}

async function compareWithStart(context: ActionContext, { metric, read, findLatest }: Meter): Promise<Remeasured> {
  const { task, workspace } = context;
  const end = task.files.base;
  const before = await read(metric.startTree);
  if (!metric.noise) {
    const after = await read(end);
    const repeats = before === metric.start && (after === metric.best || end !== metric.bestTree);
    if (repeats) return { kind: "remeasured", before, after };
    if (!(await calibrate(before, AT_START.quick, () => read(metric.startTree))).noise) {
      // If the start itself has become better, the gains may be the tool's. But a gain may have changed a dependency.
      const changes = await workspace.changes(metric.startTree, end);
      const isExplained = changes.some(({ path }) => declaresDependencies(path));
      if (isBetter(metric.direction, before, metric.start) && !isExplained)
        throw reportChangedTool(metric, metric.start, before);
      return { kind: "remeasured", before, after };
    }
  }
  const isQuick = (findLatest(metric.startTree)?.seconds ?? 0) < QUICK_SECONDS;
  const count = isQuick ? LAST_PAIRS.quick : LAST_PAIRS.slow;
  const estimate = await estimateChange(metric.direction, count, (side) =>
    read(side === "old" ? metric.startTree : end),
  );
  return { kind: "remeasured", ...estimate };
}

export async function remeasure(context: ActionContext): Promise<Remeasured> {
  const { emit, mask } = context;
  const meter = await openMeter(context);
  try {
    return await compareWithStart(context, meter);
  } catch (error) {
    if (!(error instanceof NoNumber)) throw error;
    // The start may need a dependency that a gain has removed.
    const text = `The start could not be measured against the end, as the command ${mask(error.message)}. The numbers are those of the tries.`;
    emit({ type: "warning", text });
    return { kind: "remeasured", before: meter.metric.start, after: meter.metric.best };
  }
}
