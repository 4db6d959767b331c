// What must be on the disk before a story is committed, so that a power cut cannot part the record from the branch.
import { expect, test, vi } from "vitest";
import { commits, story, storyFile } from "../support/backlogs.ts";
import { gitProject } from "../support/files.ts";
import { BUILDER, ralph } from "../support/in-process.ts";
import { useScratchHome } from "./scenario.ts";

const journal = vi.hoisted(() => ({ onFlush: (_line: string): void => undefined }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  function appendFileSync(path, data, options) {
    if (options?.flush) journal.onFlush(data);
    fs.appendFileSync(path, data, options);
  }
  return { ...fs, appendFileSync };
});
useScratchHome();

test("the record is flushed when a story begins to land, before its commit is made", async () => {
  const directory = gitProject(storyFile(story("a"), story("b")));
  const commitsAtFlush: number[] = [];
  journal.onFlush = (line) => {
    if (line.includes('"land"')) commitsAtFlush.push(commits(directory).length);
  };
  await ralph(directory, ["stories", "run"], BUILDER);
  expect(commitsAtFlush).toEqual([0, 1]);
});
