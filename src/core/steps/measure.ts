import type { Noise } from "../../checks/metric/kept.ts";
import { formatValue, isBetter, type Measurement, type Metric } from "../metric.ts";
import { findOpenIteration } from "../run.ts";
import type { Step } from "../step.ts";
import type { Setback } from "../task.ts";

export type MeasureResult =
  /** `before` and `after` were measured side by side. */
  | {
      kind: "measured";
      isGain: boolean;
      before: number;
      after: number;
      others: Measurement["others"];
      noise: Noise | undefined;
    }
  /** The try has no number, or one that does not count. */
  | { kind: "unmeasured"; setback: Setback };

/** A machine that has become slower must not make a gain look like a loss, so only the ratio is carried over. */
function scaleToBest({ best, noise }: Metric, before: number, after: number): number {
  return noise && best > 0 && before > 0 ? (best * after) / before : after;
}

function describeLoss(metric: Metric, { value, against }: Measurement): string {
  if (value === against) return "no change in the number";
  const than = formatValue(metric, against);
  return isBetter(metric.direction, value, against) ? `not better than ${than} beyond noise` : `worse than ${than}`;
}

/** The gate of a run with a number as its goal: the try must be better than the best, beyond noise. */
export const measure: Step<"measure", MeasureResult> = {
  doing: "measuring",
  isSkipped: (run) => !run.metric,
  onResult(run, task, result) {
    const { metric } = run;
    if (result.kind === "unmeasured") return { way: "notBetter", setback: result.setback };
    if (!metric) return "skipped";
    const { isGain, before, after, others, noise } = result;
    metric.noise = noise;
    // The user may have edited the files since the best was measured.
    if (!noise) metric.best = before;
    metric.bestTree = task.files.base;
    const measured = { value: scaleToBest(metric, before, after), against: metric.best, others };
    const iteration = findOpenIteration(run, task);
    if (iteration) iteration.measured = measured;
    if (isGain) return "better";
    return { way: "notBetter", setback: { outcome: "no_gain", summary: describeLoss(metric, measured), text: "" } };
  },
};
