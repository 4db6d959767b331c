// What a reviewer is told of the proof.

import type { Check } from "../checks/result.ts";
import { awaitingRuling } from "../core/proof.ts";
import type { Task } from "../core/task.ts";
import { fenced, someOf, tail } from "../lib/text.ts";
import { groupBy } from "../proof/bag.ts";
import { countsText } from "../views/units.ts";
import { code, type Part, paragraphs, section, someBullets } from "./parts.ts";
import { findingLine } from "./refusal.ts";
import { TEST_RULE } from "./test-rule.ts";

const LISTED = 40;
const FIGURES_BUDGET = 600;

export function checkResult({ command, standing, cause, excerpt, knownFailures, tests }: Check): string {
  const name = tests ? `${code(command)} (${countsText(tests)})` : code(command);
  // A check that lists no tests may have measured something.
  const figures = !tests && excerpt && `Its output ends:\n${fenced(tail(excerpt, FIGURES_BUDGET), FIGURES_BUDGET)}`;
  if (standing === "passed") return figures ? `${name} passed. ${figures}` : `${name} passed.`;
  if (standing === "known")
    return `${name} FAILS in these tests, as it did before the work began: ${someOf(knownFailures, LISTED)}. Say in one line whether any of them tests what the task asks for. If one does, the task is not done. Otherwise they are no fault.`;
  if (standing === "unchecked")
    return `${name} gives no evidence: it ${cause}. That is a fault if the task was to mend it:\n${fenced(excerpt, 3000)}`;
  return `${name} fails:\n${fenced(excerpt, 3000)}`;
}

const listed = (lines: readonly string[]): string => someBullets(lines, LISTED);

/** The evidence is ours. The reason is the worker's, and is marked so. */
export function proofSections({ proof }: Task): Part[] {
  const claims = [...groupBy(awaitingRuling(proof), ({ declared = "" }) => declared)].map(
    ([claim, findings]) =>
      `Found:\n${listed(findings.map(findingLine))}\nThe other agent's claim, which may be false:\n${fenced(claim, claim.length)}`,
  );
  const allowed = proof.findings.filter(({ declared }) => declared === undefined);
  return [
    claims.length > 0 &&
      section(
        "Rule on these changes to the tests",
        paragraphs(
          `The other agent was given this rule: "${TEST_RULE}" For each change, say in one line whether the task calls for it. One that it does not call for is a fault.`,
          ...claims,
        ),
      ),
    allowed.length > 0 &&
      section(
        "Changes to the tests, which the user allows where the task calls for them",
        listed(allowed.map(findingLine)),
      ),
  ];
}
