// What an agent's errors mean. Each passes its provider's on in another way.
import * as z from "zod";
import { providerFailure } from "../../core/provider-errors.ts";
import type { Failure } from "../../core/turn.ts";
import { messageOf } from "../../lib/errors.ts";
import { oneLine } from "../../lib/text.ts";
import { AgentGone } from "./process.ts";
import type { Profile } from "./profiles.ts";

/** The protocol's code for a missing login. */
const AUTH_REQUIRED = -32000;
/** The protocol's codes for a request that the agent cannot take. */
const BAD_REQUEST = [-32600, -32601, -32602];
const LOGIN = /authenticat|unauthori[sz]ed|not (logged|signed) in|api key|\blog ?in\b/i;
const BUSY =
  /rate.?limit|too many requests|overloaded|quota|capacity|time(d )?out|connect|network|fetch failed|unavailable/i;

const errorSchema = z.object({ code: z.number().catch(0), data: z.unknown().optional() });

function failureOfWords(said: string, details: string, code: number, { login }: Profile): Failure {
  const status =
    code >= 400 && code < 600
      ? code
      : Number(/(?:^|HTTP |status(?: code)?:? |[Ee]rror: )([45]\d\d)\b/.exec(said)?.[1]) || undefined;
  const known = providerFailure({ message: said, details, status });
  const words = oneLine(said, 220).replace(/\.$/, "");
  if (code === AUTH_REQUIRED || known?.cause === "login" || (!known && LOGIN.test(said)))
    return { kind: "permanent", cause: "login", message: `${words}. To log in, ${login}.` };
  if (known) return known;
  if (BUSY.test(said)) return { kind: "transient", message: words };
  // With no word of a provider's trouble, a night of new tries would most likely meet the same error.
  const remedy = BAD_REQUEST.includes(code)
    ? "Check that the agent is up to date"
    : "Check the agent's login, model and settings";
  return { kind: "permanent", message: `${words}. ${remedy}.` };
}

export function failureOf(error: unknown, profile: Profile): Failure {
  if (error instanceof AgentGone) return error.failure;
  const { code, data } = errorSchema.safeParse(error).data ?? { code: 0 };
  const more = z.object({ details: z.string() }).safeParse(data).data?.details;
  const said = [messageOf(error).replace(/^Internal error:? ?/, ""), more].filter(Boolean).join(": ");
  return failureOfWords(said || "The agent reported an internal error", JSON.stringify(data) ?? "", code, profile);
}

/**
 * For a closing message that came in one piece, as an agent's own report of an error does and a model's words do not.
 * Undefined unless it is such a report.
 */
export function failureInReply(text: string, profile: Profile): Failure | undefined {
  const [, isApi, said] = /^\[?(API )?Error: (.{1,2000})$/s.exec(text.trim()) ?? [];
  if (!said || said.includes("<promise>")) return undefined;
  // A model may begin with "Error:" too, when it speaks of a test.
  const isProviders = /^(?:HTTP )?[45]\d\d\b|rate.?limit|quota|api key/i.test(said);
  return isApi || isProviders || profile.asides ? failureOfWords(said, "", 0, profile) : undefined;
}
