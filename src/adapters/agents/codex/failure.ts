import * as z from "zod";
import { oneLine } from "../../../core/text.ts";
import { type Failure, failureOfStatus } from "../../../core/turn.ts";
import { waitUntil } from "../output.ts";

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

const TRANSIENT_NAME = /usage_limit|rate_limit|server_error|overloaded/;
const TRANSIENT_MESSAGE =
  /^(stream disconnected|Connection failed)|hit your usage limit|high demand|at capacity|timed out/;

/** `said` is the message of `turn.failed`: Codex's own words or the provider's, never the agent's. */
export function codexFailure(said: string, { info, resetsAt }: Clues): Failure {
  const message = oneLine(said, 600);
  const name = typeof info === "string" ? info : "";
  const connection = typeof info === "object" ? Object.values(info)[0] : undefined;
  const status =
    connection?.http_status_code ?? Number(/^(?:unexpected|exceeded .* last) status:? (\d+)/.exec(said)?.[1]);
  if (name === "context_window_exceeded" || status === 413 || said.startsWith("Codex ran out of room")) {
    return { kind: "overflow", message };
  }
  // An empty account goes by the same name as a limit that ends by itself.
  if (said.startsWith("Quota exceeded")) return { kind: "permanent", message };
  if (status >= 400) return failureOfStatus(status, message);
  if (connection || TRANSIENT_NAME.test(name) || TRANSIENT_MESSAGE.test(said)) {
    return { kind: "transient", message, ...waitUntil(resetsAt) };
  }
  const remedy = "Check the model's name, `codex login status` and Codex's config.toml.";
  return { kind: "permanent", message: `${message.replace(/\.$/, "")}. ${remedy}` };
}
