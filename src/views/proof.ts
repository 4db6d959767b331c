// The proof in words, for a run's report and for `ralph-loop prove`.

import type { Check } from "../checks/result.ts";
import { listCommands } from "../core/checks.ts";
import { type Finding, spellPlace, type TaskProof } from "../core/proof.ts";
import type { Run } from "../core/run.ts";
import { type Task, union } from "../core/task.ts";
import { shortenCommand } from "../lib/shell-line.ts";
import { listSome, toOneLine } from "../lib/text.ts";
import { describeCounts, type Field } from "./units.ts";

const LISTED = { tests: 10, gaps: 5 };

export const quoteCommand = (command: string): string => `\`${shortenCommand(command, 60)}\``;

export function describeTestCounts(tests: TaskProof["tests"], label = "Tests"): Field {
  if (!tests) return undefined;
  return `${label}: ${describeCounts(tests.after)}${tests.before ? ` (at the start: ${describeCounts(tests.before)})` : ""}`;
}

export function describeGaps(gaps: readonly string[]): Field {
  if (gaps.length === 0) return false;
  const shortened = gaps.map((gap) => toOneLine(gap, 200));
  return `Not examined: ${listSome(shortened, LISTED.gaps).replace(/\.$/, "")}`;
}

/** The tests that fail, or failed once, without counting against the work. */
export function describeTolerated(checks: readonly Check[], flaky: readonly string[]): Field[] {
  const known = union(...checks.map(({ knownFailures }) => knownFailures));
  return [
    known.length > 0 && `Failing, as at the start: ${listSome(known, LISTED.tests)}`,
    ...checks.map(
      ({ withoutCi, command }) =>
        withoutCi && `Run without CI=1, under which it passes fewer tests: ${quoteCommand(command)}`,
    ),
    flaky.length > 0 && `Flaky, passed when run again: ${listSome(flaky, LISTED.tests)}`,
  ];
}

export const describeFinding = (finding: Finding): string =>
  [toOneLine(spellPlace(finding), 200), toOneLine(finding.message, 500)].filter(Boolean).join(": ");

/** The tasks whose work is in the files, in the order in which it came. */
export function listStandingTasks({ tasks }: Run): Task[] {
  const order = ({ landing }: Task): number => landing.landedAs || Number.POSITIVE_INFINITY;
  return tasks.filter(({ step }) => step !== "failed" && step !== "waiting").sort((a, b) => order(a) - order(b) || 0);
}

/** The tasks whose results the report shows: those that landed, if any did. A task at work has unproven files. */
function listSpeakingTasks(run: Run): Task[] {
  const standing = listStandingTasks(run);
  const landed = standing.filter(({ step }) => step === "done");
  return landed.length > 0 ? landed : standing;
}

interface TestCounts {
  tests: NonNullable<TaskProof["tests"]>;
  /** The snapshot that `tests.after` is about. */
  tree: string;
  /** Counts from different commands cannot be compared, so then the last task speaks only for itself. */
  ofTask: string | undefined;
}

const countListed = ({ tests }: Check): number => (tests ? tests.passed + tests.failed + tests.skipped : -1);

/** Checks often overlap, so the one with the most tests speaks for all. */
export function countTests(run: Run): TestCounts | undefined {
  const counted = listSpeakingTasks(run).filter(({ proof }) => proof.tests);
  const first = counted[0];
  const last = counted.at(-1);
  if (!first || !last?.proof.tests) return undefined;
  const commands = listCommands(last.verdicts.lastChecks);
  // The checks may have run again since the proof counted their tests.
  const checks = listLatestChecks(run).filter(({ command }) => commands.includes(command));
  const [largest] = checks.sort((a, b) => countListed(b) - countListed(a));
  if (!largest?.tests) return undefined;
  const isComparable = listCommands(first.verdicts.lastChecks).join() === commands.join();
  const before = (isComparable ? first : last).proof.tests?.before ?? null;
  return { tests: { before, after: largest.tests }, tree: largest.tree, ofTask: isComparable ? undefined : last.id };
}

/** Each command's latest result on the work to merge, or on the unfinished work if there is none. */
export function listLatestChecks(run: Run): Check[] {
  const all = [...listSpeakingTasks(run).flatMap(({ verdicts }) => verdicts.lastChecks), ...run.finalChecks];
  return [...new Map(all.map((check) => [check.command, check])).values()];
}

export function toProofData(run: Run) {
  const tasks = listStandingTasks(run);
  return {
    tests: countTests(run)?.tests ?? null,
    findings: tasks.flatMap(({ id, proof }) => proof.findings.map((finding) => ({ task: id, ...finding }))),
    rulings: run.tasks.flatMap(({ id, proof }) => proof.rulings.map((ruling) => ({ task: id, ...ruling }))),
    knownFailures: union(...listLatestChecks(run).map(({ knownFailures }) => knownFailures)),
    flaky: union(...run.tasks.map(({ proof }) => proof.flaky)),
    notExamined: union(...tasks.map(({ proof }) => proof.gaps)),
  };
}
