export type Role = "worker" | "reviewer" | "planner" | "tester" | "judge" | "debugger" | "merger";

export interface Usage {
  /** US dollars. Zero with tokens above zero means that the price is unknown. */
  cost: number;
  tokens: number;
}

export const NO_USAGE: Usage = { cost: 0, tokens: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return { cost: a.cost + b.cost, tokens: a.tokens + b.tokens };
}

/** Why the provider or the host could not give a turn. ladder.ts decides what follows. */
export interface Failure {
  /**
   * `permanent` is known to need a person (a bad key, an unknown model); `transient` ends by itself (429, 5xx, no
   * network); `overflow` is a context that no longer fits; `crashed` is an agent that went away, and that the next turn
   * starts again. All else is `unknown`, which is the kind to give in doubt.
   */
  kind: "permanent" | "transient" | "overflow" | "crashed" | "unknown";
  /** The cause and, where it is known, the remedy. */
  message: string;
  /**
   * What the provider objects to. A permanent failure is about the account's `credit`, the `model`, the `login`, the
   * user's `region` or the `tools` that the request lacked, and a fallback model may help with any of those. A
   * transient one is about a `limit`, or else is an outage.
   */
  cause?: "credit" | "model" | "login" | "region" | "tools" | "limit";
  /** How long the provider has asked us to wait. */
  retryAfterMs?: number | undefined;
  /** It has had its tries on this model already, so the fallback is next. */
  hasBeenRetried?: boolean;
}

type Ending =
  /** `text` is the closing assistant text; `earlierText` is what was said between tool calls. */
  | { ended: "replied"; text: string; earlierText: string }
  | { ended: "failed"; failure: Failure }
  /** Aborted, by the user or by the caller's signal. */
  | { ended: "interrupted" }
  /** A person refused a permission, which ended the turn. */
  | { ended: "denied" }
  /** The session was deleted. */
  | { ended: "deleted" };

/** How a runtime's turn ends. */
export type TurnEnd =
  | Ending
  /** The host stopped the agent, for something that the agent can do differently next time. */
  | { ended: "stopped"; cause: string }
  /** The turn has used up the `maxCost` of its request. */
  | { ended: "spent" };

/** How a turn ends for the core. `timeout` is one that was stopped: at its time limit, or earlier for the `cause` given. */
export type TimedTurnEnd = Ending | { ended: "timeout"; cause?: string };
