// Keeps other people's words from acting where they are shown.
import { toPrintable } from "../lib/text.ts";

/** GitHub's runner obeys a line of a job's log that begins with two colons, or that holds `##[`. */
export const withoutWorkflowCommands = (text: string): string =>
  text.replace(/^([^\S\n]*):(?=:)/gm, "$1: ").replaceAll("##[", "## [");

const WORD_JOINER = "\u2060";

/** GitHub notifies whom a text mentions, and links or closes the issues that it names. An unseen mark stops that. */
export const withoutReferences = (text: string): string =>
  text.replace(/@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi, `$&${WORD_JOINER}`);

/** The value, with `change` made to each text in it. */
export function mapTexts<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_, each: unknown) => (typeof each === "string" ? change(each) : each));
}

/** The value without secrets and terminal escapes. */
export const cleanTexts = <T>(value: T, mask: (text: string) => string): T =>
  mapTexts(value, (text) => mask(toPrintable(text)));

/** The value with `~` for the home folder, for text that leaves this machine. A shell expands it only outside quotes. */
export function withoutHome<T>(value: T, home: string): T {
  if (home.length <= 1) return value;
  return mapTexts(value, (text) => text.replaceAll(` '${home}/`, " ~/'").replaceAll(`${home}/`, "~/"));
}
