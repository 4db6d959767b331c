// Writes and reads lines for the shell. A name from the project stays text in them.
import { shellWord } from "../../lib/shell-line.ts";

export const IS_WINDOWS = process.platform === "win32";

export function quote(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return IS_WINDOWS ? `"${word.replaceAll('"', "")}"` : shellWord(word);
}

export const joinWords = (words: readonly string[]): string => words.map(quote).join(" ");

export function inFolder(folder: string, line: string): string {
  if (folder === ".") return line;
  return `cd ${quote(folder.startsWith("-") ? `./${folder}` : folder)} && ${line}`;
}

/** A path to a program of the project, as the shell needs it to start the program. */
export function spellProgram(path: string): string {
  if (IS_WINDOWS) return quote(path).replaceAll("/", "\\");
  return quote(path.includes("/") ? path : `./${path}`);
}

/** Whether a script ends in one of the plain ways of succeeding whatever its commands did. */
export const hidesFailure = (script: string): boolean => /(?:\|\||;) *(?:true|:|exit 0|echo\b[^;&|]*) *$/.test(script);

/** The line that opens a Makefile's rule, and the lines of its recipe. Empty if there is no such rule. */
export function readMakeRule(makefile: string, target: string): string[] {
  const rules = makefile.replaceAll("\\\n", " ").split(/\n(?!\t)/);
  const rule = rules.find((text) => text.split(/ *:(?!=)/)[0] === target && text.includes(":"));
  return rule?.split("\n\t") ?? [];
}
