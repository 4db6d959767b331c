import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";

const isLowSurrogate = (text: string, index: number): boolean => (text.charCodeAt(index) & 0xfc00) === 0xdc00;

/** At most `limit` UTF-16 units from the start, cut between characters, with "…" if anything was cut. */
export function takeHead(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, isLowSurrogate(text, limit - 1) ? limit - 2 : limit - 1)}…`;
}

/** Like `takeHead`, from the end. */
export function takeTail(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.length - limit + 1;
  return `…${text.slice(isLowSurrogate(text, start) ? start + 1 : start)}`;
}

/** The whole lines within the first `limit` characters, and a line that says so if any is left out. */
export function keepStart(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const cut = text.lastIndexOf("\n", limit);
  return `${cut > 0 ? text.slice(0, cut) : takeHead(text, limit)}\n[… the rest is left out]`;
}

/** At most `limit` characters, in whole lines from the start and the end. Only a line that fits nowhere is cut. */
export function keepEnds(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const room = limit - `\n[… ${text.length} lines left out]\n`.length;
  const firstCut = text.lastIndexOf("\n", (room * 2) / 3);
  const start = firstCut > 0 ? text.slice(0, firstCut) : takeHead(text, Math.floor(room / 2));
  const lastCut = text.indexOf("\n", text.length - (room - start.length) - 1);
  const end = lastCut < 0 ? takeTail(text, room - start.length) : text.slice(lastCut + 1);
  const count = text.slice(start.length, text.length - end.length).split("\n").length - 2;
  return [start, ...(count > 0 ? [`[… ${pluralize(count, "line")} left out]`] : []), end].join("\n");
}

/** Without escape sequences and control characters, apart from tabs and line feeds. */
export function toPrintable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** Spaces in place of the text, so that offsets into what surrounds it still hold. */
export const blankOut = (text: string): string => text.replace(/[^\r\n]/g, " ");

export function toOneLine(text: string, limit: number): string {
  return takeHead(toPrintable(text).replace(/\s+/g, " ").trim(), limit);
}

export function pluralize(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], limit = 3): string {
  const shown = items.slice(0, limit).join(", ");
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

/** The first 16 hex digits of SHA-256. */
export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** A word without its letter case and separators, so that `depends_on` is `dependsOn`. */
export const toPlainWord = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");

/** In a Markdown fence that nothing inside can close. Of a text over the budget, the start and the end. */
export function toFencedBlock(text: string, budget: number, language = ""): string {
  const shown = keepEnds(text.replace(/\r?\n$/, ""), budget);
  const longest = (shown.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${shown}\n${fence}`;
}
