import { leave } from "./advance.ts";
import type { ResumeEvent } from "./events.ts";
import { takeUpAgain } from "./ladder.ts";
import type { Policy } from "./policy.ts";
import { addFollowUp, reopen } from "./reopen.ts";
import { addOnce, closeIteration, findLastLanded, listLandedChecks, type Run, setStatus } from "./run.ts";
import type { Settings } from "./settings.ts";
import { giveUp } from "./steps/setback.ts";
import {
  type Brief,
  forgetVerdicts,
  hasEnded,
  isActive,
  isPastInspection,
  newTask,
  rebrief,
  type Task,
  union,
} from "./task.ts";
import { resumeTries } from "./tries.ts";

/** The task's commit may be made already, or its edits half taken out. */
const isEnding = (task: Task): boolean => task.verdicts.accepted || task.step === "discard";

/** A person has vouched for the task as the project's files hold it. */
function handOver(run: Run, task: Task): void {
  closeIteration(run, task, "interrupted", "");
  const refusal =
    task.effort.setback?.outcome === "refused" ? ` They were last refused: ${task.effort.setback.summary}.` : "";
  addOnce(run.warnings, `${task.id} was marked done, so any edits of it stay in the files as yours.${refusal}`);
}

/** Later tasks must not build on edits that passed no gate, so they are taken out first. */
function withdraw(run: Run, task: Task): void {
  closeIteration(run, task, "interrupted", "");
  giveUp(task, "no longer pending in the story file");
  task.withdrawn = true;
  leave(run, task, "resume", "withdrawn");
}

/** A task that is no longer listed has been dealt with by a person. It leaves the run, unless it has landed or is ending. */
function replaceBriefs(run: Run, briefs: Brief[], markedDone: readonly string[]): void {
  const isStarted = ({ step, followUp }: Task): boolean => step !== "waiting" && step !== "blocked" && !followUp;
  const started = new Map(run.tasks.filter(isStarted).map((task) => [task.id, task]));
  const listed = briefs.map((brief) => {
    const task = started.get(brief.id);
    started.delete(brief.id);
    if (!task) return newTask(brief);
    return isActive(task) ? rebrief(task, brief) : task;
  });
  for (const task of [...started.values()].filter((each) => isActive(each) && each.files.base && !isEnding(each))) {
    if (task.slot === undefined && markedDone.includes(task.id)) handOver(run, task);
    else withdraw(run, task);
  }
  const staying = [...started.values()].filter((task) => task.step === "done" || (isActive(task) && isEnding(task)));
  run.tasks = [...run.tasks.filter(({ followUp }) => followUp), ...staying, ...listed];
}

/** All that a change is held against. A pass under other gates proves nothing about these. */
function describeGates(settings: Settings, { writable, rubric }: Policy, task: Task): string {
  const { protect, allowTestChanges, check, detect, knownFailures, requireTests, review, probes } = settings;
  const { text, checks, targetFiles, noTestWrites } = task;
  const ofRun = [
    protect,
    allowTestChanges,
    check,
    detect,
    knownFailures,
    requireTests,
    review,
    probes,
    writable,
    rubric,
  ];
  return JSON.stringify([...ofRun, text, checks.toSorted(), targetFiles, noTestWrites]);
}

/** What stopped the task before has no bearing on how it goes on. */
function startAfresh(task: Task): void {
  task.stale = !["baseline", "plan", "prepare"].includes(task.step);
  task.serial++;
  task.turn.retry = undefined;
  task.turn.passedOver = [];
  task.turn.hostWaitsUntil = undefined;
  if (task.setAside && task.step !== "discard") {
    task.setAside = undefined;
    task.cause = undefined;
  }
  task.effort.stalls = 0;
  task.effort.drifts = 0;
  task.effort.wasUnchecked = false;
}

/** The files may have changed during the stop, so what the last checks showed no longer holds. */
function forgetFinalChecks(run: Run): void {
  for (const task of [...run.unconfirmed, ...run.tasks]) task.regressed = undefined;
  run.finalChecks = [];
  const last = findLastLanded(run);
  if (!last) return;
  last.stale = true;
  last.landing.unproven = undefined;
  last.serial++;
}

/** `run` still has the status and the settings with which it stopped. `oldGates` is from `describeGates` with those. */
function resumeTask(run: Run, task: Task, event: ResumeEvent, oldGates: string | undefined): void {
  const { settings } = event;
  if (run.status === "max_reviews_reached") task.verdicts.fixRounds++;
  if (settings.runtime !== run.settings.runtime) task.turn.session = undefined;
  if (event.inSession) task.turn.session = event.session;
  startAfresh(task);
  const hasPassedGates = isPastInspection(task) || task.verdicts.accepted;
  if (!hasPassedGates || oldGates === describeGates(settings, run.policy, task)) return;
  if (task.stage !== "diagnosis") {
    forgetVerdicts(task);
    leave(run, task, "resume", "gatesChanged");
  } else if (!settings.review) leave(run, task, "resume", "planNeedsNoReview");
}

export function resume(run: Run, event: ResumeEvent): void {
  const { settings, session, hint } = event;
  if (run.status === "running" || (run.final && !hint)) return;
  const wasFinal = run.final;
  if (wasFinal) reopen(run);
  else takeUpAgain(run, run.tasks);
  const oldGates = new Map(
    run.tasks.filter(isActive).map((task) => [task.id, describeGates(run.settings, run.policy, task)]),
  );
  run.policy = { ...run.policy, ...event.policy };
  if (run.policy.makesTries) resumeTries(run, event.briefs?.[0]);
  else if (event.briefs) replaceBriefs(run, event.briefs, event.markedDone ?? []);
  if (hint && wasFinal && run.tasks.every(hasEnded)) addFollowUp(run, hint);
  else if (hint) run.hints.push(hint);
  for (const task of run.tasks.filter((each) => each.followUp && !hasEnded(each)))
    task.checks = settings.check ? union(settings.verify, listLandedChecks(run)) : [];
  forgetFinalChecks(run);
  for (const task of run.tasks.filter(isActive)) {
    resumeTask(run, task, event, oldGates.get(task.id));
  }
  if (event.inSession && wasFinal && !run.policy.namesTasks && run.tasks[0]) run.tasks[0].turn.session = session;
  for (const model of run.models) model.rest = undefined;
  setStatus(run, "running");
  run.undoneTree = undefined;
  run.settings = settings;
  run.session = session;
  run.request = event.request ?? run.request;
  run.file = event.file ?? run.file;
  run.modeData = event.modeData ?? run.modeData;
}

/** The run as the event would leave it, before anything is scheduled. */
export function previewResume(run: Run, event: ResumeEvent): Run {
  const copy = structuredClone(run);
  resume(copy, event);
  return copy;
}
