import type { Noise } from "../../checks/metric/kept.ts";
import type { Step } from "../step.ts";

export interface Remeasured {
  kind: "remeasured";
  before: number;
  after: number;
  /** Both are absent if the number repeats exactly. */
  interval?: [low: number, high: number];
  noise?: Noise;
}

/** Before a run with gains ends, measures its start against its end. That alone is the gain that is reported. */
export const remeasure: Step<"remeasure", Remeasured> = {
  doing: "measuring",
  onResult({ metric }, { files }, { before, after, interval, noise }) {
    if (!metric) return "taken";
    metric.start = before;
    metric.best = after;
    metric.bestTree = files.base;
    metric.noise ??= noise;
    metric.last = { tree: files.base, interval };
    return "taken";
  },
};
