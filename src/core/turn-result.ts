// What the steps that take an agent's turn share: what it means when the turn could not be taken.

import { climb } from "./ladder.ts";
import { DEFAULT_MODEL, ensureModelRecord } from "./models.ts";
import { pause, type Run, stop, type Trace } from "./run.ts";
import type { Checkpoint } from "./steps/checkpoint.ts";
import type { Task } from "./task.ts";
import type { Role, TimedTurnEnd } from "./turn.ts";
import type { Measure } from "./uncounted.ts";

/** How much of an agent's words is kept for later prompts. */
export const KEPT_REPLY_LIMIT = 8000;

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

export function countTurn(run: Run, { end, role = "worker", trace }: TurnResult): void {
  if (!wasTaken(end)) return;
  const { turns } = ensureModelRecord(run, trace.model ?? DEFAULT_MODEL);
  turns[role] = (turns[role] ?? 0) + 1;
}

const identifyTurn = ({ role = "worker", trace }: TurnResult) => ({ role, model: trace.model ?? DEFAULT_MODEL });

/** A reviewer or a planner has taken its turn, and given nothing that can be used. */
export function onNoAnswer(run: Run, task: Task, result: TurnResult, message: string): undefined {
  climb(run, task, { kind: "no_answer", message, turn: identifyTurn(result) });
}

/** A failure takes the ladder. All else is a person's doing, and stops the run. */
export function onLostTurn(run: Run, task: Task, result: TurnResult): undefined {
  const { end } = result;
  if (end.ended === "failed") climb(run, task, { ...end.failure, turn: identifyTurn(result) });
  else if (end.ended === "interrupted") pause(run, "interrupted");
  else if (end.ended === "denied") pause(run, "permission", "a permission was refused");
  else {
    stop(run, "cancelled", "the session was deleted");
    run.final = true;
  }
}
