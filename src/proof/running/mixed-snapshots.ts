// Snapshots that have the code of one side of a change, and the tests of the other.
import { withEarlierTests } from "../inline-tests.ts";
import { hasTestName, isNamedBy } from "../paths.ts";
import type { Claim, Snapshots } from "../project.ts";
import type { Reading } from "../reading.ts";

/** The new code, with the tests, fixtures, snapshots and check settings of the start. */
export async function withOriginalTests(snapshots: Snapshots, claim: Claim, reading: Reading): Promise<string> {
  const { testSide, inlineTests, settings } = reading;
  // A check that was written for a new test cannot run without it.
  const restored = testSide
    .filter(({ path, status }) => !(status === "added" && hasTestName(path) && isNamedBy(path, claim.commands)))
    .map(({ path }) => path);
  const absent = [...settings].flatMap(([path, text]) => (text === undefined ? path : []));
  const texts = [...settings, ...inlineTests].flatMap(([path, text]) =>
    text === undefined ? [] : [[path, text] as const],
  );
  const tree = await snapshots.take(claim.after, claim.before, [...restored, ...absent]);
  return snapshots.rewrite(tree, new Map(texts));
}

/** The code of the start, with the new tests and check settings. */
export async function withNewTests(snapshots: Snapshots, claim: Claim, reading: Reading): Promise<string> {
  const { testSide, inlineTests, settings, change } = reading;
  const texts = new Map<string, string>();
  for (const { path, from, before, after } of change.files.filter((file) => inlineTests.has(file.path))) {
    const text = await withEarlierTests({ path, before: after, after: before });
    if (text !== undefined) texts.set(from ?? path, text);
  }
  const tree = await snapshots.take(claim.before, claim.after, [
    ...testSide.map(({ path }) => path),
    ...settings.keys(),
  ]);
  return snapshots.rewrite(tree, texts);
}
