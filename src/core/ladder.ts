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

type Try = { rung: "retry" | "new_session"; waitMs: number };

const AGAIN_THEN_ANEW: Try[] = [
  { rung: "retry", waitMs: 1000 },
  { rung: "new_session", waitMs: 10_000 },
];
const ANEW: Try = { rung: "new_session", waitMs: 0 };

/** What is tried on one model before the next takes over. Waiting has rules of its own: see `waitOut`. */
const TRIES: Record<Exclude<TroubleKind, "transient" | "permanent">, Try[]> = {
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

/** These are no provider's doing, and the run can be resumed where it stands once the cause is mended. */
const MENDED_IN_PLACE: TroubleKind[] = ["error", "unchecked", "blocked"];

export interface Trouble extends Omit<Failure, "kind"> {
  kind: TroubleKind;
  /** The turn that failed. A step of our own has none. */
  turn?: { role: Role; model: string };
}

/** One failure, and all that the choice of its rung depends on. */
interface Standing {
  run: Run;
  task: Task;
  trouble: Trouble;
  retry: Retry;
}

function waitUntil({ run, retry }: Standing, time: number): void {
  retry.until = time > run.updatedAt ? time : undefined;
}

function stopRun({ run, task, trouble: { kind } }: Standing, detail: string): "stop" {
  if (kind === "error") stop(run, "failed", detail);
  else if (kind === "crashed" || kind === "unchecked" || kind === "blocked") pause(run, kind, detail);
  else pause(run, kind === "no_answer" && task.step === "review" ? "no_verdict" : "provider", detail);
  return "stop";
}

/** Request ids, times, paths and the story's own name differ where the failure is the same. */
function extractGist({ task, retry }: Standing): string {
  const words = retry.cause.split(/[\s"'`(),:;]+/);
  return words.filter((word) => word !== task.id && !/[\d/\\]/.test(word)).join(" ");
}

const countFinished = (run: Run): number =>
  readTasks(run).filter(({ step, setAside }) => step === "done" || (step === "failed" && !setAside)).length;

/** The tasks that were set aside for this kind of failure, with no sign since then that work is possible. */
function listJustSetAside({ run, task, trouble }: Standing): Task[] {
  const finished = countFinished(run);
  return readTasks(run).filter(
    ({ id, setAside }) => id !== task.id && setAside?.kind === trouble.kind && setAside.finished === finished,
  );
}

function canOthersGoOn({ run, task }: Standing): boolean {
  const others = readTasks(run).filter(({ id }) => id !== task.id);
  const done = new Set(others.flatMap(({ id, step }) => (step === "done" ? id : [])));
  const isReady = ({ step, role, dependsOn }: Task): boolean =>
    step === "waiting" && role === "worker" && dependsOn.every((id) => done.has(id));
  return !run.policy.stopOnFailure && others.some((other) => isActive(other) || isReady(other));
}

/** A plan, the first checks and the last are the whole run's. A task on its way out has no further way to go. */
function canBeSetAside(standing: Standing): boolean {
  const { run, task, trouble } = standing;
  if (!run.policy.givesUp || !isActive(task) || task.setAside) return false;
  if (["plan", "baseline", "discard"].includes(task.step)) return false;
  return !MENDED_IN_PLACE.includes(trouble.kind) || canOthersGoOn(standing);
}

/** The scheduler takes the task's edits out, once a checkpoint holds them. */
function setAside(standing: Standing): "set_aside" {
  const { run, task, trouble, retry } = standing;
  task.setAside = { kind: trouble.kind, gist: extractGist(standing), finished: countFinished(run) };
  task.cause = retry.cause;
  task.turn.retry = undefined;
  return "set_aside";
}

/** The last rung. */
function giveWay(standing: Standing): Rung {
  const { task, trouble, retry } = standing;
  // The words of our own steps end in their remedy, so they are not cut.
  const detail = MENDED_IN_PLACE.includes(trouble.kind) ? trouble.message : retry.cause;
  if (!canBeSetAside(standing)) return stopRun(standing, detail);
  const gist = extractGist(standing);
  const alike = listJustSetAside(standing).find((other) => other.setAside?.gist === gist);
  if (!alike) return setAside(standing);
  return stopRun(standing, `${toOneLine(alike.id, 30)} and ${toOneLine(task.id, 30)} failed alike: ${detail}`);
}

/** Gives the turn to the model that can take it soonest. Undefined if none ever can. */
function changeModel(standing: Standing): Rung | undefined {
  const { run, task, trouble, retry } = standing;
  const next = trouble.turn && chooseModel(run, task, trouble.turn.role);
  if (!next || next.at === Number.POSITIVE_INFINITY) return undefined;
  retry.tries = {};
  waitUntil(standing, next.at);
  return retry.until === undefined ? "fallback" : "wait";
}

/** For a failure that may be this task's, or this session's, alone. */
function tryAgain(standing: Standing, next: Try | undefined): Rung {
  const { run, task, trouble } = standing;
  const isWorker = trouble.turn?.role === "worker" || trouble.turn?.role === "merger";
  // Also at the last rung, as a resume must not meet the same session again.
  if (isWorker && next?.rung !== "retry") task.turn.session = undefined;
  if (next) {
    waitUntil(standing, run.updatedAt + next.waitMs);
    return next.rung;
  }
  if (trouble.turn) task.turn.passedOver.push({ ...trouble.turn, at: run.updatedAt });
  return changeModel(standing) ?? giveWay(standing);
}

/** A person is known to be needed, unless the failure is the model's and another can take over. */
function replaceOrStop(standing: Standing): Rung {
  const { run, task, trouble, retry } = standing;
  const { turn, cause } = trouble;
  if (!turn || !cause || !hasAlternative(run, task, turn.role)) return stopRun(standing, retry.cause);
  ensureModelRecord(run, turn.model).rest = { cause: retry.cause };
  addOnce(run.warnings, `No more turns went to ${labelModel(turn.model)}: ${retry.cause}`);
  const rung = changeModel(standing);
  if (rung) return rung;
  // A model that has failed only at this task may well serve the next.
  const hasOtherModel = task.turn.passedOver.some(({ role }) => role === turn.role);
  return hasOtherModel ? giveWay(standing) : stopRun(standing, retry.cause);
}

/** What was set aside, and what needs it, is built anew. Their earlier edits stay in their patches. */
export function takeUpAgain(run: Run, tasks: readonly Task[]): void {
  const ids = new Set(tasks.flatMap(({ id, step, setAside }) => (step === "failed" && setAside ? id : [])));
  if (ids.size === 0) return;
  run.tasks = run.tasks.map((task) => (ids.has(task.id) || task.step === "blocked" ? restartTask(task) : task));
}

/** An outage that meets a second task is the provider's, so nothing stays set aside for it. */
function noteOutage(standing: Standing): void {
  const { run, task, retry } = standing;
  retry.downSince ??= run.updatedAt;
  const earlier = listJustSetAside(standing);
  const isElsewhere = readTasks(run).some(({ id, turn }) => id !== task.id && turn.retry?.downSince !== undefined);
  retry.isShared ||= isElsewhere || earlier.length > 0;
  takeUpAgain(run, earlier);
}

function holdsOthersUp(standing: Standing): boolean {
  const { run, retry } = standing;
  const downMs = run.updatedAt - (retry.downSince ?? run.updatedAt);
  return downMs >= STORY_PATIENCE_MS && !retry.isShared && canBeSetAside(standing) && canOthersGoOn(standing);
}

/** For a limit or an outage, which ends by itself. */
function waitOut(standing: Standing, tries: number): Rung {
  const { run, task, trouble, retry } = standing;
  const { turn, cause, retryAfterMs = 0 } = trouble;
  if (run.updatedAt - retry.since >= PATIENCE_MS) return stopRun(standing, retry.cause);
  // A host passes its own back-off on as a wait, so a short one is no word of the provider's.
  const isOutage = cause !== "limit" && retryAfterMs <= LONGEST_BACKOFF_MS;
  if (isOutage) noteOutage(standing);
  else retry.downSince = undefined;
  if (holdsOthersUp(standing)) return setAside(standing);

  const askedMs = Math.min(retryAfterMs, PATIENCE_MS);
  const isLong = askedMs >= LONG_WAIT_MS;
  const takesNewSession = isOutage && tries === WAITS_PER_MODEL;
  if (takesNewSession) task.turn.session = undefined;
  const callsForRest = isLong || tries >= WAITS_PER_MODEL || trouble.hasBeenRetried;
  if (callsForRest && turn && hasAlternative(run, task, turn.role)) {
    const until = run.updatedAt + (isLong ? askedMs : LONGEST_BACKOFF_MS);
    ensureModelRecord(run, turn.model).rest = { cause: retry.cause, until };
    return changeModel(standing) ?? giveWay(standing);
  }
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), LONGEST_BACKOFF_MS);
  waitUntil(standing, run.updatedAt + Math.max(backoffMs, askedMs));
  return takesNewSession ? "new_session" : "wait";
}

function chooseRung(standing: Standing): Rung {
  const { retry, trouble } = standing;
  const { kind } = trouble;
  const tries = (retry.tries[kind] ?? 0) + 1;
  retry.tries[kind] = tries;
  if (kind === "permanent") return replaceOrStop(standing);
  if (kind === "transient") return waitOut(standing, tries);
  return tryAgain(standing, trouble.hasBeenRetried ? undefined : TRIES[kind][tries - 1]);
}

function noteClimb({ run, task, trouble: { kind, turn }, retry }: Standing, rung: Rung): void {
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
  const standing = { run, task, trouble, retry };
  noteClimb(standing, chooseRung(standing));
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
