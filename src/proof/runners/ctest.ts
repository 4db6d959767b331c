// CTest, from the line that it prints for each test.
import { toPrintable } from "../../lib/text.ts";
import type { TestResult } from "../ledger.ts";
import { describeEarlyStop, type Listing, type Runner } from "./runner.ts";

const runner = "ctest";
const START = /^Test project /m;
const RESULT = /^ *(?:\d+\/(\d+))? +Test +#(\d+): (.*?) \.+ *(?:\*\*\*)?(\w.*?) +[\d.]+ sec$/gm;
const NEXT_LINE = /^ +Start +\d+: |^\d+% tests passed|^ *\d+\/\d+ +Test +#/m;

function readResult(title: string, status: string, output: string): TestResult {
  if (status === "Passed") return { runner, titles: [title], outcome: "passed" };
  if (/^Skipped|Disabled/.test(status)) return { runner, titles: [title], outcome: "skipped" };
  // The test's program was not built, or a fixture that it needs failed.
  if (status === "Not Run")
    return { runner, scope: title, titles: [], outcome: "failed", message: `${title} was not run.` };
  return { runner, titles: [title], outcome: "failed", message: output.split(NEXT_LINE)[0]?.trim() || status };
}

function readRun(output: string): Listing {
  // A test that is repeated keeps its number, and its last result counts.
  const byNumber = new Map<string, TestResult>();
  let planned = 0;
  for (const match of output.matchAll(RESULT)) {
    const [line, total = "0", number = "", title = "", status = ""] = match;
    const end = match.index + line.length;
    byNumber.set(number, readResult(title, status, output.slice(end, end + 2000)));
    planned = Math.max(planned, Number(total));
  }
  const tests = [...byNumber.values()];
  if (tests.length === 0) return {};
  return tests.length < planned ? { tests, gaps: [describeEarlyStop(runner)] } : { tests };
}

export const ctest: Runner = {
  name: runner,
  read({ stdout, isOutputCut }) {
    if (!stdout.includes("Test project ")) return [];
    if (isOutputCut) return [{ gaps: ["ctest: the output is too long to read"] }];
    return toPrintable(stdout).split(START).slice(1).map(readRun);
  },
};
