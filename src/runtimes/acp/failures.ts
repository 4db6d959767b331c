// What an ACP agent's errors mean. Each agent passes on its provider's errors in its own way.
import * as z from "zod";
import { interpretProviderError } from "../../core/provider-errors.ts";
import type { Failure } from "../../core/turn.ts";
import { getMessage } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { toRetryDelay } from "../output.ts";
import { timeSchema } from "./messages.ts";
import { AgentGone } from "./process.ts";
import type { Profile } from "./profiles.ts";

/** The protocol's codes for a missing login, and for a quota that is used up. */
const AUTH_REQUIRED = -32000;
const QUOTA_EXCEEDED = -32003;
const LOGIN = /authenticat|unauthori[sz]ed|not (logged|signed) in|api key|\blog ?in\b/i;
const OVERFLOW = /prompt is too long|context window/i;
const STATUS = /(?:^|HTTP |status(?: code)?:? |[Ee]rror: )([45]\d\d)\b/;
const PROVIDERS_WORDS =
  /(HTTP|status(?: code)?|error):? \(?(40[1-3]|429|5\d\d)\b|(rate|usage).?limit\b|too many requests|overloaded|unavailable|disconnected/i;
/** A text of more characters than this is a model's reply, and not the program's report of an error. */
const LONGEST_REPORT = 2000;

const errorSchema = z.object({ code: z.number().catch(0), data: z.unknown().optional() });
const dataSchema = z.object({ details: z.string().catch(""), resetsAt: timeSchema });

interface AgentError {
  message: string;
  code?: number;
  details?: string;
  retryAfterMs?: number | undefined;
}

function interpret({ message, code = 0, details, retryAfterMs }: AgentError, { login }: Profile): Failure {
  const status = code >= 400 && code < 600 ? code : Number(STATUS.exec(message)?.[1]) || undefined;
  const known = interpretProviderError({ message, details, status, retryAfterMs });
  const words = toOneLine(message, 220).replace(/\.$/, "");
  // A limit on spending that names no end needs a person.
  if (code === QUOTA_EXCEEDED && (retryAfterMs || known?.cause !== "credit"))
    return { kind: "transient", cause: "limit", message: words, retryAfterMs };
  const lacksLogin = known ? known.cause === "login" : code === AUTH_REQUIRED || LOGIN.test(message);
  if (lacksLogin) return { kind: "permanent", cause: "login", message: `${words}. To log in, ${login}.` };
  if (known && known.kind !== "unknown") return known;
  return OVERFLOW.test(message) ? { kind: "overflow", message: words } : { kind: "unknown", message: `${words}.` };
}

/** `quotaEndsAt` is when the agent has last said that its used-up quota returns, in seconds since 1970. */
export function readFailure(error: unknown, profile: Profile, quotaEndsAt?: number): Failure {
  if (error instanceof AgentGone) return error.failure;
  const { code, data } = errorSchema.safeParse(error).data ?? { code: 0 };
  const { details, resetsAt } = dataSchema.safeParse(data).data ?? {};
  const said = [getMessage(error).replace(/^Internal error:? ?/, ""), details].filter(Boolean).join(": ");
  const wait = toRetryDelay(resetsAt ?? (code === QUOTA_EXCEEDED ? quotaEndsAt : undefined));
  const message = said || "The agent reported an internal error";
  return interpret({ message, code, details: JSON.stringify(data) ?? "", ...wait }, profile);
}

/** How a turn ended that the agent calls ordinary. */
export interface Ending {
  /**
   * The closing text, in the pieces in which it came. A program's own report comes whole, and a model's words do not.
   */
  pieces: readonly string[];
  /** What the agent's program, and not its model, has said after the closing text. */
  notice: string;
  /** The agent called a tool, or said something before the closing text. */
  hasWorked: boolean;
  /** The agent has reported tokens for the turn. */
  hasTokens: boolean;
}

function isReportOfError(text: string, { hasWorked, hasTokens }: Ending, profile: Profile): boolean {
  if (text.length > LONGEST_REPORT || text.includes("<promise>")) return false;
  if (/^\[?API Error: |^unexpected status [45]\d\d/.test(text)) return true;
  // A model may begin with "Error:" too, when it speaks of a test.
  const said = /^\[?Error: (.+)/s.exec(text)?.[1];
  if (said && (profile.asides || /^(?:HTTP )?[45]\d\d\b|rate.?limit|quota|api key/i.test(said))) return true;
  // With no sign that a model took part, whatever reads as a provider's failure is one.
  if (hasWorked || hasTokens || text.includes("\n\n")) return false;
  return PROVIDERS_WORDS.test(text);
}

/** Undefined if the model has taken the turn. Some agents end a turn in the ordinary way when their provider fails. */
export function findFailureInEnding(ending: Ending, profile: Profile): Failure | undefined {
  const { pieces, notice, hasWorked } = ending;
  if (notice) return interpret({ message: notice }, profile);
  const last = pieces.at(-1)?.trim() ?? "";
  if (!hasWorked && !pieces.join("").trim())
    return { kind: "unknown", message: `${profile.title} ended its turn with no word and no tool call.` };
  const isWhole = pieces.length === 1 || profile.asides !== undefined;
  if (!isWhole || !isReportOfError(last, ending, profile)) return undefined;
  return interpret({ message: last.replace(/^\[?(API )?Error: /, "") }, profile);
}
