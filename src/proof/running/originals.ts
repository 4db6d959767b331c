// The original tests, fixtures, snapshots and check settings, run on the new code.
import { oneLine } from "../../lib/text.ts";
import type { TestResult } from "../ledger.ts";
import { idOf, idsWith, listFailures } from "../names.ts";
import type { TestRun, TestRuns } from "../project.ts";

export interface Originals {
  /**
   * `failed` is a failure of the command that no test accounts for. `unexamined` means that the new tests do not pass
   * in a copy either, so the copy is at fault.
   */
  outcome: "passed" | "tests-failed" | "failed" | "unexamined";
  /** The tests that fail for what was changed in them. */
  failures: TestResult[];
  /** The ids of those that pass. */
  passed: Set<string>;
  /** What the command said of its failure. */
  said: string;
  isAboutCoverage: boolean;
}

interface OriginalsRequest {
  runs: TestRuns;
  command: string;
  /** The new code with the original tests. */
  tree: string;
  /** The check as it went on the new files. */
  now: TestRun;
  /** The same in a copy. */
  control(): Promise<TestRun>;
}

const without = (tests: readonly TestResult[], ids: ReadonlySet<string>): TestResult[] =>
  tests.filter((test) => !ids.has(idOf(test)));

export async function runOriginals({ runs, command, tree, now, control }: OriginalsRequest): Promise<Originals> {
  const run = await runs.inCopy(tree, command);
  const result = {
    passed: idsWith(run.ledger, "passed"),
    said: oneLine(run.excerpt, 300),
    isAboutCoverage: /\bcoverage\b/i.test(run.excerpt),
  };
  const failing = without(listFailures(run), idsWith(now.ledger, "failed"));
  const endedEarly = run.ledger?.irregularities.length !== now.ledger?.irregularities.length;
  const failsAsNow = now.verdict !== "passed" && listFailures(run).length > 0;
  if (failing.length === 0 && !endedEarly && (run.verdict === "passed" || failsAsNow))
    return { ...result, outcome: "passed", failures: [] };

  // A failure may be the copy's doing, or chance.
  const inCopy = await control();
  const copyWorks =
    inCopy.verdict === now.verdict && without(listFailures(inCopy), idsWith(now.ledger, "failed")).length === 0;
  if (failing.length === 0) return { ...result, outcome: copyWorks ? "failed" : "unexamined", failures: [] };
  const suspects = without(failing, idsWith(inCopy.ledger, "failed"));
  if (suspects.length === 0 || (!copyWorks && !inCopy.ledger))
    return { ...result, outcome: "unexamined", failures: [] };
  const again = suspects.every(({ titles }) => titles.length === 0) ? run : await runs.inCopy(tree, command);
  const failedAgain = idsWith(again.ledger, "failed");
  const failures = suspects.filter((test) => !again.ledger || failedAgain.has(idOf(test)));
  return { ...result, outcome: failures.length > 0 ? "tests-failed" : "passed", failures };
}
