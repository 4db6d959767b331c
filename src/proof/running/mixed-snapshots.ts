// Snapshots that have the code of one side of a change, and the tests of the other.
import { posix } from "node:path";
import { withEarlierTests } from "../inline-tests.ts";
import { hasTestName, isNamedBy } from "../paths.ts";
import type { Claim, Snapshots } from "../project.ts";
import type { Reading } from "../reading.ts";

/** The new code, with these of the start's settings, and perhaps with its tests, fixtures and snapshots. */
export async function withOriginals(
  snapshots: Snapshots,
  claim: Claim,
  reading: Reading,
  { hasTests, settings }: { hasTests: boolean; settings: readonly string[] },
): Promise<string> {
  // A check that was written for a new test cannot run without it.
  const taken = (hasTests ? reading.testSide : [])
    .filter(({ path, status }) => !(status === "added" && hasTestName(path) && isNamedBy(path, claim.commands)))
    .map(({ path }) => path);
  const texts = new Map(hasTests ? reading.inlineTests : []);
  for (const path of settings) {
    // Taking a file from the start keeps its mode and its line ends. Only a package.json is made of both versions.
    const text = reading.settings.get(path);
    if (text !== undefined && posix.basename(path) === "package.json") texts.set(path, text);
    else taken.push(path);
  }
  if (taken.length + texts.size === 0) return claim.after;
  const tree = await snapshots.take(claim.after, claim.before, [...new Set(taken)]);
  return snapshots.rewrite(tree, texts);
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
