import * as z from "zod";
import { joinParts } from "../../core/signals.ts";
import type { TurnEnd } from "../../core/turn.ts";
import type { Activity, ToolCall } from "../../engine/agent.ts";
import { toOneLine } from "../../lib/text.ts";

export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number(),
  cache: z.object({ read: z.number(), write: z.number() }),
});

/** OpenCode prices each step as it ends, so a step without a price will never get one. */
export function describeUsage({ input, output, reasoning, cache }: z.infer<typeof tokensSchema>, cost = 0): Activity[] {
  const tokens = input + output + reasoning + cache.read + cache.write;
  const usage: Activity = { kind: "usage", usage: { cost, tokens } };
  return cost === 0 && tokens > 0 ? [usage, { kind: "uncounted", measure: "price" }] : [usage];
}

export function describeToolCall(name: string, { description, ...input }: Record<string, unknown>): ToolCall {
  const subject = input.command ?? input.filePath ?? input.pattern ?? input.path ?? input.url ?? description ?? "";
  return { kind: "tool", name, summary: toOneLine(String(subject), 200), input: JSON.stringify(input) };
}

/** One answer of the model's. */
export interface ModelStep {
  texts: Map<string, string>;
  callsTools: boolean;
  /** Why the model stopped, once it has. */
  finish?: string | undefined;
}

/** The model did not get to the end of what it was saying. */
const CUT_SHORT = ["length", "content-filter", "error"];

/**
 * A turn has several closing steps when the host compacts and continues, or the user types into it. It has none if its
 * last step was cut short, since the missing words might have taken a promise or a verdict back.
 */
export function assembleReply(steps: ModelStep[]): TurnEnd {
  const whole = !CUT_SHORT.includes(steps.at(-1)?.finish ?? "");
  const joinTexts = (closing: boolean): string =>
    steps
      .filter((step) => (whole && !step.callsTools) === closing)
      .map((step) => joinParts([...step.texts.values()]))
      .filter(Boolean)
      .join("\n\n");
  return { ended: "replied", text: joinTexts(true), earlierText: joinTexts(false) };
}
