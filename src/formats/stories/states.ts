// The words with which authors say how a story stands.
import { toPlainWord } from "../../lib/text.ts";

export type State = "done" | "pending" | "aside";

const WORDS: Record<State, string> = {
  done: "done completed complete pass passed passing finished closed resolved implemented verified merged fixed ✅ ✔ ✓ ☑",
  pending: `pending notstarted partial todo open new ready planned backlog inprogress blocked failed failing doing wip
    draft active started queued unstarted incomplete notdone notimplemented notcomplete fail readyfordev ⬜ 🚧 🔄 ⏳ 🔲`,
  aside: `cancelled canceled deferred postponed wontfix wontdo notplanned skipped skip dropped abandoned obsolete rejected
    superseded duplicate descoped outofscope onhold future icebox archived removed deleted tombstone ⏭ 🚫`,
};
const STATES = new Map(
  (["done", "pending", "aside"] as const).flatMap((state) => WORDS[state].split(/\s+/).map((word) => [word, state])),
);

export const toStateWord = (text: string): string =>
  toPlainWord(text.normalize("NFKC")).replace(/\.$|['’]|\ufe0f/g, "");

/** Undefined for a word that we do not know. */
export const classifyState = (text: string): State | undefined => STATES.get(toStateWord(text));

/** The word in the letter case of `model`. */
export function matchCase(model: string, word: string): string {
  if (model === model.toLowerCase()) return word;
  return model === model.toUpperCase() ? word.toUpperCase() : word.charAt(0).toUpperCase() + word.slice(1);
}
