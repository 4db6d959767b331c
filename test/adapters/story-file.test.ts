import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readBacklogStatus } from "../../src/adapters/records/backlog.ts";
import {
  addStory,
  editStory,
  initBacklog,
  markDone,
  readBacklog,
  setDone,
} from "../../src/adapters/records/story-file.ts";
import { fixture } from "../formats/stories/fixtures.ts";
import { scratch } from "../support/files.ts";

function saved(content: string | Uint8Array, name = "prd.json") {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

const savers: Record<string, (text: string) => Buffer> = {
  "a byte order mark": (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "UTF-16LE and CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};
const savings = Object.keys(savers).flatMap((how) => [
  ["user-stories.json", how] as const,
  ["checklist.md", how] as const,
]);

test.each(savings)("%s with %s is read like a clean file, and stays so saved", (name, how) => {
  const [clean, other] = [saved(fixture(name), name), saved(savers[how]!(fixture(name)), name)];
  expect(readBacklog(other)).toEqual(readBacklog(clean));
  for (const path of [clean, other]) {
    setDone(path, readBacklog(path).stories[1]!.id, true);
    editStory(path, addStory(path, { title: "Jäten", description: "Weekly." }), { acceptanceCriteria: ["a", "b"] });
  }
  expect(readBacklogStatus(other)).toMatchObject({ totalStories: 4, completed: 2 });
  expect(readFileSync(other)).toEqual(savers[how]!(readFileSync(clean, "utf8")));
});

test.each(["prd.json", "prd.md"])("%s goes from init to its first story", (name) => {
  const folder = join(scratch(), "new");
  const path = join(folder, name);
  initBacklog(path, { projectName: "Allotment", description: "A garden planner." });
  expect(readFileSync(join(folder, "progress.txt"), "utf8")).toBe("# Progress: Allotment\n");
  expect(() => readBacklogStatus(path)).toThrow(/has no stories/);
  const id = addStory(path, { title: "Draw the beds" });
  expect(readBacklogStatus(path).nextStory).toMatchObject({ id, title: "Draw the beds" });
});

test("init overwrites neither the story file nor progress.txt", () => {
  const progress = saved("my notes", "progress.txt");
  const path = join(progress, "../prd.json");
  initBacklog(path, { projectName: "First" });
  expect(() => initBacklog(path, { projectName: "Second" })).toThrow(/already exists/);
  expect(JSON.parse(readFileSync(path, "utf8"))).toMatchObject({ version: "1.0", projectName: "First", stories: [] });
  expect(readFileSync(progress, "utf8")).toBe("my notes");
});

test("status", () => {
  const next = { id: "b", title: "B", priority: 1, passes: false };
  const stories = [{ id: "a", title: "A", passes: true }, next];
  const path = saved(JSON.stringify({ projectName: "P", stories, metadata: { totalIterations: 2 } }));
  expect(readBacklogStatus(path)).toEqual({
    projectName: "P",
    ready: ["b"],
    unmerged: 0,
    setAside: 0,
    totalStories: 2,
    completed: 1,
    pending: 1,
    totalIterations: 2,
    nextStory: next,
    stories: [{ ...stories[0], priority: null }, next],
    reading: "Read 2 stories: 1 to build, 1 done.",
    leftOut: [],
    guesses: [],
    warnings: [],
  });
  writeFileSync(join(path, "../.ralph-iterations.jsonl"), '{"storyId":"a","success":false}\n'.repeat(25));
  setDone(path, "b", true);
  expect(readBacklogStatus(path)).toMatchObject({ totalIterations: 25, pending: 0, nextStory: null });
});

test.each([
  ['[{"id": "a", "title": "A"', /line 1/],
  ['[{"id": "a", "title": "A"}, {"id": "c", "title": "C", "dependsOn": ["z"]}]', /depends on "z"/],
  [Buffer.from('[\n{"id": "a", "title": "mâche"}]', "latin1"), /line 2: this is not UTF-8/],
])("a broken file is left as it is (%#)", (content, message) => {
  const path = saved(content);
  expect(() => setDone(path, "a", true)).toThrow(message);
  expect(() => addStory(path, { title: "B" })).toThrow(message);
  expect(readFileSync(path)).toEqual(Buffer.from(content));
});

test("stories are marked done in a file and its copies, and a broken or missing one is passed over", () => {
  const text = '[{"id": "a", "title": "A"}, {"id": "b", "title": "B", "status": "todo"}, {"id": "c", "title": "C"}]';
  const [broken, plain, withMark] = [saved("[{"), saved(text), saved(`\ufeff${text}`)];
  markDone([broken, join(scratch(), "prd.json"), plain, withMark], new Set(["a", "b", "gone"]));
  expect(readBacklog(plain).stories.map(({ done }) => done)).toEqual([true, true, false]);
  expect(readFileSync(withMark, "utf8")).toBe(`\ufeff${readFileSync(plain, "utf8")}`);
  expect(readFileSync(broken, "utf8")).toBe("[{");
});

test("a missing file, a folder and an oversized file are refused by name", () => {
  const large = saved("");
  truncateSync(large, 32 * 2 ** 20 + 1);
  expect(() => readBacklog(join(scratch(), "prd.json"))).toThrow(/prd.json does not exist.*stories init/);
  expect(() => readBacklog(scratch())).toThrow(/is not a file/);
  expect(() => readBacklog(large)).toThrow(/prd.json is over the limit of 32 MB/);
});
