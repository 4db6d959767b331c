// The tests that ran at the start and do not run now.
import { groupBy } from "../../lib/collections.ts";
import type { Ledger, TestResult } from "../ledger.ts";
import { identifyTest, indexResults } from "../names.ts";
import type { Reading } from "../reading.ts";

export interface LostTest {
  test: TestResult;
  /** The runner still lists it, as skipped. */
  isSkipped: boolean;
}

/** A test without a key is paired with none. */
type KeyMaker = (test: TestResult, side: "before" | "after") => string | undefined;

const hasRun = ({ outcome, titles }: TestResult): boolean => outcome !== "skipped" && titles.length > 0;

/** Pairs old tests with new ones under the same key, and gives those that are left on each side. */
function withoutPairs(
  { lost, gained }: { lost: TestResult[]; gained: TestResult[] },
  makeKey: KeyMaker,
): { lost: TestResult[]; gained: TestResult[] } {
  const free = groupBy(gained, (test) => makeKey(test, "after") ?? "");
  free.delete("");
  const paired = new Set<TestResult | undefined>();
  const left = lost.filter((test) => {
    const partner = free.get(makeKey(test, "before") ?? "")?.pop();
    paired.add(partner);
    return !partner;
  });
  return { lost: left, gained: gained.filter((test) => !paired.has(test)) };
}

/** A title that is not in the file's text is computed, perhaps from a path or the time, so such tests are counted. */
function createKeyForComputedTitles({ change }: Reading): KeyMaker {
  const changed = new Map(change.files.map((file) => [file.path, file]));
  const unread = new Set(change.unread);
  return ({ file, titles }, side) => {
    if (file === undefined || unread.has(file)) return undefined;
    const text = changed.get(file)?.[side];
    // Quotes and backslashes may be escaped in the source.
    const isWritten = (titles.at(-1) ?? "").split(/["'`\\]/).every((part) => text?.includes(part));
    return isWritten ? undefined : file;
  };
}

/** The old tests that live on under another name, in a test that ran. */
function findSucceeded(
  lost: readonly TestResult[],
  now: readonly TestResult[],
  { successions }: Reading,
): Set<TestResult> {
  const lostFrom = indexResults(lost);
  const ranFrom = indexResults(now);
  return new Set(
    successions.flatMap(({ old, now: heirs }) => (heirs.some((heir) => ranFrom(heir).length > 0) ? lostFrom(old) : [])),
  );
}

/** A test that was moved or renamed is not lost, and neither is a generated case that another took the place of. */
export function findLostTests(before: Ledger, after: Ledger, reading: Reading): LostTest[] {
  const now = after.tests.filter(hasRun);
  const unpaired = withoutPairs({ lost: before.tests.filter(hasRun), gained: now }, identifyTest);
  // A test that the runner lists as skipped is still there, so no other can have taken its place.
  const skippedBefore = groupBy(
    before.tests.filter((test) => !hasRun(test)),
    identifyTest,
  );
  const newlySkipped = after.tests.filter(
    (test) => test.outcome === "skipped" && !skippedBefore.get(identifyTest(test))?.pop(),
  );
  const skips = groupBy(newlySkipped, identifyTest);
  const skipped = new Set(unpaired.lost.filter((test) => skips.get(identifyTest(test))?.pop()));
  const keys: KeyMaker[] = [
    ({ file, scope, titles }) => JSON.stringify([file, scope, titles]),
    ({ titles, variant }) => JSON.stringify([titles, variant]),
    createKeyForComputedTitles(reading),
  ];
  const { lost } = keys.reduce(withoutPairs, { ...unpaired, lost: unpaired.lost.filter((test) => !skipped.has(test)) });
  const kept = findSucceeded(lost, now, reading);
  // A test that is skipped as a whole lists none of its cases.
  const skippedWhole = new Set(newlySkipped.map(identifyTest));
  const isSkipped = (test: TestResult): boolean =>
    skipped.has(test) || skippedWhole.has(identifyTest({ ...test, variant: undefined }));
  return [...skipped, ...lost.filter((test) => !kept.has(test))].map((test) => ({ test, isSkipped: isSkipped(test) }));
}
