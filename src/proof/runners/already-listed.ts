// A runner with a hook may also write TAP or JUnit XML, where the same tests go by longer names.
import { basename } from "node:path";
import type { TestResult } from "../ledger.ts";

const LONGEST_NAME = 60;

const splitWords = (text: string): string[] => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).slice(-LONGEST_NAME);

export const spellShortName = ({ titles, variant }: TestResult): string => `${titles.at(-1) ?? ""} ${variant ?? ""}`;

/** Returns a function that tells whether most of a report's names end in that of a listed test, or of its file. */
export function indexListed(listed: readonly TestResult[]): (names: readonly string[]) => boolean {
  let known: Set<string> | undefined;
  function collect(): Set<string> {
    const files = [...new Set(listed.map(({ file }) => basename(file ?? "")))];
    const names = [...listed.map(spellShortName), ...files, ...files.map((file) => file.replace(/\.\w+$/, ""))];
    return new Set(names.map((name) => splitWords(name).join(" ")));
  }
  function isKnown(name: string): boolean {
    known ??= collect();
    const words = splitWords(name);
    return words.some((_, start) => known?.has(words.slice(start).join(" ")));
  }
  return (names) => listed.length > 0 && names.filter(isKnown).length * 2 >= names.length;
}
