import { type Flag, type Input, intendedFlag, optionFor, readFlags } from "./arguments.ts";
import type { Command } from "./command.ts";
import { refuseCommandWord } from "./command-words.ts";
import { OPTIONS, type OptionName } from "./options.ts";
import { refuseCheckInTask } from "./quotes.ts";
import { listOptions } from "./table.ts";

const QUOTES: Record<string, string> = { '"': '"', "'": "'", "“": "”", "‘": "’" };
const FLAG_HERE = /\s*(--[a-zA-Z][\w-]*)(=|(?=\s|$))/y;
const VALUE_HERE = /\s*(?:"((?:[^"\\]|\\[\s\S]){0,20000})"|'([^']*)'|“([^”]*)”|(?!--[a-zA-Z]|["'“])(\S+))(?=\s|$)/y;
/** One word and then nothing but flags, ours or not, each with one value at most. */
const LONE_WORD = /^(\p{L}[\p{L}-]*)(?:\s+--?[a-z]\S*(?:\s+[^-\s]\S*)?){0,8}$/iu;
/** Only so many of the last flags are tried as the start of the closing options. */
const CANDIDATES = 100;

function at(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** The unbroken run of flags from `start` on. An unknown flag is taken to have a value, and is refused later. */
function flagsFrom(text: string, start: number, allowed: readonly OptionName[]): { flags: Flag[]; end: number } {
  const flags: Flag[] = [];
  let end = start;
  for (let match = at(FLAG_HERE, text, end); match; match = at(FLAG_HERE, text, end)) {
    const [whole, flag = "", equals] = match;
    end += whole.length;
    const name = optionFor(flag, allowed);
    const wanted = equals ? /\S/.test(text[end] ?? "") : !name || OPTIONS[name].value;
    const [typed = "", double, ...others] = (wanted && at(VALUE_HERE, text, end)) || [];
    end += typed.length;
    flags.push({ flag, value: double?.replace(/\\(["\\])/g, "$1") ?? others.find((value) => value !== undefined) });
  }
  return { flags, end };
}

/** Where the closing options begin. A flag that is neither ours nor a typo of one belongs to the text. */
function closingFlags(text: string, allowed: readonly OptionName[]): { flags: Flag[]; start: number } {
  const runs = [...text.matchAll(/(?<=\s)--[a-zA-Z][\w-]*/g)]
    .slice(-CANDIDATES)
    .filter(([flag]) => optionFor(flag, allowed) ?? intendedFlag(flag, allowed))
    .map(({ index: start }) => ({ start, ...flagsFrom(text, start, allowed) }))
    .filter(({ end }) => end === text.length);
  const isQuoted = (end: number): boolean => {
    const written = text.slice(0, end).trim();
    return unquoted(written) !== written;
  };
  // Flags inside the task's own quotes are text.
  const run = runs.find(({ start }) => isQuoted(start)) ?? (isQuoted(text.length) ? undefined : runs[0]);
  return run ?? { flags: [], start: text.length };
}

/** Without one pair of quotes around the whole. In `"a" or "b"` the outer two are no pair. */
function unquoted(text: string): string {
  const close = QUOTES[text[0] ?? ""];
  if (!close || text.length < 2 || !text.endsWith(close)) return text;
  const inner = text.slice(1, -1);
  const first = new RegExp(`(?<![\\\\\\p{L}])${close}|(?<!\\\\)${close}(?!\\p{L})`, "u").exec(inner);
  return first && /\S/.test(inner[first.index - 1] ?? " ") && !/[([{=]/.test(inner[first.index - 1] ?? "")
    ? text
    : inner;
}

/** Reads what follows a slash command. Options count only in an unbroken run at the start or the end. */
export function readSlash(typed: string, command: Command): Input {
  const allowed = listOptions(command);
  const all = typed.trim();
  const opening = flagsFrom(all, 0, allowed);
  // An unknown flag has taken a word of the task for its value, so it is refused before the rest is judged.
  readFlags(opening.flags, allowed);
  const rest = all.slice(opening.end).trim();
  const closing = closingFlags(rest, allowed);
  const written = rest.slice(0, closing.start).trim();
  const text = unquoted(written);
  if (text === written) refuseCheckInTask(text);
  const takesTask = allowed.includes("promptFile");
  const word = takesTask && LONE_WORD.exec(written)?.[1];
  if (word) refuseCommandWord(word, command, "opencode");
  const stray =
    text === written && [...text.matchAll(/(?<=\s)--[a-z][a-z-]*/g)].find(([flag]) => optionFor(flag, allowed));
  const warning =
    stray &&
    `${stray[0]} was read as part of the text. Options count only at the start or the end, and a value with spaces needs quotes.`;
  return {
    text,
    options: readFlags([...opening.flags, ...closing.flags], allowed),
    warnings: warning ? [warning] : [],
  };
}
