import { isCancel, select, text } from "@clack/prompts";
import { toOneLine } from "../../lib/text.ts";
import type { Question } from "../../modes/mode.ts";

const OWN_WORDS = "";

/** Undefined if the person presses Ctrl-C or the signal aborts. */
export async function askInTerminal(
  { choices, open, ...question }: Question,
  signal: AbortSignal,
): Promise<string | undefined> {
  const common = { message: toOneLine(question.text, 600), signal, output: process.stderr };
  const options = [
    ...choices.map((value) => ({ value, label: toOneLine(value, 200) })),
    ...(open ? [{ value: OWN_WORDS, label: "Something else…" }] : []),
  ];
  const picked = choices.length > 0 ? await select({ ...common, options }) : OWN_WORDS;
  const answer =
    picked === OWN_WORDS
      ? await text({ ...common, validate: (value) => (value?.trim() ? undefined : "Type an answer.") })
      : picked;
  return isCancel(answer) ? undefined : answer.trim();
}
