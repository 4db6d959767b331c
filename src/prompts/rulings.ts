// What a reviewer is told of the proof.

import type { Check } from "../checks/result.ts";
import { listAwaitingRuling } from "../core/proof.ts";
import { type Task, union } from "../core/task.ts";
import { groupBy } from "../lib/collections.ts";
import { listSome, toFencedBlock } from "../lib/text.ts";
import { describeCounts } from "../views/units.ts";
import { listFindings } from "./findings.ts";
import { code, type PromptPart, paragraphs, section, showOutput } from "./parts.ts";
import { TEST_RULE } from "./test-rule.ts";

const LISTED = 40;
const FIGURES_BUDGET = 1200;

export function describeCheckResult({ command, standing, cause, excerpt, knownFailures, tests }: Check): string {
  const name = tests ? `${code(command)} (${describeCounts(tests)})` : code(command);
  // A check that lists no tests may have measured something.
  const figures = !tests && excerpt && `Its output:\n${toFencedBlock(excerpt, FIGURES_BUDGET)}`;
  if (standing === "passed") return figures ? `${name} passed. ${figures}` : `${name} passed.`;
  if (standing === "known")
    return `${name} FAILS in these tests, as it did before the work began: ${listSome(knownFailures, LISTED)}. Say in one line whether any of them tests what the task asks for. If one does, the task is not done. Otherwise they are no fault.`;
  if (standing === "unchecked")
    return `${name} gives no evidence: it ${cause}. That is a fault if the task was to mend it:\n${showOutput(excerpt)}`;
  return `${name} fails:\n${showOutput(excerpt)}`;
}

/** A reason that was given for several files is said once. */
function joinClaims(claims: readonly string[]): string {
  const findReason = (claim: string): string => /: .*/.exec(claim)?.[0] ?? "";
  const lines = [...groupBy(claims, findReason)].flatMap(([reason, alike]) =>
    reason === "" ? alike : alike.map((claim) => claim.slice(0, -reason.length)).join(", ") + reason,
  );
  return lines.join("\n");
}

/** Shows the proof's findings. The worker's reasons for them are marked as its own claim. */
export function showProof({ proof }: Task): PromptPart[] {
  const awaiting = listAwaitingRuling(proof);
  const claims = joinClaims(union(awaiting.map(({ declared = "" }) => declared)));
  const allowed = proof.findings.filter(({ declared }) => declared === undefined);
  return [
    awaiting.length > 0 &&
      section(
        "Rule on these changes to the tests",
        paragraphs(
          `The other agent was given this rule: "${TEST_RULE}" For each entry below, say in one line whether the task calls for it. Hold all of its changes against the diff, as one may differ from the rest. A change that the task does not call for is a fault.`,
          `Found:\n${listFindings(awaiting, LISTED)}`,
          `The other agent's claim, which may be false:\n${toFencedBlock(claims, claims.length)}`,
        ),
      ),
    allowed.length > 0 &&
      section(
        "Changes to the tests, which the user allows where the task calls for them",
        listFindings(allowed, LISTED),
      ),
  ];
}
