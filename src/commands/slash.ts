import { type Flag, findIntendedFlag, findOption, type Input, readFlags } from "./arguments.ts";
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

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** The unbroken series of flags from `start` on. An unknown flag is taken to have a value, and is refused later. */
function readFlagSeries(text: string, start: number, allowed: readonly OptionName[]): { flags: Flag[]; end: number } {
  const flags: Flag[] = [];
  let end = start;
  for (let match = matchAt(FLAG_HERE, text, end); match; match = matchAt(FLAG_HERE, text, end)) {
    const [whole, flag = "", equals] = match;
    end += whole.length;
    const name = findOption(flag, allowed);
    const hasValue = equals ? /\S/.test(text[end] ?? "") : !name || OPTIONS[name].value;
    const [typed = "", double, ...others] = (hasValue && matchAt(VALUE_HERE, text, end)) || [];
    end += typed.length;
    flags.push({ flag, value: double?.replace(/\\(["\\])/g, "$1") ?? others.find((value) => value !== undefined) });
  }
  return { flags, end };
}

/** Where the closing options begin. A flag that is neither ours nor a typo of one belongs to the text. */
function findClosingFlags(text: string, allowed: readonly OptionName[]): { flags: Flag[]; start: number } {
  const candidates = [...text.matchAll(/(?<=\s)--[a-zA-Z][\w-]*/g)]
    .slice(-CANDIDATES)
    .filter(([flag]) => findOption(flag, allowed) ?? findIntendedFlag(flag, allowed))
    .map(({ index: start }) => ({ start, ...readFlagSeries(text, start, allowed) }))
    .filter(({ end }) => end === text.length);
  const isQuoted = (end: number): boolean => {
    const written = text.slice(0, end).trim();
    return unquote(written) !== written;
  };
  // Flags inside the task's own quotes are text.
  const afterQuotes = candidates.find(({ start }) => isQuoted(start));
  const closing = afterQuotes ?? (isQuoted(text.length) ? undefined : candidates[0]);
  return closing ?? { flags: [], start: text.length };
}

/** Without one pair of quotes around the whole. In `"a" or "b"` the outer two are no pair. */
function unquote(text: string): string {
  const close = QUOTES[text[0] ?? ""];
  if (!close || text.length < 2 || !text.endsWith(close)) return text;
  const inner = text.slice(1, -1);
  const innerQuote = new RegExp(`(?<![\\\\\\p{L}])${close}|(?<!\\\\)${close}(?!\\p{L})`, "u").exec(inner);
  if (!innerQuote) return inner;
  // A quote that directly follows a word closes the opening one.
  const closesEarly = /[^\s([{=]/.test(inner.charAt(innerQuote.index - 1));
  return closesEarly ? text : inner;
}

/** Reads what follows a slash command. Options count only in an unbroken series at the start or the end. */
export function readSlash(typed: string, command: Command): Input {
  const allowed = listOptions(command);
  const all = typed.trim();
  const opening = readFlagSeries(all, 0, allowed);
  // An unknown flag has taken a word of the task for its value, so it is refused before the rest is judged.
  readFlags(opening.flags, allowed);
  const rest = all.slice(opening.end).trim();
  const closing = findClosingFlags(rest, allowed);
  const written = rest.slice(0, closing.start).trim();
  const text = unquote(written);
  if (text === written) refuseCheckInTask(text);
  const takesTask = allowed.includes("promptFile");
  const word = takesTask && LONE_WORD.exec(written)?.[1];
  if (word) refuseCommandWord(word, command, "opencode");
  const stray =
    text === written && [...text.matchAll(/(?<=\s)--[a-z][a-z-]*/g)].find(([flag]) => findOption(flag, allowed));
  const warning =
    stray &&
    `${stray[0]} was read as part of the text. Options count only at the start or the end, and a value with spaces needs quotes.`;
  return {
    text,
    options: readFlags([...opening.flags, ...closing.flags], allowed),
    warnings: warning ? [warning] : [],
  };
}
