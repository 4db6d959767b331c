// The one ladder for failures, on every runtime and in every role: wait where the provider says so, try again, take a
// new session, take the fallback, set the story aside. The run stops only when going on cannot help.
import { toOneLine } from "../lib/text.ts";
import { chooseModel, ensureModelRecord, hasAlternative, LONG_WAIT_MS, labelModel } from "./models.ts";
import { addOnce, pause, type Run, readTasks, stop } from "./run.ts";
import { isActive, restartTask, type Task } from "./task.ts";
import { type Retry, type Rung, retrySchema, type TroubleKind } from "./troubles.ts";
import type { Failure, Role } from "./turn.ts";

const MINUTE_MS = 60_000;
const FIRST_BACKOFF_MS = 5000;
const LONGEST_BACKOFF_MS = 10 * MINUTE_MS;
/** Long enough for a daily quota to reset. */
const PATIENCE_MS = 24 * 60 * MINUTE_MS;
/** A provider that is down for so long may be failing at this one story. */
const STORY_PATIENCE_MS = 30 * MINUTE_MS;
/** After so many outages or short waits in a row, the session and the model are changed. */
export const WAITS_PER_MODEL = 3;

type Remedy = { rung: "retry" | "new_session"; waitMs: number };

const AGAIN_THEN_ANEW: Remedy[] = [
  { rung: "retry", waitMs: 1000 },
  { rung: "new_session", waitMs: 10_000 },
];
const ANEW: Remedy = { rung: "new_session", waitMs: 0 };

/** What is tried on one model before the next takes over. Waiting has rules of its own: see `waitOut`. */
const REMEDIES: Record<Exclude<TroubleKind, "transient" | "permanent">, Remedy[]> = {
  unknown: AGAIN_THEN_ANEW,
  crashed: AGAIN_THEN_ANEW,
  overflow: [ANEW, ANEW],
  no_answer: [ANEW],
  error: [
    { rung: "retry", waitMs: 0 },
    { rung: "retry", waitMs: 1000 },
  ],
  unchecked: [],
  blocked: [],
};

/** These kinds of failure are no provider's doing, and the run can be resumed where it stands once the cause is mended. */
const MENDED_IN_PLACE: TroubleKind[] = ["error", "unchecked", "blocked"];

interface Trouble extends Omit<Failure, "kind"> {
  kind: TroubleKind;
  /** The turn that failed. A step of our own has none. */
  turn?: { role: Role; model: string };
}

/** One failure, and all that the choice of its rung depends on. */
interface Incident {
  run: Run;
  task: Task;
  trouble: Trouble;
  retry: Retry;
}

function waitUntil({ run, retry }: Incident, time: number): void {
  retry.until = time > run.updatedAt ? time : undefined;
}

function stopRun({ run, task, trouble: { kind } }: Incident, detail: string): "stop" {
  if (kind === "error") stop(run, "failed", detail);
  else if (kind === "crashed" || kind === "unchecked" || kind === "blocked") pause(run, kind, detail);
  else if (kind === "no_answer" && task.step === "review") pause(run, "no_verdict", detail);
  else pause(run, "provider", detail);
  return "stop";
}

/** Request ids, times, paths and the story's own name differ where the failure is the same. */
function extractGist({ task, retry }: Incident): string {
  const words = retry.cause.split(/[\s"'`(),:;]+/);
  return words.filter((word) => word !== task.id && !/[\d/\\]/.test(word)).join(" ");
}

const countFinished = (run: Run): number =>
  readTasks(run).filter(({ step, setAside }) => step === "done" || (step === "failed" && !setAside)).length;

/** The tasks that were set aside for this kind of failure, with no sign since then that work is possible. */
function listJustSetAside({ run, task, trouble }: Incident): Task[] {
  const finished = countFinished(run);
  return readTasks(run).filter(
    ({ id, setAside }) => id !== task.id && setAside?.kind === trouble.kind && setAside.finished === finished,
  );
}

function canOthersGoOn({ run, task }: Incident): boolean {
  const others = readTasks(run).filter(({ id }) => id !== task.id);
  const done = new Set(others.flatMap(({ id, step }) => (step === "done" ? id : [])));
  const isReady = ({ step, role, dependsOn }: Task): boolean =>
    step === "waiting" && role === "worker" && dependsOn.every((id) => done.has(id));
  return !run.policy.stopOnFailure && others.some((other) => isActive(other) || isReady(other));
}

/** Planning and the first and last checks serve the whole run, and a task that is being discarded is leaving already. */
function canBeSetAside(incident: Incident): boolean {
  const { run, task, trouble } = incident;
  if (!run.policy.givesUp || !isActive(task) || task.setAside) return false;
  if (["plan", "baseline", "discard"].includes(task.step)) return false;
  return !MENDED_IN_PLACE.includes(trouble.kind) || canOthersGoOn(incident);
}

/** The scheduler takes the task's edits out, once a checkpoint holds them. */
function setAside(incident: Incident): "set_aside" {
  const { run, task, trouble, retry } = incident;
  task.setAside = { kind: trouble.kind, gist: extractGist(incident), finished: countFinished(run) };
  task.cause = retry.cause;
  task.turn.retry = undefined;
  return "set_aside";
}

/** The last rung: sets the task aside, or stops the run if that cannot be done or another task has failed alike. */
function giveWay(incident: Incident): Rung {
  const { task, trouble, retry } = incident;
  // The words of our own steps end in their remedy, so they are not cut.
  const detail = MENDED_IN_PLACE.includes(trouble.kind) ? trouble.message : retry.cause;
  if (!canBeSetAside(incident)) return stopRun(incident, detail);
  const gist = extractGist(incident);
  const alike = listJustSetAside(incident).find((other) => other.setAside?.gist === gist);
  if (!alike) return setAside(incident);
  return stopRun(incident, `${toOneLine(alike.id, 30)} and ${toOneLine(task.id, 30)} failed alike: ${detail}`);
}

/** Gives the turn to the model that can take it soonest. Undefined if none ever can. */
function changeModel(incident: Incident): Rung | undefined {
  const { run, task, trouble, retry } = incident;
  const next = trouble.turn && chooseModel(run, task, trouble.turn.role);
  if (!next || next.at === Number.POSITIVE_INFINITY) return undefined;
  retry.tries = {};
  waitUntil(incident, next.at);
  return retry.until === undefined ? "fallback" : "wait";
}

/** For a failure that may be this task's, or this session's, alone. */
function tryAgain(incident: Incident, next: Remedy | undefined): Rung {
  const { run, task, trouble } = incident;
  const isWorker = trouble.turn?.role === "worker" || trouble.turn?.role === "merger";
  // The session is dropped at the last rung too, so that a resume does not fail in it again.
  if (isWorker && next?.rung !== "retry") task.turn.session = undefined;
  if (next) {
    waitUntil(incident, run.updatedAt + next.waitMs);
    return next.rung;
  }
  if (trouble.turn) task.turn.passedOver.push({ ...trouble.turn, at: run.updatedAt });
  return changeModel(incident) ?? giveWay(incident);
}

/** For a permanent failure. The run stops for a person, unless the fault is the model's and another can take over. */
function replaceOrStop(incident: Incident): Rung {
  const { run, task, trouble, retry } = incident;
  const { turn, cause } = trouble;
  if (!turn || !cause || !hasAlternative(run, task, turn.role)) return stopRun(incident, retry.cause);
  ensureModelRecord(run, turn.model).rest = { cause: retry.cause };
  addOnce(run.warnings, `No more turns went to ${labelModel(turn.model)}: ${retry.cause}`);
  const rung = changeModel(incident);
  if (rung) return rung;
  // A model that has failed only at this task may well serve the next.
  const hasOtherModel = task.turn.passedOver.some(({ role }) => role === turn.role);
  return hasOtherModel ? giveWay(incident) : stopRun(incident, retry.cause);
}

/** What was set aside, and what needs it, is built anew. Their earlier edits stay in their patches. */
export function takeUpAgain(run: Run, tasks: readonly Task[]): void {
  const ids = new Set(tasks.flatMap(({ id, step, setAside }) => (step === "failed" && setAside ? id : [])));
  if (ids.size === 0) return;
  run.tasks = run.tasks.map((task) => (ids.has(task.id) || task.step === "blocked" ? restartTask(task) : task));
}

/** An outage that meets a second task is the provider's, so nothing stays set aside for it. */
function noteOutage(incident: Incident): void {
  const { run, task, retry } = incident;
  retry.downSince ??= run.updatedAt;
  const earlier = listJustSetAside(incident);
  const isElsewhere = readTasks(run).some(({ id, turn }) => id !== task.id && turn.retry?.downSince !== undefined);
  retry.isShared ||= isElsewhere || earlier.length > 0;
  takeUpAgain(run, earlier);
}

function holdsOthersUp(incident: Incident): boolean {
  const { run, retry } = incident;
  const downMs = run.updatedAt - (retry.downSince ?? run.updatedAt);
  return downMs >= STORY_PATIENCE_MS && !retry.isShared && canBeSetAside(incident) && canOthersGoOn(incident);
}

/** For a limit or an outage, which ends by itself. */
function waitOut(incident: Incident, tries: number): Rung {
  const { run, task, trouble, retry } = incident;
  const { turn, cause, retryAfterMs = 0 } = trouble;
  if (run.updatedAt - retry.since >= PATIENCE_MS) return stopRun(incident, retry.cause);
  // A host reports its own back-off as a wait, so only a long wait shows that the provider has asked for one.
  const isOutage = cause !== "limit" && retryAfterMs <= LONGEST_BACKOFF_MS;
  if (isOutage) noteOutage(incident);
  else retry.downSince = undefined;
  if (holdsOthersUp(incident)) return setAside(incident);

  const askedMs = Math.min(retryAfterMs, PATIENCE_MS);
  const isLong = askedMs >= LONG_WAIT_MS;
  const takesNewSession = isOutage && tries === WAITS_PER_MODEL;
  if (takesNewSession) task.turn.session = undefined;
  const callsForRest = isLong || tries >= WAITS_PER_MODEL || trouble.hasBeenRetried;
  if (callsForRest && turn && hasAlternative(run, task, turn.role)) {
    const until = run.updatedAt + (isLong ? askedMs : LONGEST_BACKOFF_MS);
    ensureModelRecord(run, turn.model).rest = { cause: retry.cause, until };
    return changeModel(incident) ?? giveWay(incident);
  }
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), LONGEST_BACKOFF_MS);
  waitUntil(incident, run.updatedAt + Math.max(backoffMs, askedMs));
  return takesNewSession ? "new_session" : "wait";
}

function chooseRung(incident: Incident): Rung {
  const { retry, trouble } = incident;
  const { kind } = trouble;
  const tries = (retry.tries[kind] ?? 0) + 1;
  retry.tries[kind] = tries;
  if (kind === "permanent") return replaceOrStop(incident);
  if (kind === "transient") return waitOut(incident, tries);
  return tryAgain(incident, trouble.hasBeenRetried ? undefined : REMEDIES[kind][tries - 1]);
}

function noteClimb({ run, task, trouble: { kind, turn }, retry }: Incident, rung: Rung): void {
  const latest = { at: run.updatedAt, cause: retry.cause };
  const waitMs = (retry.until ?? run.updatedAt) - run.updatedAt;
  const same = run.climbs.find(
    (each) =>
      each.task === task.id &&
      each.kind === kind &&
      each.rung === rung &&
      each.role === turn?.role &&
      each.model === turn?.model,
  );
  if (same) Object.assign(same, latest, { times: same.times + 1, waitMs: same.waitMs + waitMs });
  else run.climbs.push({ task: task.id, kind, rung, times: 1, waitMs, ...latest, ...turn });
}

/** Takes the task one rung up: it sets a wait, changes the session or the model, sets the task aside or stops the run. */
export function climb(run: Run, task: Task, trouble: Trouble): void {
  const cause = toOneLine(trouble.message, 400);
  task.turn.retry ??= retrySchema.parse({ since: run.updatedAt, cause });
  const { retry } = task.turn;
  retry.cause = cause;
  retry.until = undefined;
  const incident = { run, task, trouble, retry };
  noteClimb(incident, chooseRung(incident));
}

/** After a turn that did its job. A model that was passed over gets its next chance when it has had a rest. */
export function leaveLadder(run: Run, { turn }: Task): void {
  turn.retry = undefined;
  turn.passedOver = turn.passedOver.filter(({ at }) => run.updatedAt - at < LONGEST_BACKOFF_MS);
}

/** When all else is built: pauses the run if a task was set aside for what only a person can mend. */
export function pauseForSetAside(run: Run): void {
  for (const { id, step, setAside, cause } of readTasks(run)) {
    if (step === "failed" && (setAside?.kind === "unchecked" || setAside?.kind === "blocked"))
      pause(run, setAside.kind, `${toOneLine(id, 30)} was set aside: ${cause}`);
  }
}

export const wasSetAside = (run: Run, { id }: Task): boolean =>
  run.climbs.some(({ task, rung }) => task === id && rung === "set_aside");
