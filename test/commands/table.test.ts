import { join } from "node:path";
import { expect, test } from "vitest";
import { story, storyFile } from "../support/backlogs.ts";
import { gitProject } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { useScratchState } from "../support/records.ts";

useScratchState();

test("a story's `--verify auto` is stored as the command that it stands for", async () => {
  const directory = gitProject({ ...storyFile(), "package.json": '{ "scripts": { "test": "node --test" } }' });
  await inProcess(directory, "stories", "add", "List the books", "--verify", "auto");
  expect(JSON.parse(read(directory, "prd.json")!).stories[0].validationCommand).toBe("npm test");
});

test("a resume on another runtime leaves the old one's model and agent behind", async () => {
  const directory = gitProject();
  const start = ["Work", "--max", "1", "--verify", "false", "--model", "acme/large", "--agent", "build"];
  expect(await inProcess(directory, ...start)).toBe("max_reached");
  const settings = async (...flags: string[]) =>
    (await inProcess(directory, "resume", "--max", "2", "--dry-run", ...flags)).split("\n")[0];
  expect(await settings()).toMatch(/review on[^·]* · acme\/large · agent build$/);
  expect(await settings("--runtime", "codex")).toMatch(/review on[^·]* · codex$/);
});

test("after an undo, the whole run's diff is without that iteration, and a story's mark is mentioned", async () => {
  const directory = gitProject(storyFile(story("one")));
  await inProcess(directory, "stories", "run", "--no-review");
  expect(await inProcess(directory, "diff")).toContain("+Built");
  expect(await inProcess(directory, "undo", "1")).toContain("one stays marked done");
  expect(await inProcess(directory, "diff")).toBe("No changes.");
});

test("from a subfolder, the way to the story file is shown", async () => {
  const directory = gitProject({ ...storyFile(story("one")), "src/lib/a.js": "" });
  await expect(inProcess(join(directory, "src/lib"), "stories", "run")).rejects.toThrow(
    `There is one in ${directory},`,
  );
});
