import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";

const isLowSurrogate = (text: string, index: number): boolean => (text.charCodeAt(index) & 0xfc00) === 0xdc00;

/** At most `limit` UTF-16 units from the start, cut between characters, with "…" if anything was cut. */
export function head(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, isLowSurrogate(text, limit - 1) ? limit - 2 : limit - 1)}…`;
}

/** Like `head`, from the end. */
export function tail(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.length - limit + 1;
  return `…${text.slice(isLowSurrogate(text, start) ? start + 1 : start)}`;
}

/** Without escape sequences and control characters, apart from tabs and line feeds. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** Spaces in place of the text, so that offsets into what surrounds it still hold. */
export const blank = (text: string): string => text.replace(/[^\r\n]/g, " ");

export function oneLine(text: string, limit: number): string {
  return head(printable(text).replace(/\s+/g, " ").trim(), limit);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** "a, b, c and 4 more". */
export function someOf(items: readonly string[], limit = 3): string {
  const shown = items.slice(0, limit).join(", ");
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

/** The first 16 hex digits of SHA-256. */
export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** A word without its letter case and separators, so that `depends_on` is `dependsOn`. */
export const plain = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");

/** In a Markdown fence that nothing inside can close. */
export function fenced(text: string, budget: number, language = ""): string {
  const shown = head(text, budget).replace(/\r?\n$/, "");
  const longest = (shown.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${shown}\n${fence}`;
}
