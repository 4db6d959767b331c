import * as z from "zod";
import { joinParts } from "../../../core/signals.ts";
import { oneLine } from "../../../core/text.ts";
import type { TurnEnd } from "../../../core/turn.ts";
import type { Activity } from "../../../engine/agent.ts";

export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number(),
  cache: z.object({ read: z.number(), write: z.number() }),
});

export function usageActivity({ input, output, reasoning, cache }: z.infer<typeof tokensSchema>, cost = 0): Activity {
  return { kind: "usage", usage: { cost, tokens: input + output + reasoning + cache.read + cache.write } };
}

export function toolActivity(name: string, { description, ...input }: Record<string, unknown>): Activity {
  const subject = input.command ?? input.filePath ?? input.pattern ?? input.path ?? input.url ?? description ?? "";
  return { kind: "tool", name, summary: oneLine(String(subject), 200), input: JSON.stringify(input) };
}

/** One answer of the model's. */
export interface Step {
  texts: Map<string, string>;
  callsTools: boolean;
}

/** A turn has several closing steps when the host compacts and continues, or the user types into it. */
export function replyOf(steps: Step[]): TurnEnd {
  const said = (closing: boolean): string =>
    steps
      .filter((step) => step.callsTools !== closing)
      .map((step) => joinParts([...step.texts.values()]))
      .filter(Boolean)
      .join("\n\n");
  return { ended: "replied", text: said(true), earlierText: said(false) };
}
