import { isTestFile } from "../paths.ts";
import { isFailureLine, isPassLine } from "./lines.ts";

const FILES_NAMED = 5;

/** Runners' summaries. Each group is a count, and a check that runs several runners prints several. */
const SUMMARIES = [
  /^[#ℹ] (?:fail|cancelled) (\d+)$/, // node --test
  /^Tests:? +(\d+) failed\b/, // jest, vitest
  /^(\d+) fail(?:ing)?$/, // mocha, bun
  /^(?:=+ )?(?=\d+ \w+.* in [\d.]+s\b)(?:(\d+) failed)?(?:.*?\b(\d+) errors?)?/, // pytest
  /^FAILED \((?:failures=(\d+))?(?:, )?(?:errors=(\d+))?/, // unittest
  /^test result: \w+\. \d+ passed; (\d+) failed/, // cargo
  /^FAILED \| \d+ passed.*\| (\d+) failed/, // deno
];

/** Go prints no total. A parent fails with its subtests, so only the innermost are counted. */
function countGoFailures(lines: readonly string[]): number {
  const names = lines.flatMap((line) => /^--- FAIL: (\S+)/.exec(line)?.[1] ?? []);
  return names.filter((name, index) => !names[index + 1]?.startsWith(`${name}/`)).length;
}

/** The number of failing tests, if a runner says that some failed. The lines are trimmed. */
export function countFailingTests(lines: readonly string[]): number | undefined {
  const counts = lines.flatMap((line) => SUMMARIES.flatMap((summary) => summary.exec(line)?.slice(1) ?? []));
  const total = counts.reduce((sum, count) => sum + Number(count ?? 0), countGoFailures(lines));
  return total > 0 ? total : undefined;
}

function listTestFiles(line: string): string[] {
  const whole = /^(?:location: '|File "|test at )([^'"]+?\.\w+)[:"]/.exec(line)?.[1];
  const words = whole ? [whole] : line.replaceAll("file://", "").split(/[\s()'",]+|:(?![\\/])/);
  return words.filter(
    (word) => isTestFile(word.replaceAll("\\", "/")) || (line.includes("panicked at") && word.endsWith(".rs")),
  );
}

/** Test files on the lines that report failures, or else in stack traces. */
export function listFailingFiles(lines: readonly string[]): string[] {
  const reports = lines.filter(
    (line) => (isFailureLine(line) && !line.startsWith("E ")) || /^(?:location: |test at )/.test(line),
  );
  const traces = lines.filter((line) => /^(?:at |File "|❯ |ERROR )/.test(line) && !isPassLine(line));
  const reported = reports.flatMap(listTestFiles);
  return [...new Set(reported.length > 0 ? reported : traces.flatMap(listTestFiles))].slice(0, FILES_NAMED);
}
