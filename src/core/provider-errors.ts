// What a model provider's error means, by the documentation of OpenAI, Anthropic, Google, OpenRouter and Copilot.
// An error that is not known here takes the ladder, so a wording is listed only where the ladder would do worse.
import { toOneLine } from "../lib/text.ts";
import type { Failure } from "./turn.ts";

/** As much of a provider's error as a runtime passes on. */
interface ProviderError {
  /** The provider's or the runtime's own words, never the agent's. */
  message: string;
  status?: number | undefined;
  /** The response's body and any error codes. They are searched, and not shown. */
  details?: string | undefined;
  retryAfterMs?: number | undefined;
}

type Cause = NonNullable<Failure["cause"]>;
type Meaning = Cause | "outage" | "overflow" | "unknown";

const REMEDIES: Record<Exclude<Cause, "limit">, string> = {
  credit: "Add credit or raise the spending limit with the provider, or choose another model.",
  model: "Check the model's name, and pick another with --model if need be.",
  login: "Check the provider's API key or log in again.",
  region: "The provider does not serve this region. Choose another with --model.",
  tools:
    "This model needs OpenCode's usual tools in each request. Turn none of them off and run `ralph-loop install`, or choose another with --model or --review-model.",
};

const joinPatterns = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Wordings that decide before the HTTP status does, since one status has several causes. The first match counts. */
const WORDINGS: [RegExp, Meaning][] = [
  [/FreeTierError|free tier can only be used/i, "tools"],
  // OpenRouter answers 402 while requests under way reserve the credit. That passes when they finish.
  [/in.flight.budget|in-flight requests/i, "limit"],
  // Google's limit per minute reads like OpenAI's empty account. Only these three Google errors outlast a wait.
  [/Quota exceeded for metric.*limit: 0\b|prepayment credits|spending cap/i, "credit"],
  [/RESOURCE_EXHAUSTED|ai\.google\.dev/, "limit"],
  [
    joinPatterns(
      /insufficient[ _](quota|credits?|balance|funds)|credit.balance|billing_(error|hard_limit|not_active)/,
      /spend_limit|organization_usage_limit|exceeded your current quota|Quota exceeded\. Check your plan/,
      /budget has been exceeded|key limit exceeded|used all available credits/,
      /reached your (specified )?(workspace )?API usage limits/,
    ),
    "credit",
  ],
  [
    joinPatterns(
      /model_not_(found|supported)|not a valid model|No endpoints found|is not found for API version/,
      /\bmodel( \S+)? (does not exist|(is |was )?not found)|requested model is not supported|unknown model/,
    ),
    "model",
  ],
  [/invalid_api_key|API_KEY_INVALID|API key not valid/i, "login"],
  [/unsupported_country|territory not supported|location is not supported/i, "region"],
  // A request that is larger than OpenAI's whole limit for a minute comes as a 429, and no wait makes it fit.
  [/context_length_exceeded|max_prompt_tokens_exceeded|Request too large for/i, "overflow"],
];

/** These count only where no status says more: a limit may come as 403, and a lost connection has none. */
const LIMIT = /(rate|usage).?limit|too many requests|quota/i;
const OUTAGE = joinPatterns(
  /ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|socket|network|connect|fetch failed|time(d )?.?out|terminated/,
  /overloaded|capacity|high demand|unavailable|upstream|server.error/,
);

function interpretStatus(status: number | undefined, text: string): Meaning | undefined {
  if (status === 401) return "login";
  if (status === 402) return "credit";
  if (status === 413) return "overflow";
  if (status === 429) return "limit";
  if (status === 408 || status === 409 || (status ?? 0) >= 500) return "outage";
  if ((status === undefined || status === 403) && LIMIT.test(text)) return "limit";
  if (status === undefined) return OUTAGE.test(text) ? "outage" : undefined;
  // A 404 may as well be about one item of the session.
  return status === 404 && /\bmodel\b/i.test(text) ? "model" : "unknown";
}

/** An error that comes after HTTP 200, in the stream, may carry its status as its code. */
function findStatus({ status = 0 }: ProviderError, text: string): number | undefined {
  if (status >= 400) return status;
  const code = /"code":\s*"?([45]\d\d)\b/.exec(text)?.[1];
  return code ? Number(code) : undefined;
}

function interpret(text: string, status: number | undefined, retryAfterMs = 0): Meaning | undefined {
  const meaning = WORDINGS.find(([pattern]) => pattern.test(text))?.[1] ?? interpretStatus(status, text);
  // Whatever else it says, a provider that names a time has asked for a wait.
  return (meaning ?? "unknown") === "unknown" && retryAfterMs > 0 ? "limit" : meaning;
}

/** The failure that an error stands for, with its remedy. Undefined if neither its words nor its status tell. */
export function interpretProviderError(error: ProviderError): Failure | undefined {
  const { retryAfterMs } = error;
  const text = `${error.message}\n${error.details ?? ""}`;
  const status = findStatus(error, text);
  const meaning = interpret(text, status, retryAfterMs);
  if (!meaning) return undefined;
  // The core keeps 400 characters, and the remedy has to be among them.
  const said = toOneLine(error.message, 220);
  if (meaning === "overflow") return { kind: "overflow", message: said };
  if (meaning === "outage") return { kind: "transient", message: said, retryAfterMs };
  if (meaning === "limit") return { kind: "transient", cause: meaning, message: said, retryAfterMs };
  const words = `${said.replace(/\.+$/, "")}${status ? ` (HTTP ${status})` : ""}.`;
  if (meaning !== "unknown") return { kind: "permanent", cause: meaning, message: `${words} ${REMEDIES[meaning]}` };
  const advice = status === 404 ? " Check the model's name and the provider's address." : "";
  return { kind: "unknown", message: words + advice };
}
