// A number as the goal: what a run keeps of it, and what can be asked of that.
import * as z from "zod";
import { conductSchema, type Direction, heldSchema, type Noise, noiseSchema } from "../checks/metric/kept.ts";
import { TIME } from "../checks/metric/number.ts";
import type { Settings } from "./settings.ts";

export const metricSchema = z.object({
  /** The name in its METRIC line, `time`, or empty for a bare number. */
  name: z.string(),
  direction: z.enum(["minimize", "maximize"]),
  /** Each number, and the snapshot that it is about. */
  start: z.number(),
  startTree: z.string(),
  best: z.number(),
  bestTree: z.string(),
  /** Absent if the number repeats exactly. */
  noise: noiseSchema.optional(),
  atStart: conductSchema,
  held: heldSchema,
  /** The snapshot that was last measured against the start, and for a noisy number where its value lies. */
  last: z.object({ tree: z.string(), interval: z.tuple([z.number(), z.number()]).optional() }).optional(),
  /** Why no more tries are made, once the run is on its way to a good end. */
  ending: z.string().optional(),
});
export type Metric = z.infer<typeof metricSchema>;

/** What came of measuring one try. For a noisy number, both are on the scale of the start, so that drift is left out. */
export const measurementSchema = z.object({
  value: z.number(),
  /** The best before it. */
  against: z.number(),
  /** The other METRIC lines. */
  others: z.record(z.string(), z.number()).default({}),
});
export type Measurement = z.infer<typeof measurementSchema>;

/** The `kind` of the setback of a try that has changed the measure, and nothing else. */
export const ONLY_MEASURE = "only_measure";

export interface Goal {
  direction: Direction;
  command: string;
}

export function findGoal({ minimize, maximize }: Pick<Settings, "minimize" | "maximize">): Goal | undefined {
  if (minimize !== undefined) return { direction: "minimize", command: minimize };
  return maximize === undefined ? undefined : { direction: "maximize", command: maximize };
}

export const isBetter = (direction: Direction, value: number, than: number): boolean =>
  direction === "minimize" ? value < than : value > than;

/** `--target` as a value. A percentage is a change from the start, in the direction of the goal. */
export function resolveTarget({ target }: Settings, { start, direction }: Metric): number | undefined {
  if (typeof target !== "string") return target;
  const change = Math.abs((Number.parseFloat(target) / 100) * start);
  // Rounding must not put 0.7 of 10 out of the reach of 7.
  return Number((direction === "minimize" ? start - change : start + change).toPrecision(12));
}

export function isAtTarget(settings: Settings, metric: Metric): boolean {
  const target = resolveTarget(settings, metric);
  return target !== undefined && !isBetter(metric.direction, target, metric.best);
}

/** Whether the last measurement cannot tell the end from the start. */
export function isGainInDoubt({ direction, start, best, last }: Metric): boolean {
  return !(last?.interval ?? [best]).every((value) => isBetter(direction, value, start));
}

/** The standard deviation of one measurement, in percent. The noise is that of a difference between two. */
export const toNoisePercent = ({ variance }: Noise): number => 100 * Math.sqrt(variance / 2);

export function formatValue({ name, noise }: Pick<Metric, "name" | "noise">, value: number): string {
  const digits = noise ? 4 : 12;
  const rounded = Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return name === TIME ? `${rounded} s` : String(rounded);
}
