// What becomes of a task that a step has sent back: another turn, a debugger, a pause, or the end.

import { digest, takeTail, toFencedBlock } from "../../lib/text.ts";
import {
  closeIteration,
  countIterationsLeft,
  countLanded,
  findOpenIteration,
  getAttemptLimit,
  pause,
  type Run,
} from "../run.ts";
import type { Exit, SentBack } from "../step.ts";
import { enterStage, forgetTry, forgetVerdicts, isAfterMerge, type Setback, type Task } from "../task.ts";

/** Turns without progress before the prompt says so, and before the run pauses. */
export const STALL_WARNING = 2;
const STALL_LIMIT = 3;
/** How often the tests, or a diagnosis, may be sent back. */
const STAGE_LIMIT = 3;
const DRIFT_LIMIT = 3;

/** The same refusal twice is no progress. */
export const withFingerprint = (setback: Setback): SentBack => ({ ...setback, fingerprint: digest(setback.summary) });

export function giveUp(task: Task, cause: string): "stuck" {
  task.cause = cause;
  task.verdicts.accepted = false;
  return "stuck";
}

/** Somebody else has changed the files or the branch, so the gates start again. That must not go on for ever. */
export function countDrift(
  run: Run,
  task: Task,
  detail = "files keep changing after the check; stop what writes them",
): void {
  if (++task.effort.drifts > DRIFT_LIMIT) pause(run, "stalled", detail);
}

function rejectStage(task: Task, setback: Setback): Exit<"setback"> {
  if (task.stage === "tests") task.effort.setback = setback;
  if (++task.effort.stageRejections < STAGE_LIMIT) return "again";
  if (task.stage === "tests") return giveUp(task, `no acceptable tests (${setback.summary})`);
  // The remaining attempts are still worth making without a plan.
  task.effort.fixPlan = undefined;
  task.verdicts.findings = undefined;
  enterStage(task, "code");
  return "again";
}

/** Keeps the account of the attempt for a debugger, and brings one in after half the attempts. */
function logAttempt(run: Run, task: Task, setback: Setback, isRepeat: boolean): void {
  const { effort } = task;
  if (effort.attempts === 0) return;
  const output = setback.text && toFencedBlock(setback.text, 1500);
  const result = `${setback.summary}\n\n${isRepeat ? "It failed as it did before." : output}`.trim();
  effort.attemptLog.push(`## Attempt ${effort.attempts}\n\n${takeTail(task.turn.reply, 1500)}\n\nResult: ${result}`);
  const limit = getAttemptLimit(run, task);
  if (effort.diagnosed || effort.attempts < Math.floor(limit / 2) || effort.attempts >= limit) return;
  // No turn could follow the plan.
  if (countIterationsLeft(run) === 0) return;
  effort.diagnosed = true;
  task.verdicts.findings = undefined;
  enterStage(task, "diagnosis");
}

/** A try is never mended. It is dropped, and the next one is told why. */
function dropTry(run: Run, task: Task, setback: Setback): Exit<"setback"> {
  if (setback.outcome !== "interrupted") task.effort.stalls++;
  task.effort.setback = setback;
  forgetTry(task);
  if (setback.outcome === "blocked") pause(run, "blocked", setback.text);
  return "notKept";
}

export function setBack(run: Run, task: Task, { fingerprint, giveUp: cause, ...setback }: SentBack): Exit<"setback"> {
  const { effort } = task;
  const { outcome, summary, text } = setback;
  const wasJudged = outcome !== "interrupted";
  if (wasJudged && task.stage !== "code") return rejectStage(task, setback);
  // A change that was good until it met other tasks' work costs no attempt, once for each of those tasks.
  const metOthers = isAfterMerge(task) && outcome !== "commit_rejected";
  if (metOthers && effort.spareAttempts < countLanded(run) - task.landing.landedBefore) effort.spareAttempts++;
  const isRepeat = fingerprint !== undefined && fingerprint === effort.lastFailure;
  const progress = findOpenIteration(run, task)?.progress;
  closeIteration(run, task, outcome, summary, setback.kind);
  forgetVerdicts(task);
  effort.drifts = 0;
  // The checks gave evidence on this claim, so the next one without any goes back to the worker again.
  if (["check_failed", "needfix"].includes(outcome)) effort.wasUnchecked = false;
  if (run.policy.makesTries) return dropTry(run, task, setback);
  if (!wasJudged) return "again";
  if (isRepeat || progress === "no") effort.stalls++;
  else if (progress === "yes") effort.stalls = 0;
  effort.lastFailure = fingerprint ?? effort.lastFailure;
  // An agent that cannot get past git is not at fault, and no later task would get past it either.
  if (outcome === "blocked" && effort.setback?.outcome === "commit_rejected") {
    effort.spareAttempts++;
    pause(run, "blocked", `${effort.setback.summary}. The agent says: ${text}`);
    return "again";
  }
  effort.setback = outcome === "continued" ? undefined : setback;

  if (run.policy.givesUp) {
    if (outcome === "blocked") return giveUp(task, `blocked: ${text}`);
    if (cause) return giveUp(task, cause);
    if (run.policy.diagnose) logAttempt(run, task, setback, isRepeat);
    return "again";
  }
  if (outcome === "blocked") pause(run, "blocked", text);
  else if (effort.stalls >= STALL_LIMIT && countIterationsLeft(run) > 0)
    pause(run, "stalled", `no progress in ${effort.stalls} iterations`);
  return "again";
}
