// Tests that ran before, and that now may not run or may fail without harm.
import { pairUp } from "../bag.ts";
import { locateFinding, nameInMessage, type TestComparison } from "../compare/comparison.ts";
import type { Finding } from "../finding.ts";

export function findSkippedTests({ kept }: TestComparison): Finding[] {
  return kept.flatMap(({ old, now }): Finding[] => {
    const { gained } = pairUp(old.marks, now.marks, [({ effect, reason }) => effect + reason, ({ effect }) => effect]);
    const mark = gained.find(({ effect }) => effect === "never") ?? gained[0];
    if (!mark) return [];
    // A test that is expected to fail is listed as passed when it does.
    const answeredBy = mark.effect === "may-fail" ? undefined : "ledger";
    const message = `The test ${nameInMessage(old)} is now ${mark.reason}.`;
    return [{ kind: "test-skipped", ...locateFinding(old, now, mark.line), message, answeredBy }];
  });
}
