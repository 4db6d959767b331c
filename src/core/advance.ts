// Moves tasks through the pipeline. Nothing else changes where a task is.
import type { ActionKind, Result } from "./events.ts";
import { climb } from "./ladder.ts";
import { PIPELINE, STEPS } from "./pipeline.ts";
import { findOpenIteration, pause, type Run } from "./run.ts";
import type { Exit, PipelineRow, SentBack, StepName, TaskPlace } from "./step.ts";
import { accept } from "./steps/accept.ts";
import { countDrift, setBack } from "./steps/setback.ts";
import { loseTurn } from "./steps/work.ts";
import { isActive, type Task } from "./task.ts";

type AnyExit = string | { way: string; setback: SentBack };
interface AnyStep {
  isSkipped?(run: Run, task: Task): boolean;
  onResult(run: Run, task: Task, result: Result): AnyExit | undefined;
}

// The types of these two tables have the compiler check that every way leads somewhere, and that every step has its file.
const WAYS: Record<PipelineRow, Record<string, TaskPlace | "accept" | "setback">> = PIPELINE;
const HANDLERS: Record<StepName, AnyStep> = STEPS;

export const isStep = (place: string): place is StepName => Object.hasOwn(STEPS, place);

function follow(run: Run, task: Task, from: PipelineRow, exit: AnyExit): void {
  if (typeof exit !== "string") {
    follow(run, task, "setback", setBack(run, task, exit.setback));
    return;
  }
  const to = WAYS[from][exit] ?? task.step;
  if (to === "accept") follow(run, task, to, accept(task));
  else if (isStep(to) && HANDLERS[to].isSkipped?.(run, task)) follow(run, task, to, "skipped");
  else if (to !== "setback") task.step = to;
}

/** Takes the task out of a row of the pipeline, and on to the next place at which it has to wait. */
export const leave: <From extends PipelineRow>(run: Run, task: Task, from: From, exit: Exit<From> & AnyExit) => void =
  follow;

/** What has to be done for the task next, if the run goes on. */
export function chooseAction(task: Task): ActionKind | undefined {
  const { step, stale, slot } = task;
  // A slot does not outlast a stop, so it must be made again first.
  const hasLostSlot = stale && slot !== undefined;
  if (step === "checkpoint" && !hasLostSlot) return step;
  if (task.landing.unproven?.length) return "recheck";
  if (!isActive(task)) return undefined;
  if (stale) return "prepare";
  if (task.turn.retry?.until !== undefined) return "wait";
  return isStep(step) ? step : undefined;
}

/** These steps move files or the branch, and may have got half way. */
const MOVES_FILES: (ActionKind | undefined)[] = ["merge", "land", "discard"];

function onThrown(run: Run, task: Task, action: ActionKind | undefined, message: string): void {
  climb(run, task, { kind: "error", message });
  // As after a crash, the task is prepared again, which finds out what has been done.
  if (MOVES_FILES.includes(action)) task.stale = true;
  if (action === "work") follow(run, task, action, loseTurn(run, task));
}

/** Moves a task on by the result of its action. An obstacle, or the end of a wait, leaves the task at its step. */
export function advance(run: Run, task: Task, result: Result): void {
  const action = chooseAction(task);
  if (result.kind === "needs_person" && result.isOwn) climb(run, task, { kind: "blocked", message: result.detail });
  else if (result.kind === "needs_person") pause(run, "blocked", result.detail);
  else if (result.kind === "threw") onThrown(run, task, action, result.detail);
  else if (result.kind === "waited" && task.turn.retry) task.turn.retry.until = undefined;
  else if (result.kind === "head_moved") {
    // A stale task is prepared again, as after a stop, so the person's commit is not taken for the agent's work.
    task.stale = task.step !== "prepare";
    if (result.switched) pause(run, "blocked", result.switched);
    else countDrift(run, task, "the branch keeps moving; stop what commits to it");
  } else if (action && isStep(action)) {
    const exit = HANDLERS[action].onResult(run, task, result);
    if (exit) follow(run, task, action, exit);
    if (result.kind === "turn" && result.checkpoint && task.step === "checkpoint")
      advance(run, task, result.checkpoint);
  }
}

/** For a run that has just stopped. A turn that is cut short gets its checkpoint, or its edits would pass for the user's. */
export function cutTurns(run: Run): void {
  for (const task of run.tasks.filter(({ step, stale }) => step === "work" && !stale)) {
    if (task.stage !== "tests" && !findOpenIteration(run, task)) continue;
    task.turn.ending = "interrupted";
    task.serial++;
    leave(run, task, "work", "ended");
  }
}
