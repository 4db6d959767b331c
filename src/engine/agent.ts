import type { Activity, ToolCall } from "../core/activity.ts";
import type { Role, TurnEnd } from "../core/turn.ts";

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

export type { Activity, ToolCall };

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
