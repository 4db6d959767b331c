// Whether the change comes with a test that fails on the old code and passes on the new.
import type { Evidence } from "../finding.ts";
import { collectIds, identifyTest, listFailures } from "../names.ts";
import { type Claim, type ProjectToProve, runOn, type TestRun } from "../project.ts";
import type { Reading } from "../reading.ts";
import { quoteCommand } from "./comparison.ts";
import { withNewTests } from "./mixed-snapshots.ts";
import type { Rerun } from "./reruns.ts";

export interface PassedCheck {
  command: string;
  now: TestRun;
  whole: Rerun;
  narrowed: Rerun | undefined;
}

const reportLack = (message: string): Evidence => ({
  findings: [{ kind: "no-new-test", file: "", message }],
  gaps: [],
});

/** Whether a test fails on the old code that did not fail at the start, and that does not fail on the new code. */
function hasNewFailure(onOldCode: TestRun, start: TestRun, onNewCode: TestRun): boolean {
  const failedAnyway = collectIds(start.ledger, "failed");
  const passes = collectIds(onNewCode.ledger, "passed");
  const failsOnNewCode = collectIds(onNewCode.ledger, "failed");
  return listFailures(onOldCode).some((test) => {
    const id = identifyTest(test);
    // A test file that imports what does not exist yet fails as a whole.
    const isMended = test.titles.length > 0 ? passes.has(id) : !failsOnNewCode.has(id);
    return isMended && !failedAnyway.has(id);
  });
}

export async function requireNewTest(
  { snapshots, runs }: ProjectToProve,
  claim: Claim,
  reading: Reading,
  checks: readonly PassedCheck[],
): Promise<Evidence> {
  const written = reading.testSide.filter(({ status }) => status !== "deleted");
  if (written.length + reading.inlineTests.size === 0) return reportLack("No test is new or changed.");
  const tree = await withNewTests(snapshots, claim, reading);
  const found: Evidence = { findings: [], gaps: [] };
  const gaps: string[] = [];
  for (const { command, now, whole, narrowed } of checks) {
    const runStart = (): Promise<TestRun> => runOn(runs, claim.before, command);
    if (narrowed && hasNewFailure(await narrowed.run(tree), await runStart(), await narrowed.control())) return found;
    const run = await whole.run(tree);
    if (run.verdict === "passed" && listFailures(run).length === 0) continue;
    const start = await runStart();
    const inCopy = await whole.control();
    const isUnlisted = listFailures(run).length === 0 && inCopy.verdict === "passed";
    if (hasNewFailure(run, start, inCopy) || (isUnlisted && start.verdict === "passed")) return found;
    const name = quoteCommand(command);
    if (isUnlisted) gaps.push(`whether a new test is why ${name} fails on the old code (it failed at the start too)`);
    else if (inCopy.verdict !== now.verdict)
      gaps.push(`the new tests on the old code (${name} does not pass in a copy)`);
  }
  return gaps.length > 0 ? { findings: [], gaps } : reportLack("No new or changed test fails on the old code.");
}
