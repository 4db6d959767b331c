import * as z from "zod";
import { interpretProviderError } from "../../../core/provider-errors.ts";
import type { Failure } from "../../../core/turn.ts";
import { parseJson } from "../../../lib/json.ts";
import type { HostError } from "./events.ts";

/** The host passes on an error from the provider's stream as that error's JSON. */
const streamErrorSchema = z.union([
  z.string(),
  z.object({ message: z.string().catch("") }).transform((e) => e.message),
]);

/** The provider's own words in a message of the host's. */
export const extractWords = (message: string): string =>
  (parseJson(streamErrorSchema, message) || message).split("\n")[0] ?? "";

/** What the error behind one of the host's retries means. The host tells only its message. */
export const readRetryFailure = (message: string): Failure | undefined =>
  interpretProviderError({ message: extractWords(message), details: message });

function readHostFailure(name: string, message: string): Failure | undefined {
  if (name === "ContextOverflowError") return { kind: "overflow", message };
  if (name === "ProviderAuthError")
    return { kind: "permanent", cause: "login", message: `${message} Log in with \`opencode auth login\`.` };
  if (name === "APIError") return undefined;
  if (/Model not found/.test(message))
    return { kind: "permanent", cause: "model", message: `${message} Pick one from \`opencode models\` with --model.` };
  if (/No providers/.test(message))
    return { kind: "permanent", message: "OpenCode has no model provider. Add one with `opencode auth login`." };
  if (/Agent not found/.test(message)) return { kind: "permanent", message: `${message}. Pick one with --agent.` };
  return undefined;
}

export function readFailure({ name, data }: HostError): Failure {
  const said = data.message ?? name;
  const message = extractWords(said);
  const retryAfterMs = Number(data.responseHeaders?.["retry-after"]) * 1000 || undefined;
  const details = `${said} ${data.responseBody ?? ""}`;
  const failure =
    readHostFailure(name, message) ??
    interpretProviderError({ message, status: data.statusCode, details, retryAfterMs });
  // The host knows of providers that give a passing fault such a status as 404.
  const byStatusAlone =
    failure?.kind === "permanent" && interpretProviderError({ message, details })?.kind !== "permanent";
  if (failure && !(data.isRetryable && (byStatusAlone || failure.kind === "unknown"))) return failure;
  // A provider that breaks off its answer had taken the key, the model and the request.
  const brokeOff = name === "APIError" || data.isRetryable || parseJson(streamErrorSchema, said) !== undefined;
  return brokeOff ? { kind: "transient", message, retryAfterMs } : { kind: "unknown", message };
}
