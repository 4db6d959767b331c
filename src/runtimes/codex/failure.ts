import * as z from "zod";
import { interpretProviderError } from "../../core/provider-errors.ts";
import type { Failure } from "../../core/turn.ts";
import { toOneLine } from "../../lib/text.ts";
import { toRetryDelay } from "../output.ts";

/** A transcript's `codex_error_info`: a name, or for trouble with the connection a name with an HTTP status. */
export const ErrorInfo = z.union([
  z.string(),
  z.record(z.string(), z.object({ http_status_code: z.number().nullish() })),
]);

/** What the transcript adds to the bare message on standard output. */
export interface Clues {
  info?: z.infer<typeof ErrorInfo> | undefined;
  /** When the usage limits that are used up end, in seconds since 1970. */
  resetsAt?: number | undefined;
}

const extractStatus = (said: string): number | undefined =>
  Number(/^(?:unexpected|exceeded .* last) status:? (\d+)/.exec(said)?.[1]) || undefined;

/** What the error in a notice such as "Reconnecting... 1/5 (unexpected status 402 …)" means, if that can be told. */
export function readRetryFailure(notice: string): Failure | undefined {
  const message = /\((.*)\)$/s.exec(notice)?.[1] ?? "";
  return interpretProviderError({ message, status: extractStatus(message) });
}

/** `said` is the message of `turn.failed`: Codex's own words or the provider's, never the agent's. */
export function readCodexFailure(said: string, { info, resetsAt }: Clues): Failure {
  const message = toOneLine(said, 600);
  const name = typeof info === "string" ? info : "";
  const connection = typeof info === "object" ? Object.values(info)[0] : undefined;
  if (name === "context_window_exceeded" || said.startsWith("Codex ran out of room"))
    return { kind: "overflow", message };
  const status = connection?.http_status_code ?? extractStatus(said);
  const failure = interpretProviderError({ message: said, status, details: name, ...toRetryDelay(resetsAt) });
  if (failure) return failure;
  if (connection) return { kind: "transient", message };
  const remedy = "Check the model's name, `codex login status` and Codex's config.toml.";
  return { kind: "unknown", message: `${toOneLine(said, 300).replace(/\.$/, "")}. ${remedy}` };
}
