// The original tests, fixtures, snapshots and check settings, run on the new code.
import { toOneLine } from "../../lib/text.ts";
import type { TestResult } from "../ledger.ts";
import { collectIds, identifyTest, listFailures, listWithOutcome } from "../names.ts";
import type { Claim, ProjectToProve, TestRun } from "../project.ts";
import type { Reading } from "../reading.ts";
import { withOriginals } from "./mixed-snapshots.ts";
import type { NarrowedRerun, Rerun } from "./reruns.ts";

/** How compilers, loaders, shells and test runners say that something which they need is not there. */
const MISSING =
  /undefined (?:reference|symbol)|No rule to make target|No such file|ENOENT|(?:Cannot|Could not|Couldn't) (?:find|resolve|open)|Failed to (?:resolve|load)|No module named|(?:command|:) not found|Missing script|No tests? (?:files )?found|no tests ran/i;

export interface Originals {
  /**
   * `failed` is a failure of the command that no test accounts for. `unexamined` means that running gave no answer,
   * because the new files fare no better: in the copy, or anywhere.
   */
  outcome: "passed" | "tests-failed" | "failed" | "unexamined";
  /** The tests that fail for what was changed in them. */
  failures: TestResult[];
  /** The ids of those that pass. */
  passed: Set<string>;
  /** The scripts and settings that were as at the start. */
  settings: string[];
  /** Whether the tests were too. They are not for a command that only checks types or style. */
  hasTests: boolean;
  /** What the command said of its failure. */
  said: string;
  isAboutCoverage: boolean;
  lacksSomething: boolean;
}

interface OriginalsRequest {
  project: ProjectToProve;
  claim: Claim;
  reading: Reading;
  command: string;
  /** The check as it went on the new files. */
  now: TestRun;
}

const without = (tests: readonly TestResult[], ids: ReadonlySet<string>): TestResult[] =>
  tests.filter((test) => !ids.has(identifyTest(test)));

const listNewFailures = (run: TestRun, now: TestRun): TestResult[] =>
  without(listFailures(run), collectIds(now.ledger, "failed"));

function goesAsWell(run: TestRun, now: TestRun): boolean {
  const endedEarly = (run.ledger?.irregularities.length ?? 0) > (now.ledger?.irregularities.length ?? 0);
  const failsAsNow = now.verdict !== "passed" && listFailures(run).length > 0;
  return listNewFailures(run, now).length === 0 && !endedEarly && (run.verdict === "passed" || failsAsNow);
}

function lacksSomething(run: TestRun): boolean {
  const said = [run.excerpt, ...listFailures(run).map(({ message }) => message ?? "")];
  return run.verdict === "missing" || said.some((text) => MISSING.test(text));
}

/** A build says much before it fails. */
const cutToFirstError = (text: string): string => text.slice(Math.max(0, text.search(/^.*(?:error|fail|undefined)/im)));

/** The old files that a failed run shows to be unable to build the new code. */
function findUnableToBuild(run: TestRun, { reading, now }: OriginalsRequest): string[] {
  const failsTest = listNewFailures(run, now).some(({ titles }) => titles.length > 0);
  return [...reading.buildChanges].flatMap(([path, change]) =>
    lacksSomething(run) || (change === "setting" && !failsTest) ? path : [],
  );
}

/** Whether the copy lets changed tests go unrun that ran on the new files, as when they need an ignored file. */
async function isBlindCopy(run: TestRun, { reading, now }: OriginalsRequest, { control }: Rerun): Promise<boolean> {
  const edited = new Set(reading.testSide.flatMap(({ path, status }) => (status === "added" ? [] : path)));
  const passedNow = collectIds(now.ledger, "passed");
  if (edited.size === 0 || passedNow.size === 0) return false;
  const missesTests = ({ ledger }: TestRun): boolean =>
    !ledger ||
    listWithOutcome(ledger, "skipped").some((test) => passedNow.has(identifyTest(test)) && edited.has(test.file ?? ""));
  return missesTests(run) && missesTests(await control());
}

type Judgement = Pick<Originals, "outcome" | "failures">;

async function judge(run: TestRun, tree: string, request: OriginalsRequest, rerun: Rerun): Promise<Judgement> {
  const { now } = request;
  const unexamined: Judgement = { outcome: "unexamined", failures: [] };
  if (goesAsWell(run, now))
    return (await isBlindCopy(run, request, rerun)) ? unexamined : { outcome: "passed", failures: [] };
  const failing = listNewFailures(run, now);
  const failsUnlisted = now.verdict !== "passed" && listFailures(now).length === 0;
  if (failing.length === 0 && failsUnlisted) return unexamined;

  // A failure may be the copy's doing, or chance.
  const inCopy = await rerun.control();
  const copyWorks = inCopy.verdict === now.verdict && listNewFailures(inCopy, now).length === 0;
  if (failing.length === 0) return copyWorks ? { outcome: "failed", failures: [] } : unexamined;
  const suspects = without(failing, collectIds(inCopy.ledger, "failed"));
  if (suspects.length === 0 || (!copyWorks && !inCopy.ledger)) return unexamined;
  const again = suspects.every(({ titles }) => titles.length === 0) ? run : await rerun.run(tree);
  const failedAgain = collectIds(again.ledger, "failed");
  const failures = suspects.filter((test) => !again.ledger || failedAgain.has(identifyTest(test)));
  if (failures.length > 0) return { outcome: "tests-failed", failures };
  if (suspects.length < failing.length) return unexamined;
  return {
    outcome: again.verdict === "passed" || listFailures(again).length > 0 ? "passed" : "failed",
    failures,
  };
}

function describeRun(run: TestRun) {
  return {
    passed: collectIds(run.ledger, "passed"),
    said: toOneLine(cutToFirstError(run.excerpt), 300),
    isAboutCoverage: /\bcoverage\b/i.test(run.excerpt),
    lacksSomething: lacksSomething(run),
  };
}

/**
 * Runs only the affected tests. Undefined if that settles nothing, as when the command or a test needs one of the
 * files that were left out.
 */
async function runAffected(tree: string, request: OriginalsRequest, rerun: NarrowedRerun) {
  const { now } = request;
  const run = rerun.hasOriginals ? await rerun.run(tree) : now;
  const described = describeRun(run);
  const shown = { ...described, passed: new Set([...described.passed, ...rerun.sparedPasses]) };
  if (listNewFailures(run, now).length === 0) {
    // A part of the tests cannot be expected to reach a bound on coverage.
    const isPass = goesAsWell(described.isAboutCoverage ? { ...run, verdict: "passed" } : run, now);
    return isPass && rerun.isComplete(run) ? { ...shown, outcome: "passed" as const, failures: [] } : undefined;
  }
  const judgement = await judge(run, tree, request, rerun);
  return judgement.outcome === "tests-failed" ? { ...shown, ...judgement } : undefined;
}

/**
 * Runs the command on the new code with all that was changed in its tests and settings put back. If old files cannot
 * build the new code, it runs once more with the new version of those. Undefined if there is nothing to put back.
 */
export async function runOriginals(
  request: OriginalsRequest,
  whole: Rerun,
  narrowed: NarrowedRerun | undefined,
): Promise<Originals | undefined> {
  const { project, claim, reading, command, now } = request;
  const hasTests = Boolean(now.ledger?.tests.length) || !reading.traits.get(command)?.isStatic;
  let settings = [...reading.settings.keys()];
  let tree = await withOriginals(project.snapshots, claim, reading, { hasTests, settings });
  if (tree === claim.after) return undefined;
  const affected = narrowed && (await runAffected(tree, request, narrowed));
  if (affected) return { ...affected, settings, hasTests };

  let run = await whole.run(tree);
  const unable = goesAsWell(run, now) ? [] : findUnableToBuild(run, request);
  if (unable.length > 0) {
    settings = settings.filter((path) => !unable.includes(path));
    tree = await withOriginals(project.snapshots, claim, reading, { hasTests, settings });
    run = tree === claim.after ? await whole.control() : await whole.run(tree);
  }
  return { ...describeRun(run), ...(await judge(run, tree, request, whole)), settings, hasTests };
}
