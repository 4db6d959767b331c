// What the runtimes share in reading an agent's output.
import * as z from "zod";
import type { Failure, TurnEnd } from "../core/turn.ts";
import type { ToolCall } from "../engine/agent.ts";
import { parseJson } from "../lib/json.ts";
import { toOneLine } from "../lib/text.ts";

export const REFUSAL = "Refused: nobody is here to approve this. Find another way, or report that you are blocked.";

export const toFailedEnd = (failure: Failure): TurnEnd => ({ ended: "failed", failure });

/** A wait until a time in seconds since 1970, for spreading into a Failure. */
export function toRetryDelay(seconds: number | undefined): Pick<Failure, "retryAfterMs"> {
  const retryAfterMs = (seconds ?? 0) * 1000 - Date.now();
  return retryAfterMs > 0 ? { retryAfterMs } : {};
}

const SUBJECTS = ["cmd", "command", "file_path", "pattern", "path", "url", "query", "description", "message"];

/** `input` is the call's arguments: JSON as a rule, and free text for some of Codex's tools. */
export function toToolCall(name: string, input: string): ToolCall {
  const fields = parseJson(z.record(z.string(), z.unknown()), input);
  const subject = SUBJECTS.map((key) => fields?.[key]).find((value) => typeof value === "string");
  return { kind: "tool", name, summary: toOneLine(subject ?? input, 200), input };
}

/** Keeps the agent's closing text apart from what it said on the way. */
export class Speech {
  private readonly earlier: string[] = [];
  private closing = "";

  add(text: string): void {
    this.closing += text;
  }

  /** The agent has gone on working, so what it has said so far is not its closing text. */
  markEarlier(): void {
    if (this.closing.trim()) this.earlier.push(this.closing.trim());
    this.closing = "";
  }

  reply(): TurnEnd {
    return { ended: "replied", text: this.closing.trim(), earlierText: this.earlier.join("\n\n") };
  }
}
