// Whether a check counts as passed: by its exit code, by its tests, and by how those stood at the start.
import type { TestResult } from "../ledger.ts";
import { fullNameOf, idOf, idsWith, withOutcome } from "../names.ts";
import type { TestRun } from "../project.ts";

/** A check is run this often at most while different tests fail each time. */
const MOST_RUNS = 3;

export interface Judgement<Run extends TestRun> {
  /** The last one. */
  run: Run;
  /**
   * `known`: it fails only in tests that failed at the start. `unproven`: it failed at the start too, and no list of
   * tests says that it fails in the same way.
   */
  standing: "passed" | "known" | "unproven" | "failed";
  /** Tests by name: those that failed at the start and still do, those that failed and then passed, and the others. */
  knownFailures: string[];
  flaky: string[];
  newFailures: string[];
}

interface CheckToJudge<Run extends TestRun> {
  run(): Promise<Run>;
  /** The same command on the files of the start. It is asked for only where it matters. */
  start(now: Run): Promise<TestRun>;
  /** Tests that failed at the start may go on failing. */
  allowsKnownFailures: boolean;
}

/** A test that the command ran twice, and that passed once, has passed. */
export function failuresOf({ verdict, ledger }: TestRun): TestResult[] {
  const passed = verdict === "passed" ? idsWith(ledger, "passed") : new Set();
  return withOutcome(ledger, "failed").filter((test) => !passed.has(idOf(test)));
}

/** The later of two starts, with only those of its failures that the earlier one has too. */
export function withCommonFailures(earlier: TestRun, later: TestRun): TestRun {
  const failedEarlier = idsWith(earlier.ledger, "failed");
  if (earlier.verdict === "passed" && failedEarlier.size === 0) return earlier;
  if (!earlier.ledger) return later;
  if (!later.ledger) return earlier;
  const tests = later.ledger.tests.filter((test) => test.outcome !== "failed" || failedEarlier.has(idOf(test)));
  return { ...later, ledger: { ...later.ledger, tests } };
}

/** Tests may share a name, so each failure at the start covers one failure now. */
function splitByStart(failures: readonly TestResult[], start: TestRun): { known: TestResult[]; fresh: TestResult[] } {
  const left = new Map<string, number>();
  for (const test of withOutcome(start.ledger, "failed")) left.set(idOf(test), (left.get(idOf(test)) ?? 0) + 1);
  const [known, fresh]: [TestResult[], TestResult[]] = [[], []];
  for (const test of failures) {
    const count = left.get(idOf(test)) ?? 0;
    left.set(idOf(test), count - 1);
    (count > 0 ? known : fresh).push(test);
  }
  return { known, fresh };
}

function standingOf(run: TestRun, start: TestRun, known: number, fresh: number): Judgement<TestRun>["standing"] {
  if (fresh > 0) return "failed";
  if (run.verdict === "passed") return known > 0 ? "known" : "passed";
  if (start.verdict === "passed") return "failed";
  // A runner that now breaks off has not got to all the tests that passed.
  const breaksOff = (run.ledger?.irregularities.length ?? 0) > (start.ledger?.irregularities.length ?? 0);
  if (run.verdict === "failed" && known > 0) return breaksOff ? "failed" : "known";
  // It fails in something other than a test. If tests were what failed at the start, that is new.
  return failuresOf(start).length === 0 && (run.ledger || !start.ledger) ? "unproven" : "failed";
}

async function weigh<Run extends TestRun>(check: CheckToJudge<Run>, run: Run) {
  const failures = failuresOf(run);
  const isPlain = failures.length === 0 && (run.verdict === "passed" || !check.allowsKnownFailures);
  if (isPlain) return { run, standing: run.verdict === "passed" ? "passed" : "failed", known: [], fresh: [] } as const;
  const start = await check.start(run);
  const { known, fresh } = splitByStart(failures, start);
  // A command that exits with 0 has passed by its owner's own measure, unless it hides a test that newly fails.
  const isStrict = !check.allowsKnownFailures && run.verdict !== "passed";
  return { run, known, fresh, standing: isStrict ? "failed" : standingOf(run, start, known.length, fresh.length) };
}

/** Runs a check, and again if tests newly fail and nothing else stands in the way of a pass. */
export async function judgeCheck<Run extends TestRun>(check: CheckToJudge<Run>): Promise<Judgement<Run>> {
  let last = await weigh(check, await check.run());
  const failedOnce = new Map<string, TestResult>();
  for (let runs = 1; runs < MOST_RUNS && last.standing === "failed"; runs++) {
    const { run, known, fresh } = last;
    // A file that does not load is no matter of chance.
    const isCertain = fresh.some((test) => test.titles.length === 0 || failedOnce.has(idOf(test)));
    if (fresh.length === 0 || isCertain || run.verdict === "timeout") break;
    if (known.length > 0 && !check.allowsKnownFailures) break;
    for (const test of fresh) failedOnce.set(idOf(test), test);
    last = await weigh(check, await check.run());
  }
  const passed = idsWith(last.run.ledger, "passed");
  const stillFailing = new Set(last.fresh.map(idOf));
  return {
    run: last.run,
    standing: last.standing,
    knownFailures: last.known.map(fullNameOf),
    newFailures: last.fresh.map(fullNameOf),
    flaky: [...failedOnce].flatMap(([id, test]) => (passed.has(id) && !stillFailing.has(id) ? fullNameOf(test) : [])),
  };
}
