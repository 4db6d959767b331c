import { expect, test } from "vitest";
import { pruneRuns } from "../../../src/adapters/keep/prune.ts";
import { tryLock } from "../../../src/adapters/store/lock.ts";
import { getLockFolder, listAllRunKeys, listRunKeys, loadRun, readRun } from "../../../src/adapters/store/runs.ts";
import { runIn, stored, useScratchState } from "../../support/records.ts";

useScratchState();
const DAY = 24 * 3_600_000;
const NOW = 1000 * DAY;
const ids = (keys: { id: string }[]) => keys.map(({ id }) => id);

/** Runs named after their age in days. */
const aged = (...days: number[]) => days.map((age) => stored(runIn("/project", `${age}`), NOW - age * DAY));
const twenty = (from: number, step: number) => Array.from({ length: 20 }, (_, index) => from + index * step);

test("the newest 20 runs are kept however old", async () => {
  const kept = aged(...twenty(100, 1));
  aged(200);
  await pruneRuns("/project", NOW);
  expect(ids(listRunKeys("/project"))).toEqual(ids(kept));
});

test("beyond 20, so are those of the last 14 days, a live one, and other projects'", async () => {
  aged(...twenty(0, 0.25), 13.9, 14.1);
  tryLock(getLockFolder(aged(30)[0]));
  stored(runIn("/other", "old"), DAY);
  await pruneRuns("/project", NOW);
  expect(ids(listAllRunKeys()).slice(20)).toEqual(["13.9", "30", "old"]);
});

test.each([
  ["", "is damaged"],
  ['{"version":1,"directory":"\\x', "is damaged"],
  ['{"version":1,"directory":"\\x"}', "is damaged"],
  ["null", "is damaged"],
  ['{"version":99}', "newer ralphproof"],
])("a record that holds %j is named as such, and hides no other", (text, words) => {
  const bad = stored(runIn("/project", "a"), NOW, text);
  stored(runIn("/project", "b"), NOW - DAY);
  expect(() => loadRun(bad)).toThrow(words);
  expect(listAllRunKeys().map((key) => readRun(key)?.id)).toEqual([undefined, "b"]);
});
