// What each action does outside. A function that grows beyond a few lines gets a file of its own in steps/.
import type { ActionKind, Obstacle, Results } from "../core/events.ts";
import type { ActionContext } from "./context.ts";
import { baseline } from "./steps/baseline.ts";
import { check, interim } from "./steps/check.ts";
import { checkpoint } from "./steps/checkpoint.ts";
import { discard } from "./steps/discard.ts";
import { inspect } from "./steps/inspect.ts";
import { land } from "./steps/land.ts";
import { merge } from "./steps/merge.ts";
import { plan } from "./steps/plan.ts";
import { prepare } from "./steps/prepare.ts";
import { probe, reproduce } from "./steps/probe.ts";
import { prove } from "./steps/prove.ts";
import { recheck } from "./steps/recheck.ts";
import { review } from "./steps/review.ts";
import { work } from "./steps/work.ts";

const WAIT_STEP_MS = 60_000;

export const ACTIONS: { [Kind in ActionKind]: (context: ActionContext) => Promise<Results[Kind] | Obstacle> } = {
  plan,
  prepare,
  baseline,
  work,
  checkpoint,
  inspect,
  check,
  prove,
  reproduce,
  review,
  probe,
  merge,
  land,
  interim,
  discard,
  recheck,
  // Most runs have no number as their goal.
  measure: async (context) => (await import("./steps/measure.ts")).measure(context),
  remeasure: async (context) => (await import("./steps/measure.ts")).remeasure(context),

  async wait({ task, clock, signal }) {
    const countMsLeft = (): number => (task.turn.retry?.until ?? 0) - clock.now();
    // A timer stands still while the machine sleeps, and the provider's clock does not.
    while (countMsLeft() > WAIT_STEP_MS && !signal.aborted) await clock.sleep(WAIT_STEP_MS, signal);
    await clock.sleep(countMsLeft(), signal);
    return { kind: "waited" };
  },
};
