import type { Failure, Role, TurnEnd, Usage } from "../core/turn.ts";

export interface TurnRequest {
  role: Role;
  prompt: string;
  directory: string;
  /** The directory is a worktree that must be taken by itself: the checkout that it belongs to has the worker's settings. */
  apart?: boolean | undefined;
  /** A read-only turn cannot change files or run commands that do. */
  readOnly: boolean;
  /** The session to go on in. Without one, the turn gets a fresh context. */
  session?: string | undefined;
  /** As the runtime spells it. Without one, the user's own choice applies. */
  model?: string | undefined;
  /** This turn's share of the cost budget, for a runtime that tells the price only when the turn ends. */
  maxCost?: number | undefined;
  /** The command lines that will judge the work, for a runtime that must be told which commands the agent may run. */
  checks?: readonly string[] | undefined;
  /** A name for a new session. */
  title: string;
}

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

/** Something that happened to the user's session between turns. */
export type Disturbance = "interrupted" | "deleted" | "crashed";

/** One runtime, opened for one run. */
export interface Agent {
  /**
   * Takes one turn; several may run at once. Failures of the provider or the host are results, not rejections.
   * When `signal` aborts, the turn and its subagents are stopped, and only then does this resolve.
   */
  turn(request: TurnRequest, report: (activity: Activity) => void, signal: AbortSignal): Promise<TurnEnd>;
  /** True if nothing keeps this role's read-only turns from writing, so that the engine must take their writes back. */
  readerCanWrite?(role: Role): boolean;
  /** Registers the listener for what happens outside any turn. Only runtimes with a live user session have this. */
  watch?(listener: (disturbance: Disturbance) => void): void;
  /** Releases whatever opening it took. */
  close(): Promise<void>;
}
