import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkStateFile, locateStateFile, writeStateFile } from "../../src/lifecycle/state-file.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { read } from "../support/projects.ts";
import { runIn, useScratchState } from "../support/records.ts";

useScratchState();
const shown = () => JSON.parse(read(locateStateFile({ state: true })!, "")!).runId;

test("the file shows the run that started last, until that one stops", () => {
  const [early, late] = [1, 2].map((startedAt) => runIn("/project", `${startedAt}`, { status: "running", startedAt }));
  writeStateFile(late, true);
  writeStateFile(early, false);
  expect(shown()).toBe("2");
  writeStateFile({ ...late, status: "completed" }, false);
  writeStateFile(early, false);
  expect(shown()).toBe("1");
});

test("a damaged file in the usual place is replaced, and --no-state writes none", () => {
  const folder = process.env.XDG_CONFIG_HOME!;
  writeStateFile(runIn("/project", "a", { settings: { state: false } }), true);
  expect(readdirSync(folder)).toEqual([]);
  writeFiles(folder, { "opencode/state/ralph-wiggum.json": '{"runId' });
  checkStateFile({ state: true });
  writeStateFile(runIn("/project", "b"), false);
  expect(shown()).toBe("b");
});

test.each([
  ["package.json", "is not a Ralph state file"],
  ["notes.txt", "is not a Ralph state file"],
  ["notes.txt/state.json", "cannot be written"],
  [".", "cannot be written"],
])("--state-file %s is refused, and nothing changes", (path, words) => {
  const folder = scratch();
  writeFiles(folder, { "package.json": '{"name":"mine"}', "notes.txt": "Mine" });
  expect(() => checkStateFile({ state: true, stateFile: join(folder, path) })).toThrow(words);
  expect(readdirSync(folder).map((name) => read(folder, name))).toEqual(["Mine", '{"name":"mine"}']);
});
