// Whether the change comes with a test that fails on the old code and passes on the new.
import type { Evidence } from "../finding.ts";
import { collectIds, identifyTest, listFailures } from "../names.ts";
import { type Claim, type Project, runOn, type TestRun } from "../project.ts";
import type { Reading } from "../reading.ts";
import { quoted } from "./comparison.ts";
import { withNewTests } from "./mixed-snapshots.ts";

export interface PassedCheck {
  command: string;
  now: TestRun;
  /** The check on the new files, in a copy. */
  control(): Promise<TestRun>;
}

const lacking = (message: string): Evidence => ({ findings: [{ kind: "no-new-test", file: "", message }], gaps: [] });

export async function requireNewTest(
  { snapshots, runs }: Project,
  claim: Claim,
  reading: Reading,
  checks: readonly PassedCheck[],
): Promise<Evidence> {
  const written = reading.testSide.filter(({ status }) => status !== "deleted");
  if (written.length + reading.inlineTests.size === 0) return lacking("No test is new or changed.");
  const tree = await withNewTests(snapshots, claim, reading);
  const gaps: string[] = [];
  for (const { command, now, control } of checks) {
    const run = await runs.inCopy(tree, command);
    if (run.verdict === "passed" && listFailures(run).length === 0) continue;
    const start = await runOn(runs, claim.before, command);
    const inCopy = await control();
    const failedAnyway = collectIds(start.ledger, "failed");
    const passes = collectIds(inCopy.ledger, "passed");
    const failsInCopy = collectIds(inCopy.ledger, "failed");
    // A test file that imports what does not exist yet fails as a whole.
    const isNew = listFailures(run).some(
      (test) =>
        !failedAnyway.has(identifyTest(test)) &&
        (test.titles.length > 0 ? passes.has(identifyTest(test)) : !failsInCopy.has(identifyTest(test))),
    );
    const isUnlisted = listFailures(run).length === 0 && inCopy.verdict === "passed";
    if (isNew || (isUnlisted && start.verdict === "passed")) return { findings: [], gaps: [] };
    const name = quoted(command);
    if (isUnlisted) gaps.push(`whether a new test is why ${name} fails on the old code (it failed at the start too)`);
    else if (inCopy.verdict !== now.verdict)
      gaps.push(`the new tests on the old code (${name} does not pass in a copy)`);
  }
  return gaps.length > 0 ? { findings: [], gaps } : lacking("No new or changed test fails on the old code.");
}
