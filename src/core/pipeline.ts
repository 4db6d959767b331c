// The whole life of a task. docs/dev/architecture.md says how to add a step.
import { baseline } from "./steps/baseline.ts";
import { check } from "./steps/check.ts";
import { checkpoint } from "./steps/checkpoint.ts";
import { discard } from "./steps/discard.ts";
import { inspect } from "./steps/inspect.ts";
import { interim } from "./steps/interim.ts";
import { land } from "./steps/land.ts";
import { measure } from "./steps/measure.ts";
import { merge } from "./steps/merge.ts";
import { plan } from "./steps/plan.ts";
import { prepare } from "./steps/prepare.ts";
import { probe } from "./steps/probe.ts";
import { prove } from "./steps/prove.ts";
import { recheck } from "./steps/recheck.ts";
import { remeasure } from "./steps/remeasure.ts";
import { reproduce } from "./steps/reproduce.ts";
import { review } from "./steps/review.ts";
import { work } from "./steps/work.ts";

/**
 * Each row is a place, with the ways out of it and where they lead. The scheduler moves tasks out of `waiting` and
 * `queued`. `accept`, `setback`, `ladder` and `resume` are decided at once, so no task is ever found there.
 */
export const PIPELINE = {
  waiting: { isFirst: "baseline", toPlan: "plan", ready: "prepare", impossible: "blocked" },
  baseline: { taken: "waiting" },
  plan: {}, // The planned tasks take the planner's place.
  prepare: { ready: "work", onlyToCheck: "inspect", filesChanged: "inspect", landed: "done", discarded: "failed" },
  work: {
    ended: "checkpoint",
    fixPlan: "review",
    noFixPlan: "setback",
    noAttemptLeft: "discard",
    toRemeasure: "remeasure",
  },
  checkpoint: { handedIn: "inspect", unfinished: "setback", testerBlocked: "discard" },
  inspect: { passed: "check", refused: "setback" },
  check: { passed: "prove", unchecked: "prove", failed: "setback", filesChanged: "inspect" },
  prove: { passed: "measure", skipped: "measure", refused: "setback", unchecked: "setback", toCheckAgain: "check" },
  measure: { better: "reproduce", skipped: "reproduce", notBetter: "setback" },
  reproduce: { passed: "review", skipped: "review", failed: "setback" },
  review: { approved: "accept", skipped: "accept", rejected: "setback", toProbe: "probe" },
  probe: { ran: "review" },
  accept: { nextStage: "work", inProject: "land", inSlot: "queued", afterMerge: "land" },
  queued: { first: "merge" },
  merge: { unchanged: "land", combined: "inspect", conflict: "setback" },
  land: { landed: "done", filesChanged: "inspect", projectChanged: "merge", rejected: "setback" },
  setback: { again: "interim", stuck: "discard", notKept: "prepare" },
  remeasure: { taken: "work" },
  interim: { checked: "work", skipped: "work" },
  discard: { discarded: "failed" },
  recheck: {}, // Taken by the last task to land, which stays done, once no other is left.
  ladder: { setAside: "discard", notBegun: "failed" }, // From any step, when a failure has reached the last rung.
  resume: {
    gatesChanged: "inspect",
    planNeedsNoReview: "accept",
    withdrawn: "discard",
    cutShort: "setback",
    toNextTry: "prepare",
  },
} as const;

/** The places at which the engine does something, each with what its results mean. */
export const STEPS = {
  plan,
  prepare,
  baseline,
  work,
  checkpoint,
  inspect,
  check,
  prove,
  measure,
  reproduce,
  review,
  probe,
  merge,
  land,
  interim,
  discard,
  remeasure,
  recheck,
};
