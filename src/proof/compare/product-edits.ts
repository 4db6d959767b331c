// Whether a change to the product accounts for a change to what the tests expect.
import { pairUp } from "../bag.ts";
import type { Sources } from "./sources.ts";

export interface ProductEdits {
  /** Some code of the product changed. Comments do not count. */
  exist: boolean;
  /**
   * Whether the two texts differ only in words that the product's changed lines hold too, or that are in `inputs`.
   * That is so when a message is reworded in both places.
   */
  rewords(old: string, now: string, inputs?: string): boolean;
}

const splitWords = (text: string): string[] => text.replace(/\\[nrtsdw]/g, " ").match(/[\p{L}\p{N}]+|[^\s\\]/gu) ?? [];

export function findProductEdits({ before, after }: Sources): ProductEdits {
  const listLines = (sources: Sources["before"]): string[] =>
    sources
      .filter(({ side }) => side === "product")
      // Rust's tests stand at the end of the product's files.
      .flatMap(({ text }) => (text.split(/^#\[cfg\(test\)\]\nmod \w+ \{/m)[0] ?? "").split("\n"))
      .map((line) => line.trim())
      .filter((line) => line !== "" && !/^(?:\/[/*]|\*|# )/.test(line));
  const { lost, gained } = pairUp(listLines(before), listLines(after), [(line) => line]);
  const vocabulary = new Set([...lost, ...gained].flatMap(splitWords));
  const exist = vocabulary.size > 0;
  return {
    exist,
    rewords(old, now, inputs = "") {
      const echoed = new Set(splitWords(inputs));
      const edit = pairUp(splitWords(old), splitWords(now), [(word) => word]);
      const isAccounted = (word: string): boolean =>
        !/^\d/.test(word) && (vocabulary.has(word) || echoed.has(word) || /^\W$/.test(word));
      return exist && [...edit.lost, ...edit.gained].every(isAccounted);
    },
  };
}
