// A shell turns `--protect src/*.js` into several words. Only the first would be protected, and the rest taken for the task.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../lib/errors.ts";
import { listSome, toOneLine } from "../lib/text.ts";
import type { Flag } from "./arguments.ts";

/** Throws InputError if the words after a pattern's flag look like more matches of one glob. `text` is all the words. */
export function refuseExpandedGlob({ flag, value = "", followers = [] }: Flag, text: string, directory: string): void {
  const exists = (word: string): boolean => word !== "" && existsSync(resolve(directory, word));
  const end = followers.findIndex((word) => !exists(word));
  const paths = end < 0 ? followers : followers.slice(0, end);
  const [next] = paths;
  if (next === undefined || !exists(value)) return;
  // A single path that looks different may be intended: a story file, or the first word of an unquoted task.
  const isAlike = next.at(0) === value.at(0) || next.at(-1) === value.at(-1);
  const opensText = text === followers.join(" ") && !followers.some((word) => /\s/.test(word));
  if (paths.length === 1 && !isAlike && opensText) return;
  const first = toOneLine(value, 80);
  const others = toOneLine(listSome(paths), 120);
  throw new InputError(
    `${flag} takes one pattern, but ${first} is followed by ${others}, as when the shell expands a glob. Put the glob in quotes, or repeat ${flag}. If these words are meant as they are, put -- before them.`,
  );
}
