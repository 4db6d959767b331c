// One fault often fails many tests, each with the same message and trace.
import { isErrorLine, isStackFrame } from "./lines.ts";

/** A run of lines is left out if it has come before and is at least this long. */
const SHORTEST_RUN = 3;
const LONGEST_LINE = 1000;
const SAME = "[the same as above]";

/** Times, and the place in the test itself, differ between failures that are otherwise alike. */
function extractGist(line: string): string {
  if (line.length > LONGEST_LINE) return line;
  const isInTest = /[._](?:test|spec)\.|test_/.test(line);
  const gist = line.trim().replace(/^(?:duration_ms|location): .*/, "");
  return isInTest ? gist.replace(/(?::\d+)+|, line \d+.*/g, "") : gist;
}

function isTraceLine(line: string): boolean {
  const text = line.slice(0, LONGEST_LINE).trim();
  return isStackFrame(text) || isErrorLine(text);
}

/** Lines that have all come before: a mark in their place if they are a trace, or else the lines themselves. */
function shortenRun(run: string[]): string[] {
  const filled = run.filter((line) => line.trim());
  if (filled.length < SHORTEST_RUN || !filled.some(isTraceLine)) return run;
  const indent = /^\s*/.exec(filled[0] ?? "")?.[0];
  return [`${indent}${SAME}`];
}

/** Keeps the first of each trace. The names of the failing tests are new lines, so they all stay. */
export function withoutRepeats(lines: readonly string[]): string[] {
  const seen = new Set<string>();
  const kept: string[] = [];
  let run: string[] = [];
  function endRun(): void {
    for (const line of shortenRun(run)) kept.push(line);
    run = [];
  }
  for (const line of lines) {
    const gist = extractGist(line);
    if (seen.has(gist) || (run.length > 0 && !gist)) run.push(line);
    else {
      endRun();
      kept.push(line);
      seen.add(gist);
    }
  }
  endRun();
  return kept;
}
