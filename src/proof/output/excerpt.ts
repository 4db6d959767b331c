import { findWording, readDiagnostics } from "./diagnostics.ts";
import { sampleKinds } from "./kinds.ts";
import { isErrorLine, isFailureLine, isPassLine, isStackFrame, shortenLine } from "./lines.ts";
import { withoutRepeats } from "./repeats.ts";
import { GAP } from "./sample.ts";

const LIMIT = 6000;
const TAIL = 1500;
/** What a list of problems leaves for the rest of the output, which holds the tool's own count. */
const BESIDE_PROBLEMS = 2000;
const FEWEST_PROBLEMS = 5;
const LONGEST_LINE = 400;
const CONTEXT = { before: 1, after: 12, afterStrayError: 4 };

const isForeignFrame = (line: string): boolean => isStackFrame(line) && /node:|node_modules|<anonymous>\)/.test(line);

/** Gives a test of whether a line is the first with its wording. */
function createNoveltyTest(): (line: string) => boolean {
  const seen = new Set<string>();
  return (line) => {
    const wording = findWording(line);
    const isNew = !seen.has(wording);
    seen.add(wording);
    return isNew;
  };
}

/**
 * Chooses the indexes of the lines to show, in this order: the runners' own reports, so that errors which passing tests
 * log cannot crowd them out; one error of each wording; if there is no report, one line of each wording; all other
 * errors.
 */
function chooseErrorLines(lines: readonly string[], budget: number): Set<number> {
  const trimmed = lines.map((line) => line.trim());
  const chosen = new Set<number>();
  const isNewError = createNoveltyTest();
  const isNewLine = createNoveltyTest();
  const isListing = !trimmed.some(isFailureLine);
  let left = budget;
  const passes: [(line: string) => boolean, number][] = [
    [isFailureLine, CONTEXT.after],
    [(line) => isErrorLine(line) && isNewError(line), CONTEXT.afterStrayError],
    [(line) => isListing && isNewLine(line), 0],
    [isErrorLine, CONTEXT.afterStrayError],
  ];
  for (const [isWanted, after] of passes) {
    const seen = new Map<string, number>();
    for (const [index, line] of trimmed.entries()) {
      if (!isWanted(line)) continue;
      const repeats = seen.get(line) ?? 0;
      seen.set(line, repeats + 1);
      // Some runners name a failing test twice, and explain it only the second time.
      if (repeats >= 2) continue;
      for (let near = Math.max(0, index - CONTEXT.before); near <= index + after && near < lines.length; near++) {
        if (near > index && isPassLine(trimmed[near] ?? "")) break;
        if (chosen.has(near) || isPassLine(trimmed[near] ?? "")) continue;
        left -= (lines[near]?.length ?? 0) + 1 + (chosen.has(near - 1) ? 0 : GAP.length + 1);
        if (left < 0) return chosen;
        chosen.add(near);
      }
    }
  }
  return chosen;
}

/** Where the last `budget` characters begin, in whole lines. */
function findTailStart(lines: readonly string[], budget: number): number {
  let left = budget;
  for (let index = lines.length - 1; index >= 0; index--) {
    left -= (lines[index]?.length ?? 0) + 1;
    if (left < 0) return index + 1;
  }
  return 0;
}

/** The errors with some context, and the end. */
function pickLines(all: readonly string[], limit: number): string {
  const lines = all.filter((line) => line.trim() !== "");
  const room = limit - GAP.length - 1;
  const end = Math.min(TAIL, room / 2);
  const chosen = chooseErrorLines(lines.slice(0, findTailStart(lines, end)), room - end);
  const render = (from: number): string[] =>
    [...chosen]
      .filter((index) => index < from)
      .sort((a, b) => a - b)
      .flatMap((index) => (index === 0 || chosen.has(index - 1) ? [lines[index] ?? ""] : [GAP, lines[index] ?? ""]));
  const from = findTailStart(lines, room - render(lines.length).join("\n").length - 1);
  const bridge = from === 0 || chosen.has(from - 1) ? [] : [GAP];
  return [...render(from), ...bridge, ...lines.slice(from)].join("\n");
}

/**
 * A short output is given whole, with each trace once. A long one gives a sample of each kind of problem that it lists,
 * the other errors with some context, and the end. If tests failed, no problems are sampled, to leave room for the
 * failures.
 */
export function makeExcerpt(output: string, facts: { isComplete: boolean; hasFailingTests: boolean }): string {
  const own = output.split("\n").filter((line) => !isForeignFrame(line.trim()));
  const distinct = withoutRepeats(own);
  const text = distinct.join("\n");
  if (text.length <= LIMIT) return text;
  const shorten = (lines: readonly string[]): string[] => lines.map((line) => shortenLine(line, LONGEST_LINE));
  const { diagnostics, others } = readDiagnostics(facts.hasFailingTests ? [] : shorten(own));
  if (diagnostics.length < FEWEST_PROBLEMS) return pickLines(shorten(distinct), LIMIT);
  const rest = pickLines(withoutRepeats(others), BESIDE_PROBLEMS);
  const sample = sampleKinds(diagnostics, LIMIT - rest.length - GAP.length - 2, facts.isComplete);
  return [sample, GAP, rest].join("\n").trimEnd();
}
