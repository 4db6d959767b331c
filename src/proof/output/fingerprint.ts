import { digest } from "../../lib/text.ts";
import { isErrorLine, isPassLine, isStackFrame } from "./lines.ts";

/** Lines to leave out: progress, totals, seeds and source listings vary between runs that fail in the same way. */
const INCIDENTAL = [
  /^(?:Compiling|Finished|Running|Blocking|Download(?:ing|ed)|running \d+ tests?|test result:|collected \d+|Ran \d+|Checked \d+)/,
  /^(?:Test Suites:|Test Files|Tests:? |Snapshots:|Time:|Start at|Duration|[#ℹ] \w+ [\d.]+$|1\.\.\d+$|\d+ passing)/,
  /^(?:=+ )?\d+ (?:failed|passed)\b|\[ *\d+%\]$|^[.FEsx]+$|^❯ .*\(\d+ tests?\b/,
  /\bseed\b|-test\.shuffle/i,
  /^(?:> )?\d* *[|│]/,
];

const VOLATILE: [RegExp, string][] = [
  [
    /\d{4}[-/]\d\d[-/]\d\d(?:[T _]\d\d[:_]\d\d[:_]\d\d(?:[.,_]\d+)?(?:Z|[+-]\d\d:?\d\d)?)|\b\d\d?:\d\d:\d\d(?:\.\d+)?|\b1\d{12}\b/g,
    "TIME",
  ],
  [/ ?\(?(?<![\w.])(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[mµn]?s|seconds?)\b\)?|(?<=duration_ms:? )[\d.]+/g, ""],
  [/(?:\/private)?(?:\/tmp|\/var\/folders\/[^/\s]+\/[^/\s]+\/T|\\Temp)[\\/][^\s'"):]*/g, "TEMP"],
  [/\b0x[\da-f]{5,}\.*|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "ID"],
  [/(\bpid\W{0,3}|\(node:|\bgoroutine |^thread '.*' \(|\bport\W{0,3}|(?:localhost|127\.0\.0\.1|\[::1?\]):)\d+/gi, "$1"],
  [/(\.[a-z]{1,4})(?::\d+(?::\d+)?|\(\d+,\d+\)|", line \d+)/g, "$1"],
  [/^(not ok )\d+|^\d+\) |^\d+:\d+ |\[\d+\/\d+\]/g, "$1"],
  [/([=_⎯━─\s-])\1+/g, "$1"],
];

const withoutVolatile = (line: string): string =>
  VOLATILE.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), line);

/**
 * Equal for two runs that fail in the same way. The lines are trimmed. Of an output that was too long to keep, only
 * the errors count, because what else was kept depends on where the cuts fell.
 */
export function makeFingerprint(lines: readonly string[], complete: boolean, failing: number | undefined): string {
  const relevant = lines.filter(
    (line) => line && !isPassLine(line) && !isStackFrame(line) && !INCIDENTAL.some((pattern) => pattern.test(line)),
  );
  const errors = relevant.filter(isErrorLine).map(withoutVolatile);
  const isNearError = (_: string, index: number): boolean =>
    relevant.slice(Math.max(0, index - 4), index + 1).some(isErrorLine);
  let telling = relevant;
  if (!complete) telling = errors.length > 0 ? relevant.filter(isNearError) : relevant.slice(-20);
  const distinct = [...new Set(telling.map(withoutVolatile))].sort();
  // An error counts as often as it occurs, so that fixing one of two equal errors changes the fingerprint.
  const counted = complete ? errors.sort() : [];
  return digest([failing, ...counted, ...distinct].join("\n"));
}
