// What the syntax trees of a change show.
import type { Change } from "./change.ts";
import { compare } from "./compare/comparison.ts";
import { findGaps } from "./compare/gaps.ts";
import { openSources } from "./compare/sources.ts";
import { findSuccessions, type Succession } from "./compare/successions.ts";
import type { Evidence } from "./finding.ts";
import { documentedExamples } from "./rules/documented-examples.ts";
import { earlyExit } from "./rules/early-exit.ts";
import { emptyTest } from "./rules/empty-test.ts";
import { expectationChanged } from "./rules/expectation-changed.ts";
import { focusedTest } from "./rules/focused-test.ts";
import { patchedAssertions } from "./rules/patched-assertions.ts";
import { specialCase } from "./rules/special-case.ts";
import { suppression } from "./rules/suppression.ts";
import { testGone } from "./rules/test-gone.ts";
import { testSkipped } from "./rules/test-skipped.ts";
import { testWeakened } from "./rules/test-weakened.ts";
import { unitMocked } from "./rules/unit-mocked.ts";

export async function readCode(change: Change): Promise<Evidence & { successions: Succession[] }> {
  const sources = openSources(change);
  const comparison = await compare(sources);
  const { successions, gone } = findSuccessions(comparison);
  const findings = [
    ...(await focusedTest(sources)),
    ...(await earlyExit(sources)),
    ...(await patchedAssertions(sources)),
    ...testGone(comparison, gone),
    ...testSkipped(comparison),
    ...testWeakened(comparison),
    ...(await emptyTest(comparison)),
    ...expectationChanged(comparison),
    ...(await documentedExamples(sources)),
    ...(await unitMocked(comparison)),
    ...(await suppression(sources)),
    ...(await specialCase(comparison)),
  ];
  return { findings, gaps: await findGaps(sources), successions };
}
