// Runs a check as often as it takes to know what it shows: again for tests that may be flaky, and on the start's files
// for failures that may be old.
import type { TestResult } from "../proof/ledger.ts";
import { collectIds, identifyTest, listFailures, spellFullName } from "../proof/names.ts";
import { isTestFile } from "../proof/paths.ts";
import { runOn, type TestRun } from "../proof/project.ts";
import type { Checker, RunRequest } from "./checker.ts";
import { findUnreachedStep } from "./find/steps.ts";
import type { Check, CheckRun } from "./result.ts";
import { keepCommonFailures, recordCheck, type WantedCheck, type Weighed, weigh } from "./standing.ts";

/** A check is run this often at most while different tests fail each time. */
const MOST_RUNS = 3;
/** Each test file that is watched costs the runner about a tenth of a second. */
const MOST_WATCHED = 30;

export interface JudgeRequest extends WantedCheck, Omit<RunRequest, "command"> {
  /** Snapshots, the earliest first. A failure is known only if all of them have it. */
  starts: readonly string[];
  /** The check was run on the first of them in the user's own checkout, and that result is the only one to go by. */
  isStartWitnessed: boolean;
}

/** A runner that watches for changes when `CI` is not set would never end. */
export const limitWithoutCi = ({ tookMs }: CheckRun, timeoutMs: number): number =>
  Math.min(timeoutMs, 3 * tookMs + 20_000);

async function findStart({ forProof }: Checker, request: JudgeRequest, now: CheckRun): Promise<TestRun | undefined> {
  const { command, mustPass, starts, isStartWitnessed } = request;
  const hidesFailure = now.verdict === "passed" && listFailures(now).length > 0;
  const mayBeExcused = hidesFailure || (now.verdict !== "passed" && !mustPass && !now.blind);
  const isSlow = now.verdict === "timeout";
  let common: TestRun | undefined;
  for (const tree of starts) {
    let start = forProof.remembered(tree, command);
    if (!isStartWitnessed && tree === now.tree) start = now;
    else if (mayBeExcused && !isSlow) start = await runOn(forProof, tree, command, isStartWitnessed ? undefined : now);
    if (start) common = common ? keepCommonFailures(common, start) : start;
    if (common?.verdict === "passed" && listFailures(common).length === 0) break;
  }
  return common;
}

export const describeFailure = (test: TestResult): string =>
  `${identifyTest(test)} ${(test.message ?? "").replace(/\d+/g, "").slice(0, 200)}`;

function failsAlike(other: TestRun & { fingerprint?: string }, { run, known }: Weighed): boolean {
  if (known.length === 0) return other.fingerprint === run.fingerprint;
  const failures = new Set(listFailures(other).map(describeFailure));
  return known.every((test) => failures.has(describeFailure(test)));
}

/**
 * A failure of the start's files in a copy may be the copy's fault. So it excuses a failure here only if the two have
 * the same words, or if the new files fail in a copy just as they do here.
 */
async function isExcuseSound(checker: Checker, request: JudgeRequest, weighed: Weighed, start: TestRun | undefined) {
  if (request.isStartWitnessed || (start && failsAlike(start, weighed))) return true;
  return failsAlike(await checker.run({ ...request, where: "copy" }), weighed);
}

/** Takes the excuse back from old failures that hide a later step, or that may not be old. */
async function testExcuse(checker: Checker, request: JudgeRequest, weighed: Weighed, start: TestRun | undefined) {
  const { run, standing } = weighed;
  if (standing !== "known" && standing !== "left-out") return weighed;
  const takeBack = (cause: string): Weighed => ({ ...weighed, standing: "unchecked", cause });
  if (!(await isExcuseSound(checker, request, weighed, start)))
    return takeBack("fails, and fails in another way in a copy, so it is not known whether that is new");
  if (standing === "left-out" || run.verdict === "passed" || !run.ledger) return weighed;
  const { copy, openSite } = checker.ports;
  const step = await findUnreachedStep(await openSite(copy.directory), run.command, run.ledger);
  return step ? takeBack(`stops at an old failure, and may not reach \`${step}\``) : weighed;
}

async function runAndWeigh(checker: Checker, request: JudgeRequest): Promise<Weighed> {
  const run = await checker.run(request);
  const start = await findStart(checker, request, run);
  return testExcuse(checker, request, weigh(request, run, start), start);
}

/** Whether old failures are our own doing, by setting `CI`. The start of a run has asked that already. */
async function failsForCi(checker: Checker, request: JudgeRequest, { run, known }: Weighed): Promise<boolean> {
  if (request.isStartWitnessed || known.length === 0 || run.withoutCi) return false;
  const timeoutMs = limitWithoutCi(run, checker.ports.timeoutMs);
  const without = await checker.run({ ...request, withoutCi: true, timeoutMs });
  const passed = collectIds(without.ledger, "passed");
  return without.verdict !== "timeout" && known.some((test) => passed.has(identifyTest(test)));
}

function mayBeFlaky(
  { standing, known, fresh }: Weighed,
  mustPass: boolean,
  failedBefore: ReadonlySet<string>,
): boolean {
  if (standing !== "failed" || fresh.length === 0 || (mustPass && known.length > 0)) return false;
  // A file that does not load is no matter of chance.
  return fresh.every((test) => test.titles.length > 0 && !failedBefore.has(identifyTest(test)));
}

/** The test files that were added or edited since the latest start. Among too many, none is watched. */
async function listEditedTests({ ports }: Checker, { starts, tree }: JudgeRequest): Promise<string[]> {
  const changes = await ports.snapshots.changes(starts.at(-1) ?? tree, tree);
  const edited = changes.flatMap(({ path, status }) => (status !== "deleted" && isTestFile(path) ? path : []));
  return edited.length > MOST_WATCHED ? [] : edited;
}

export async function judge(checker: Checker, given: JudgeRequest): Promise<Check> {
  const request = { ...given, watched: await listEditedTests(checker, given) };
  let last = await runAndWeigh(checker, request);
  if (await failsForCi(checker, request, last)) {
    checker.stopSettingCi(request.command);
    last = await runAndWeigh(checker, request);
  }
  const failedOnce = new Map<string, TestResult>();
  for (let runs = 1; runs < MOST_RUNS && mayBeFlaky(last, request.mustPass, new Set(failedOnce.keys())); runs++) {
    for (const test of last.fresh) failedOnce.set(identifyTest(test), test);
    // In a clean copy, as code that fails only on its first run in a folder would fail in every clone.
    const again = await runAndWeigh(checker, { ...request, where: "copy" });
    const isCopyAtFault = again.standing === "unchecked" || (again.standing === "failed" && !again.run.tests?.passed);
    if (isCopyAtFault) break;
    last = again;
  }
  const passed = collectIds(last.run.ledger, "passed");
  const stillFailing = new Set(last.fresh.map(identifyTest));
  const flaky = [...failedOnce].filter(([id]) => passed.has(id) && !stillFailing.has(id));
  const stands = last.standing === "passed" || last.standing === "known";
  const names = flaky.map(([, test]) => spellFullName(test));
  return recordCheck(request, last, checker.keep(last.run, stands), names);
}

/** One run, weighed against what is known of the start. It is for work that has not been handed in, and decides nothing. */
export async function glance(checker: Checker, request: JudgeRequest): Promise<Check> {
  const run = await checker.run(request);
  const start = checker.forProof.remembered(request.starts[0] ?? "", request.command);
  return recordCheck(request, weigh(request, run, start), checker.keep(run, false));
}

/** Records a run as the one that later runs are held against. It is weighed as if no work were done after it. */
export async function recordStart(checker: Checker, wanted: WantedCheck, run: CheckRun): Promise<Check> {
  if (run.withoutCi) checker.stopSettingCi(run.command);
  const request: JudgeRequest = { ...wanted, tree: run.tree, where: "here", starts: [], isStartWitnessed: true };
  const weighed = await testExcuse(checker, request, weigh(wanted, run, run), run);
  return recordCheck(wanted, weighed, checker.keep(run, true));
}
