import { isErrorLine, isFailureLine, isPassLine, isStackFrame, shortened } from "./lines.ts";
import { withoutRepeats } from "./repeats.ts";
import { GAP } from "./sample.ts";

const LIMIT = 6000;
const TAIL = 1500;
const LONGEST_LINE = 400;
const CONTEXT = { before: 1, after: 12, afterStrayError: 4 };

const isForeignFrame = (line: string): boolean => isStackFrame(line) && /node:|node_modules|<anonymous>\)/.test(line);

/** Runners' own reports come first, so that errors which passing tests log cannot crowd them out. */
function errorsWithContext(lines: readonly string[], budget: number): Set<number> {
  const trimmed = lines.map((line) => line.trim());
  const chosen = new Set<number>();
  let left = budget;
  const passes: [(line: string) => boolean, number][] = [
    [isFailureLine, CONTEXT.after],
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
function tailStart(lines: readonly string[], budget: number): number {
  let left = budget;
  return (
    lines.findLastIndex((line) => {
      left -= line.length + 1;
      return left < 0;
    }) + 1
  );
}

/** The whole of a short output, with each trace once. Of a long one, the errors with some context, and the end. */
export function excerptOf(output: string): string {
  const own = withoutRepeats(output.split("\n").filter((line) => !isForeignFrame(line.trim())));
  const text = own.join("\n");
  if (text.length <= LIMIT) return text;
  const lines = own.filter((line) => line.trim() !== "").map((line) => shortened(line, LONGEST_LINE));
  const room = LIMIT - GAP.length - 1;
  const chosen = errorsWithContext(lines.slice(0, tailStart(lines, TAIL)), room - TAIL);
  const render = (from: number): string[] =>
    [...chosen]
      .filter((index) => index < from)
      .sort((a, b) => a - b)
      .flatMap((index) => (index === 0 || chosen.has(index - 1) ? [lines[index] ?? ""] : [GAP, lines[index] ?? ""]));
  const from = tailStart(lines, room - render(lines.length).join("\n").length - 1);
  const bridge = from === 0 || chosen.has(from - 1) ? [] : [GAP];
  return [...render(from), ...bridge, ...lines.slice(from)].join("\n");
}
