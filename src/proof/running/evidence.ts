import type { Evidence } from "../finding.ts";
import type { Reading } from "../reading.ts";
import { type Comparison, quoteCommand } from "./comparison.ts";
import { describeIrregularities } from "./irregularities.ts";
import { describeLosses } from "./losses.ts";
import { explainUnlistedFailure } from "./unlisted-failure.ts";

/** All that running one check has shown, and what it has not. */
export function gatherEvidence(comparison: Comparison, reading: Reading): Evidence {
  const { command, now, start } = comparison;
  const parts = [describeIrregularities(comparison, reading), explainUnlistedFailure(comparison, reading)];
  const gaps = [
    !now.ledger &&
      !reading.traits.get(command)?.isStatic &&
      `which tests ${quoteCommand(command)} ran (it gives no list)`,
    now.ledger && !start && `the tests at the start (no test changed, and none failed or was skipped)`,
  ];
  return {
    findings: [...parts.flatMap(({ findings }) => findings), ...describeLosses(comparison, reading)],
    gaps: [...gaps.flatMap((gap) => gap || []), ...(now.ledger?.gaps ?? []), ...parts.flatMap((part) => part.gaps)],
  };
}
