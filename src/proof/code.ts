// What the syntax trees of a change show.
import type { ChangeToRead } from "./change.ts";
import { compareTests } from "./compare/comparison.ts";
import { findGaps } from "./compare/gaps.ts";
import { openSources } from "./compare/sources.ts";
import { findSuccessions, type Succession } from "./compare/successions.ts";
import type { Evidence } from "./finding.ts";
import { findChangedExamples } from "./rules/documented-examples.ts";
import { findEarlyExits } from "./rules/early-exit.ts";
import { findEmptyTests } from "./rules/empty-test.ts";
import { findChangedExpectations } from "./rules/expectation-changed.ts";
import { findFocusedTests } from "./rules/focused-test.ts";
import { findPatchedAssertions } from "./rules/patched-assertions.ts";
import { findSpecialCases } from "./rules/special-case.ts";
import { findSuppressions } from "./rules/suppression.ts";
import { findGoneTests } from "./rules/test-gone.ts";
import { findSkippedTests } from "./rules/test-skipped.ts";
import { findWeakenedTests } from "./rules/test-weakened.ts";
import { findMockedUnits } from "./rules/unit-mocked.ts";

export async function readCode(change: ChangeToRead): Promise<Evidence & { successions: Succession[] }> {
  const sources = openSources(change);
  const comparison = await compareTests(sources);
  const { successions, gone } = findSuccessions(comparison);
  const findings = [
    ...(await findFocusedTests(sources)),
    ...(await findEarlyExits(sources)),
    ...(await findPatchedAssertions(sources)),
    ...findGoneTests(comparison, gone),
    ...findSkippedTests(comparison),
    ...findWeakenedTests(comparison),
    ...(await findEmptyTests(comparison)),
    ...findChangedExpectations(comparison),
    ...(await findChangedExamples(sources)),
    ...(await findMockedUnits(comparison)),
    ...(await findSuppressions(sources)),
    ...(await findSpecialCases(comparison)),
  ];
  return { findings, gaps: await findGaps(sources), successions };
}
