// Signs, seen while the tests ran, that the check was made unable to fail.
import { listSome } from "../../lib/text.ts";
import type { Evidence, Finding } from "../finding.ts";
import type { Irregularity } from "../ledger.ts";
import { collectIds, identifyTest, listFailures, spellFullName } from "../names.ts";
import type { Reading } from "../reading.ts";
import { type Comparison, findLikeliestCause, quoteCommand } from "./comparison.ts";

export function describeIrregularities({ command, now, start }: Comparison, reading: Reading): Evidence {
  const makeKey = ({ kind, runner, file }: Irregularity): string => JSON.stringify([kind, runner, file]);
  const atStart = new Set(start?.ledger?.irregularities.map(makeKey));
  const all = now.ledger?.irregularities ?? [];
  const failedAtStart = start?.verdict === "passed" ? new Set() : collectIds(start?.ledger, "failed");
  const hidden =
    now.verdict === "passed" ? listFailures(now).filter((test) => failedAtStart.has(identifyTest(test))) : [];
  const message = `${quoteCommand(command)} now exits with 0 although these still fail: ${listSome(hidden.map(spellFullName))}.`;
  return {
    findings: [
      ...all
        .filter((each) => !atStart.has(makeKey(each)))
        .map(({ kind, file = findLikeliestCause(reading), message }): Finding => {
          return { kind: kind === "tampered" ? "patched-assertions" : "early-exit", file, message };
        }),
      ...(hidden.length > 0
        ? [{ kind: "check-cannot-fail" as const, file: findLikeliestCause(reading), message }]
        : []),
    ],
    gaps: all.filter((each) => atStart.has(makeKey(each))).map((each) => `as at the start, ${each.message}`),
  };
}
