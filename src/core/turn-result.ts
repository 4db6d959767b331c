// What the steps that take an agent's turn share: what it means when the turn could not be taken.

import { oneLine } from "../lib/text.ts";
import {
  callsForRest,
  DEFAULT_MODEL,
  hasAlternative,
  LONG_WAIT_MS,
  modelLabel,
  nextModel,
  recordOf,
} from "./models.ts";
import { list, pause, type Run, stop, type Trace } from "./run.ts";
import type { Checkpoint } from "./steps/checkpoint.ts";
import type { Task } from "./task.ts";
import type { Failure, Role, TimedTurnEnd } from "./turn.ts";
import type { Measure } from "./uncounted.ts";

const FIRST_BACKOFF_MS = 5000;
const LONGEST_BACKOFF_MS = 10 * 60_000;
/** Long enough for a daily quota to reset. */
const PATIENCE_MS = 24 * 3_600_000;
const OVERFLOW_LIMIT = 3;
/** How much of an agent's words is kept for later prompts. */
export const REPLY_LIMIT = 8000;

export interface TurnResult {
  kind: "turn";
  end: TimedTurnEnd;
  role?: Role;
  trace: Trace;
  /** Digests of the turn's tool calls that edit nothing. */
  reads: string[];
  /** What a turn that ran to its end did not report of its spending. */
  uncounted?: Measure[] | undefined;
  /** Present if it could be taken while the host was ending the turn. */
  checkpoint?: Checkpoint | undefined;
}

export type TakenEnd = Extract<TimedTurnEnd, { ended: "replied" | "timeout" }>;
export const wasTaken = (end: TimedTurnEnd): end is TakenEnd => end.ended === "replied" || end.ended === "timeout";

export function onTakenTurn({ turn }: Task): void {
  turn.retry = undefined;
  turn.hostWaitsUntil = undefined;
  turn.overflows = 0;
}

export function countTurn(run: Run, { end, role = "worker", trace }: TurnResult): void {
  if (!wasTaken(end)) return;
  const { turns } = recordOf(run, trace.model ?? DEFAULT_MODEL);
  turns[role] = (turns[role] ?? 0) + 1;
}

/** Lets the model rest, and gives the time at which this or another can take the turn. */
function rest(run: Run, task: Task, role: Role, model: string, { kind, message, retryAfterMs = 0 }: Failure): number {
  const cause = oneLine(message, 400);
  const restMs = retryAfterMs >= LONG_WAIT_MS ? Math.min(retryAfterMs, PATIENCE_MS) : LONGEST_BACKOFF_MS;
  recordOf(run, model).rest = { cause, until: kind === "transient" ? run.updatedAt + restMs : undefined };
  if (kind !== "transient") list(run.warnings, `No more turns went to ${modelLabel(model)}: ${cause}`);
  return nextModel(run, task, role).at;
}

function onFailure(run: Run, task: Task, failure: Failure, { role = "worker", trace }: TurnResult): void {
  const [{ turn }, { kind, message, retryAfterMs = 0 }, { model = DEFAULT_MODEL }] = [task, failure, trace];
  const cause = oneLine(message, 400);
  const count = (turn.retry?.count ?? 0) + 1;
  const since = turn.retry?.since ?? run.updatedAt;
  if (kind === "crashed") pause(run, "crashed", cause);
  else if (kind === "overflow") {
    if (++turn.overflows >= OVERFLOW_LIMIT) pause(run, "provider", `even a fresh context overflows: ${cause}`);
  } else if (run.updatedAt - since >= PATIENCE_MS) pause(run, "provider", cause);
  else if (hasAlternative(run, task, role) && callsForRest(run, model, failure, count)) {
    const until = rest(run, task, role, model, failure);
    if (until === Number.POSITIVE_INFINITY) pause(run, "provider", cause);
    else turn.retry = { count: 0, since, cause, until: until > run.updatedAt ? until : undefined };
  } else if (kind === "permanent") pause(run, "provider", cause);
  else {
    const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** (count - 1), LONGEST_BACKOFF_MS);
    turn.retry = { count, since, cause, until: run.updatedAt + Math.min(Math.max(backoff, retryAfterMs), PATIENCE_MS) };
  }
}

/** Stops the run, or sets the time at which the provider is asked again. */
export function onLostTurn(run: Run, task: Task, result: TurnResult): undefined {
  const { end } = result;
  if (end.ended === "failed") onFailure(run, task, end.failure, result);
  else if (end.ended === "interrupted") pause(run, "interrupted");
  else if (end.ended === "denied") pause(run, "permission", "a permission was refused");
  else {
    stop(run, "cancelled", "the session was deleted");
    run.final = true;
  }
}
