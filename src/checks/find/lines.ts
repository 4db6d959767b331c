// Writes lines for the shell, in which a name from the project stays text.
import { quoteForShell } from "../../lib/shell-line.ts";

export const IS_WINDOWS = process.platform === "win32";

export function quote(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return IS_WINDOWS ? `"${word.replaceAll('"', "")}"` : quoteForShell(word);
}

export const joinWords = (words: readonly string[]): string => words.map(quote).join(" ");

export function spellInFolder(folder: string, line: string): string {
  if (folder === ".") return line;
  return `cd ${quote(folder.startsWith("-") ? `./${folder}` : folder)} && ${line}`;
}

/** A path to a program of the project, as the shell needs it to start the program. */
export function spellProgram(path: string): string {
  if (IS_WINDOWS) return quote(path).replaceAll("/", "\\");
  return quote(path.includes("/") ? path : `./${path}`);
}
