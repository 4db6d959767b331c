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
  return line
    .trim()
    .replace(/^(?:duration_ms|location): .*/, "")
    .replace(isInTest ? /(?::\d+)+|, line \d+.*/g : /^/, "");
}

/** Keeps the first of each trace. The names of the failing tests are new lines, so they all stay. */
export function withoutRepeats(lines: readonly string[]): string[] {
  const [seen, kept]: [Set<string>, string[]] = [new Set(), []];
  let run: string[] = [];
  function endRun(): void {
    const isTrace = run.some((line) =>
      [isStackFrame, isErrorLine].some((is) => is(line.slice(0, LONGEST_LINE).trim())),
    );
    const blanks = run.filter((line) => !line.trim()).length;
    if (isTrace && run.length - blanks >= SHORTEST_RUN)
      kept.push(`${/^\s*/.exec(run.find((line) => line.trim()) ?? "")?.[0]}${SAME}`);
    else for (const line of run) kept.push(line);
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
