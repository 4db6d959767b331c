import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import { OPTIONS, type OptionName, type Options } from "./options.ts";
import { explainMissingQuotes } from "./quotes.ts";
import { findNearest } from "./suggest.ts";

/** What a command was given. */
export interface Input {
  /** Everything that is not an option. */
  text: string;
  options: Options;
  warnings: string[];
  /** In a shell, the flags as typed. */
  flags?: Flag[];
}

/** A flag as typed, with its value if it has one. */
export interface Flag {
  flag: string;
  value: string | undefined;
  /** For a flag that takes a glob, the words between its value and the next flag. */
  followers?: string[];
}

const FLAG = /^(--[a-zA-Z][\w-]*|-[a-zA-Z])(?:=([\s\S]*))?$/;
const LONG_FLAG = /^--[a-zA-Z][\w-]*(=|$)/;

export function findOption(flag: string, allowed: readonly OptionName[]): OptionName | undefined {
  return allowed.find((name) => OPTIONS[name].flags.includes(flag));
}

export function findIntendedFlag(flag: string, allowed: readonly OptionName[]): string | undefined {
  const known = allowed.flatMap((name) => OPTIONS[name].flags);
  return findNearest(flag, known);
}

export function readValue(name: OptionName, value: unknown, label: string): unknown {
  const { schema, expected } = OPTIONS[name];
  const result = schema().safeParse(value);
  if (result.success) return result.data;
  const got = value === undefined ? "nothing" : toOneLine(JSON.stringify(value), 60);
  throw new InputError(`${label} needs ${expected}, but got ${got}.`);
}

function refuseUnknownFlag(flag: string, allowed: readonly OptionName[]): never {
  const intended = findIntendedFlag(flag, allowed);
  const advice = intended ? `Did you mean ${intended}?` : "See --help.";
  throw new InputError(
    `Unknown option ${toOneLine(flag, 40)}. ${advice} If it is part of the text, put the text in quotes.`,
  );
}

export function readFlags(flags: readonly Flag[], allowed: readonly OptionName[]): Options {
  const options: Record<string, unknown> = {};
  for (const { flag, value } of flags) {
    const name = findOption(flag, allowed);
    if (!name) refuseUnknownFlag(flag, allowed);
    const { value: takesValue, repeats } = OPTIONS[name];
    const read = readValue(name, takesValue ? value : (value ?? true), flag);
    if (repeats) options[name] = [options[name] ?? [], read].flat();
    else options[name] = flag.startsWith("--no-") ? !read : read;
  }
  // Each value has passed the schema of its own option.
  return options as Options;
}

/** Splits a shell's arguments into flags and other words. After `--`, all are words. */
export function splitArgv(argv: readonly string[], allowed: readonly OptionName[]): { flags: Flag[]; words: string[] } {
  const flags: Flag[] = [];
  const words: string[] = [];
  let missingQuotes: string | undefined;
  for (let index = 0; index < argv.length; index++) {
    const argument = argv[index] ?? "";
    if (argument === "--") return { flags, words: [...words, ...argv.slice(index + 1)] };
    const [, flag, inline] = FLAG.exec(argument) ?? [];
    if (!flag) {
      words.push(argument);
      flags.at(-1)?.followers?.push(argument);
      continue;
    }
    const name = findOption(flag, allowed);
    const next = argv[index + 1];
    const lacksValue = name && OPTIONS[name].value && inline === undefined;
    const takesNext = lacksValue && next !== undefined && !LONG_FLAG.test(next);
    const value = takesNext ? argv[++index] : inline;
    // Two commands may give one flag different meanings, as they do --target.
    const mayBeGlob = allowed.some((each) => OPTIONS[each].glob && OPTIONS[each].flags.includes(flag));
    flags.push({ flag, value, ...(takesNext && mayBeGlob && { followers: [] }) });
    const looseWord = /^[^-\s]\S*$/.exec(argv[index + 1] ?? "")?.[0];
    if (name && OPTIONS[name].value === "CMD" && looseWord && !/\s/.test(value ?? ""))
      missingQuotes ??= explainMissingQuotes(flag, `${value} ${looseWord}`);
  }
  // If the task was quoted, a loose word after a command is no part of the task: the command lacks its quotes.
  if (missingQuotes && words.some((word) => /\s/.test(word))) throw new InputError(missingQuotes);
  return { flags, words };
}
