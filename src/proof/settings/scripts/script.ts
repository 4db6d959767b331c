import type { ProjectVersion } from "../project.ts";

/** A package's script, a task, a shell file, or commands that are given inline. */
export interface Script {
  /** Undefined for commands that are given inline. */
  file?: string;
  /** Undefined for a whole file. */
  name?: string;
  folder: string;
  /** Each is the text for one shell. A dash before it tells the caller to ignore its failure, as in a Makefile. */
  lines: string[];
  /** The prerequisites, which run before the lines. */
  needs?: Script[];
  /** The variables of the file that holds the script. */
  env?: Record<string, string>;
  /** The script's `$1`, `$2` and so on. */
  args?: readonly string[];
  /** Options of the shell itself, such as `-e` or `-o pipefail`. */
  flags?: string;
}

/** Finds the scripts that a command calls. Undefined if it calls none, or one that is not there. */
export type FindScripts = (
  words: readonly string[],
  folder: string,
  project: ProjectVersion,
) => Promise<Script[] | undefined>;

export const isSameScript = (one: Script, other: Script): boolean => one.file === other.file && one.name === other.name;

/** Joins words into a line that `listShellCommands` reads back as the same words. The line is never run. */
export const spellWords = (words: readonly string[]): string =>
  words.map((word) => (/^[\w@%+=:,./*-]+$/.test(word) ? word : `'${word}'`)).join(" ");

/** Makes two words of each `--name=value`. */
export const splitOptions = (words: readonly string[]): string[] =>
  words.flatMap((word) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? word);

export const listValues = (words: readonly string[], option: RegExp): string[] =>
  words.filter((_, index) => option.test(words[index - 1] ?? ""));

/** The words that are neither an option nor the value of one that matches `takesValue`. */
export const listOperands = (words: readonly string[], takesValue: RegExp): string[] =>
  words.filter((word, index) => !word.startsWith("-") && !takesValue.test(words[index - 1] ?? ""));
