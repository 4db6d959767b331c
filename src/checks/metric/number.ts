// Reads the number out of what a measuring command prints.
import { listSome, toOneLine, toPrintable } from "../../lib/text.ts";

/** The metric that is the command's own duration, in seconds. */
export const TIME = "time";
/** The name of a number that is printed bare. No METRIC line can have it. */
export const BARE = "";

const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`;
const BARE_LINE = new RegExp(`^${NUMBER}$`);
const METRIC_LINE = new RegExp(String.raw`^METRIC\s+([^\s=]{1,60})\s*=\s*(${NUMBER})$`);

export interface Printed {
  /** Each name, with the different values that it was given. */
  named: Map<string, number[]>;
  lastLine: string;
}

const splitLines = (output: string): string[] =>
  output.split(/[\r\n]+/).flatMap((line) => toPrintable(line).trim() || []);

export function readPrinted(stdout: string, stderr: string): Printed {
  const lines = splitLines(stdout);
  const named = new Map<string, number[]>();
  for (const line of [...lines, ...splitLines(stderr)]) {
    const [, name, written] = METRIC_LINE.exec(line) ?? [];
    if (name === undefined || !Number.isFinite(Number(written))) continue;
    const values = named.get(name) ?? [];
    if (values.length < 2 && !values.includes(Number(written))) named.set(name, [...values, Number(written)]);
  }
  return { named, lastLine: lines.at(-1) ?? "" };
}

/** The number with that name, or else a phrase that says why there is none. The phrase reads after "it ". */
export function pickNumber({ named, lastLine }: Printed, name: string): number | string {
  if (name === BARE) {
    if (BARE_LINE.test(lastLine) && Number.isFinite(Number(lastLine))) return Number(lastLine);
    return lastLine === "" ? "prints nothing" : `ends with "${toOneLine(lastLine, 80)}", which is no number`;
  }
  const [value, second] = named.get(name) ?? [];
  if (second !== undefined) return `prints different values for ${name}`;
  const present = named.size > 0 ? `, only ${listSome([...named.keys()], 8)}` : "";
  return value ?? `prints no line "METRIC ${name}=<number>"${present}`;
}
