import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { listCursors, pruneRecords, savePrompt, setCursor, writeEvent } from "../../../src/adapters/records/index.ts";
import { scratch, writeFiles } from "../../support/files.ts";

const HOUR = 3_600_000;
const fixtureHome = fileURLToPath(new URL("../../fixtures/records/home", import.meta.url));

function events(home: string) {
  const folder = join(home, "ralph-events");
  return readdirSync(folder)
    .sort()
    .map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}

test.each(["US-1", "../../../up", 'a/b\\c:*?"\0', "種".repeat(500), "x".repeat(500)])(
  "a prompt is saved in its folder whatever the story's id (%#)",
  (storyId) => {
    const home = scratch();
    const { promptFile, promptHash } = savePrompt(home, { jobId: "job-1", storyId, prompt: "abc" });
    expect(promptHash).toBe("ba7816bf8f01cfea");
    expect(readFileSync(promptFile, "utf8")).toBe("abc");
    expect(dirname(promptFile)).toBe(join(home, "ralph-iterations", "prompts"));
    expect(basename(promptFile)).toMatch(/^[a-z0-9-]{1,160}\.md$/);
  },
);

test("each event has its own file, and the names sort in order", () => {
  const home = scratch();
  const storyIds = Array.from({ length: 30 }, (_, n) => `US-${n}`);
  for (const storyId of storyIds) {
    writeEvent(home, { type: "story_committed", jobId: "job-1", workdir: "/projects/allotment", storyId });
  }
  const [stated] = events(fixtureHome);
  const timestamp = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(events(home)).toEqual(storyIds.map((storyId) => ({ ...stated, timestamp, storyId })));
});

test("events go after a day and prompts after a week; other files stay", () => {
  const home = scratch();
  pruneRecords(home, Date.now());
  const { promptFile } = savePrompt(home, { jobId: "j", storyId: "s", prompt: "p" });
  writeEvent(home, { type: "loop_start", jobId: "j", workdir: home });
  writeFiles(home, { "ralph-events/notes.txt": "mine" });
  const leftAfter = (hours: number) => {
    pruneRecords(home, Date.now() + hours * HOUR);
    return [readdirSync(join(home, "ralph-events")).length, existsSync(promptFile)];
  };
  expect(leftAfter(23)).toEqual([2, true]);
  expect(leftAfter(25)).toEqual([1, true]);
  expect(leftAfter(7 * 24 - 1)).toEqual([1, true]);
  expect(leftAfter(7 * 24 + 1)).toEqual([1, false]);
});

test("cursors are added to an existing file, and the newest 50 are kept", () => {
  const home = scratch();
  expect(listCursors(home)).toEqual([]);
  cpSync(fixtureHome, home, { recursive: true });
  const cursor = setCursor(home, "0", "first");
  expect(listCursors(home)).toEqual([expect.objectContaining({ label: "after the fix" }), cursor]);
  for (let n = 1; n < 50; n++) setCursor(home, String(n));
  expect(listCursors(home).map(({ label }) => label)).toEqual(Array.from({ length: 50 }, (_, n) => String(n)));
  expect(() => setCursor(home, " ")).toThrow(/needs a label/);
});
