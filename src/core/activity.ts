import type { Failure, Usage } from "./turn.ts";
import type { Measure } from "./uncounted.ts";

/** `input` is all of the call's arguments, to tell repeats apart; `summary` is for people. */
export interface ToolCall {
  kind: "tool";
  name: string;
  summary: string;
  input: string;
}

/** What happens during a turn, its subagents included. */
export type Activity =
  /** The turn's own session, as soon as it is known. `file` is its transcript, where the runtime keeps one. */
  | { kind: "session"; id: string; file?: string }
  /** Spending since the last report. */
  | { kind: "usage"; usage: Usage }
  /** The runtime knows that it cannot report this measure of the turn's spending in full. */
  | { kind: "uncounted"; measure: Measure }
  | { kind: "text"; text: string }
  | ToolCall
  /**
   * What a call gave, without what the host adds that differs each time. `by` tells the agent and its subagents apart.
   * There is none for a call that only waited for something that is still running.
   */
  | { kind: "result"; call: ToolCall; output: string; by: string }
  /** The closing message is complete, and only the host's own bookkeeping is left. A later tool call takes this back. */
  | { kind: "closing" }
  /** The permission policy turned an ask down. */
  | { kind: "refused"; what: string }
  /** --auto said yes to an ask. */
  | { kind: "approved"; what: string }
  /** Something for the run's report, which the user can mend. */
  | { kind: "warning"; text: string }
  /** The host is waiting to ask the provider again. `failure` is what the error means; a subagent's has none. */
  | { kind: "retrying"; message: string; waitMs?: number; failure?: Failure | undefined };
