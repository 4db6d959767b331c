// What one run of a check shows, given how the check stood at the start. Pure.
import { listSome, toOneLine } from "../lib/text.ts";
import type { TestResult } from "../proof/ledger.ts";
import { collectIds, identifyTest, listFailures, listWithOutcome, spellFullName } from "../proof/names.ts";
import type { TestRun } from "../proof/project.ts";
import { type Check, type CheckRun, checkSchema } from "./result.ts";

const NAMED_TESTS = 30;
/** How `python -m` and `uv run` say that a program is not installed. They exit as a failing test does. */
const MISSING_RUNNER = /(?<=python[\w.]*: )No module named [\w.]+|Failed to spawn: `.*`/;

/** A check, and what is asked of it. */
export interface WantedCheck {
  command: string;
  kind: Check["kind"];
  /** Failing at the start is no excuse. */
  mustPass: boolean;
  /** The user does without its evidence, unless the work is what took that away. */
  mayBeUnchecked: boolean;
  /** The project had it, and no longer does. */
  isGone?: boolean | undefined;
  /** A command of the user's runs the same steps with other variables. */
  hasStandIn?: boolean | undefined;
  builds?: boolean | undefined;
}

export interface Weighed {
  run: CheckRun;
  standing: Check["standing"];
  cause?: string;
  /** Its failing tests: those that failed at the start, and the others. */
  known: TestResult[];
  fresh: TestResult[];
}

type Standing = Pick<Weighed, "standing" | "cause">;

const FAILED: Standing = { standing: "failed" };
const leaveUnchecked = (cause: string): Standing => ({ standing: "unchecked", cause });

/** The later of two starts, with only those of its failures that the earlier one has too. */
export function keepCommonFailures(earlier: TestRun, later: TestRun): TestRun {
  const failedEarlier = collectIds(earlier.ledger, "failed");
  if (earlier.verdict === "passed" && failedEarlier.size === 0) return earlier;
  if (!earlier.ledger) return later.verdict === "passed" ? later : earlier;
  if (!later.ledger) return later.verdict === "passed" ? later : earlier;
  const tests = later.ledger.tests.filter((test) => test.outcome !== "failed" || failedEarlier.has(identifyTest(test)));
  return { ...later, ledger: { ...later.ledger, tests } };
}

/** Tests may share a name, so each failure at the start covers one failure now. */
function splitFailures(run: TestRun, start: TestRun | undefined): Pick<Weighed, "known" | "fresh"> {
  const left = new Map<string, number>();
  for (const test of listWithOutcome(start?.ledger, "failed"))
    left.set(identifyTest(test), (left.get(identifyTest(test)) ?? 0) + 1);
  const known: TestResult[] = [];
  const fresh: TestResult[] = [];
  for (const test of listFailures(run)) {
    const count = left.get(identifyTest(test)) ?? 0;
    left.set(identifyTest(test), count - 1);
    (count > 0 ? known : fresh).push(test);
  }
  return { known, fresh };
}

/** Why the run says nothing about the files, whatever failed in it. */
function explainAbsence({ verdict, blind, excerpt }: CheckRun): string | undefined {
  if (verdict === "missing") return `cannot start (${toOneLine(excerpt.trim().split("\n").at(-1) ?? "", 160)})`;
  if (verdict === "timeout") return "takes longer than --verify-timeout";
  if (blind === "cache") return "answers from a cache";
  return blind && "runs the tests of your checkout, and not of the work";
}

/** For a run in which nothing newly fails. */
function weighList({ ledger, tests }: CheckRun, known: readonly TestResult[], kind: Check["kind"]): Standing {
  const unloaded = known.filter(({ titles }) => titles.length === 0);
  if (unloaded.length > 0)
    return leaveUnchecked(`has tests that do not load (${listSome(unloaded.map(spellFullName))})`);
  if (kind === "tests" && tests?.passed === 0) return leaveUnchecked("passes no test");
  if (known.length === 0) return { standing: "passed" };
  const [gap] = [...(ledger?.gaps ?? []), ...(ledger?.irregularities ?? []).map(({ message }) => message)];
  return gap
    ? leaveUnchecked(`fails as at the start, and may not have run every test (${gap})`)
    : { standing: "known" };
}

function weighFailure(run: CheckRun, start: TestRun, known: readonly TestResult[], kind: Check["kind"]): Standing {
  if (start.verdict === "passed") return FAILED;
  const breaksOff = (run.ledger?.irregularities.length ?? 0) > (start.ledger?.irregularities.length ?? 0);
  if (known.length > 0) return breaksOff ? FAILED : weighList(run, known, kind);
  // The command fails in something other than a test. If it got further at the start, that is new.
  const isNew = listFailures(start).length > 0 || (start.ledger !== undefined && !run.ledger);
  if (isNew) return FAILED;
  const lacking = MISSING_RUNNER.exec(run.excerpt)?.[0];
  return leaveUnchecked(
    lacking ? `cannot start (${toOneLine(lacking, 160)})` : "fails as at the start, and names no failing test",
  );
}

const neverWorked = ({ verdict, ledger }: TestRun): boolean =>
  verdict !== "passed" && listWithOutcome(ledger, "passed").length === 0;

function decideStanding(
  wanted: WantedCheck,
  run: CheckRun,
  start: TestRun | undefined,
  { known, fresh }: Pick<Weighed, "known" | "fresh">,
): Standing {
  const hasPassed = run.verdict === "passed" && !run.blind;
  // The task may call for a check's removal. Whether to do without it is then the user's to say.
  if (!hasPassed && wanted.isGone && fresh.length === 0)
    return leaveUnchecked("fails, and is no longer one of the project's checks");
  const isNewlySlow = run.verdict === "timeout" && start?.verdict !== "timeout";
  if (!hasPassed && !isNewlySlow && wanted.kind !== "tests" && !wanted.mustPass)
    return start && start.verdict !== "passed" ? { standing: "left-out" } : FAILED;
  if (!hasPassed && wanted.hasStandIn && start && neverWorked(start)) return { standing: "left-out" };
  const absence = explainAbsence(run);
  if (absence) {
    const ranAtStart = start?.verdict === "passed" || start?.verdict === "failed";
    return wanted.mayBeUnchecked && ranAtStart && !run.blind ? FAILED : leaveUnchecked(absence);
  }
  if (fresh.length > 0) return FAILED;
  if (hasPassed) return weighList(run, known, wanted.kind);
  return wanted.mustPass || !start ? FAILED : weighFailure(run, start, known, wanted.kind);
}

/** With no `start`, nothing is known to have failed before. */
export function weigh(wanted: WantedCheck, run: CheckRun, start: TestRun | undefined): Weighed {
  const failures = splitFailures(run, start);
  return { run, ...failures, ...decideStanding(wanted, run, start, failures) };
}

/** Says which failures count, where the output alone would mislead. */
function introduceExcerpt({ run, standing, known, fresh }: Weighed): string {
  const isHidden = run.verdict === "passed";
  if (standing !== "failed" || fresh.length === 0 || (!isHidden && known.length === 0)) return run.excerpt;
  const lead = isHidden ? "The command exits with 0, but these tests failed" : "These tests did not fail at the start";
  return `${lead}: ${listSome(fresh.map(spellFullName), NAMED_TESTS)}\n\n${run.excerpt}`;
}

/** The result as it is kept and shown. `id` names its stored list of tests. */
export function recordCheck(wanted: WantedCheck, weighed: Weighed, id: string, flaky: readonly string[] = []): Check {
  const { run, standing, cause, known } = weighed;
  return checkSchema.parse({
    ...run,
    id,
    kind: wanted.kind,
    standing,
    cause,
    verdict: standing === "failed" && run.verdict === "passed" ? "failed" : run.verdict,
    excerpt: introduceExcerpt(weighed),
    knownFailures: standing === "known" ? known.slice(0, NAMED_TESTS).map(spellFullName) : [],
    flaky: flaky.slice(0, NAMED_TESTS),
  });
}
