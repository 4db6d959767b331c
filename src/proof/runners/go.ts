// Go. A wrapper on PATH has each package's tests run verbosely, and shows the user what they asked for.
import { dirname, join, posix, relative } from "node:path";
import type { TestResult } from "../ledger.ts";
import { type RecordSet, readRecordSets } from "./record-sets.ts";
import { type CheckOutput, describeEarlyStop, type Listing, type Runner } from "./runner.ts";

const runner = "go";
/** Begins each line that the testing package itself prints, under `-test.v=test2json`. */
const MARK = "\x16";
const OUTCOMES: Record<string, TestResult["outcome"]> = { PASS: "passed", FAIL: "failed", SKIP: "skipped" };
const LOG_LIMIT = 2000;

function findImportPath(folder: string, evidence: CheckOutput): string {
  for (let top = folder; top !== dirname(top); top = dirname(top)) {
    const module = /^module\s+"?([^\s"]+)/m.exec(evidence.read(join(top, "go.mod")) ?? "")?.[1];
    if (module) return posix.join(module, relative(top, folder));
  }
  return folder;
}

interface Started {
  name: string;
  outcome?: TestResult["outcome"] | undefined;
  log: string;
}

/** `hasVerdict` says that the program printed its closing PASS or FAIL. */
function parseOutput(output: string): { started: Started[]; hasVerdict: boolean } {
  const mark = output.includes(MARK) ? MARK : "";
  const started: Started[] = [];
  const byName = new Map<string, Started>();
  let current: Started | undefined;
  let hasVerdict = false;
  for (const line of output.split("\n")) {
    const own = line.includes(mark) ? line.slice(line.indexOf(mark) + mark.length) : "";
    const [, action, name = ""] = /(?:=== |--- )(RUN|CONT|NAME|PAUSE|PASS|FAIL|SKIP):? +(\S*)/.exec(own) ?? [];
    if (action === "RUN") {
      current = { name, log: "" };
      started.push(current);
      byName.set(name, current);
      hasVerdict = false;
    } else if (action) {
      current = byName.get(name);
      if (current) current.outcome = OUTCOMES[action] ?? current.outcome;
    } else if (own === "PASS" || own === "FAIL") {
      hasVerdict = true;
      current = undefined;
    } else if (current && current.log.length < LOG_LIMIT) current.log += `${line.trim()}\n`;
  }
  return { started, hasVerdict };
}

function readPackage(
  { folder = "", functions = "", options = "", output = "", closing, status }: RecordSet,
  evidence: CheckOutput,
): Listing {
  const place = folder.replace(/\n$/, "");
  const scope = findImportPath(place, evidence);
  const files = new Map(
    [...functions.matchAll(/^(.+?):func ([^\s(]+)/gm)].map(([, file = "", name]) => [name, join(place, file)]),
  );
  const { started, hasVerdict } = parseOutput(output);
  const hasCrashed = status !== undefined && Number(status) !== 0;
  const tests = started.flatMap(({ name, outcome = hasCrashed ? "failed" : undefined, log }): TestResult[] => {
    const [title = "", ...subtests] = name.split("/");
    const variant = subtests.length > 0 ? subtests.join("/") : undefined;
    const message = outcome === "failed" ? log : undefined;
    return outcome ? [{ runner, file: files.get(title), scope, titles: [title], variant, outcome, message }] : [];
  });
  const hasFailure = tests.some(({ outcome }) => outcome === "failed");
  if (hasCrashed && !hasFailure)
    tests.push({ runner, scope, titles: [], outcome: "failed", message: output.slice(-LOG_LIMIT) });
  // A panic or a timeout ends the program before its verdict.
  const hasStopped = hasFailure && (!hasVerdict || /-test\.failfast(?!=false)/.test(options));
  if (hasCrashed && hasStopped) return { tests, gaps: [describeEarlyStop(runner)] };
  if (hasCrashed || hasVerdict) return { tests };
  if (closing) return tests.length > 0 ? { tests } : { gaps: [`go: the tests of ${scope} print nothing`] };
  const message = `The tests of ${scope} exited before they had all run.`;
  return { tests, irregularities: [{ kind: "ended-early", runner, file: files.get("TestMain"), message }] };
}

/** A package's tests are one program, which no other package's tests are part of. */
const listTestFiles = ({ files = "" }: RecordSet): string[] => files.split("\n").filter(Boolean);

/** Only the go command knows of these. Under -json its lines are inside strings. */
function listUnbuiltPackages({ stdout, stderr }: CheckOutput): TestResult[] {
  const failures = stdout.matchAll(/FAIL(?:\t|\\t)(\S+) \[(?:build|setup) failed\]/g);
  return [...new Set([...failures].map(([, scope]) => scope))].map((scope) => {
    const start = Math.max(0, stderr.indexOf(`# ${scope}`));
    return { runner, scope, titles: [], outcome: "failed", message: stderr.slice(start, start + LOG_LIMIT) };
  });
}

export const go: Runner = {
  name: runner,
  prepare({ wrap }) {
    wrap("go", ["go"]);
    return {};
  },
  read(evidence) {
    const sets = readRecordSets(evidence, runner);
    const unbuilt = sets.length > 0 ? listUnbuiltPackages(evidence) : [];
    const packages = sets
      .filter(({ folder }) => folder)
      .map((set) => ({ ...readPackage(set, evidence), units: [listTestFiles(set)] }));
    return unbuilt.length > 0 ? [...packages, { tests: unbuilt }] : packages;
  },
};
