// Follows one turn: the agent's updates become activities, and its asks get their answers.
import { oneLine } from "../../core/text.ts";
import type { TurnEnd } from "../../core/turn.ts";
import type { ToolCall, TurnRequest } from "../../engine/agent.ts";
import { failed, Speech, toolCall } from "../output.ts";
import type { Report } from "../runtime.ts";
import { failureInReply } from "./failures.ts";
import { type Ask, type ToolUpdate, textIn, type Update } from "./messages.ts";
import { commandOf, isAllowed } from "./permissions.ts";
import type { Profile } from "./profiles.ts";

const ENDED = ["completed", "failed"];
/** An agent that says that it tries again is still waiting for its provider. */
const RETRYING = /\bretry(ing)?\b|attempt \d+ ?(of|\/)/i;

interface Call {
  known: ToolUpdate;
  reported?: ToolCall;
}

interface TurnContext {
  request: TurnRequest;
  profile: Profile;
  approvesAll: boolean;
  report: Report;
  /** The session's cost so far, and the tokens of one request, where updates tell them. */
  spent(usage: { sessionCost?: number | undefined; tokens?: number | undefined }): void;
}

export class Turn {
  /** When it last gave a sign of work. */
  activeAt = performance.now();
  /** What it has printed, besides messages, since then. */
  stray: string | undefined;
  /** The last thing that happened is that we refused an ask. */
  wasRefused = false;
  readonly #speech = new Speech();
\1  readonly #refused = new Set<string>();\n