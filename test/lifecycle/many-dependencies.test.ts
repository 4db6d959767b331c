// A night in parallel gives the installed files to its worktree, to each slot and to each scratch copy.
import { chmodSync, linkSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { runCommand } from "../../src/commands/table.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { BUILDER, ralph, scriptedHost } from "../support/in-process.ts";
import { isAlive, read } from "../support/projects.ts";

useScratchHome();

const NIGHT = ["stories", "run", "--worktree", "--parallel", "2"];
const FILES_IN_PACKAGE = 50;

/** The manifest declares every package, or copies would leave it out. */
function createProject(files: number): string {
  const names = Array.from({ length: files / FILES_IN_PACKAGE }, (_, index) => `part-${index}`);
  const dependencies = Object.fromEntries(names.map((name) => [name, "1.0.0"]));
  const directory = gitProject({
    ...storyFile(story("a"), story("b")),
    "package.json": JSON.stringify({ dependencies }),
    ".gitignore": "node_modules\n",
  });
  for (const name of names) {
    const folder = join(directory, "node_modules", name);
    mkdirSync(folder, { recursive: true });
    writeFiles(folder, { "package.json": JSON.stringify({ name, version: "1.0.0" }) });
    // Links are quicker to make, and are copied as files.
    for (let n = 1; n < FILES_IN_PACKAGE; n++) linkSync(join(folder, "package.json"), join(folder, `${n}.js`));
  }
  return directory;
}

/** Puts a `cp` on the PATH that never ends when it fills a slot. Gives the ids of those that have begun. */
function stallCopiesToSlots(): () => number[] {
  const folder = scratch();
  const stall = `echo $$ >> "${folder}/begun"; exec sleep 600`;
  writeFiles(folder, { cp: `#!/bin/sh\ncase "$*" in */worktrees/[01]/*) ${stall};; esac\nexec /bin/cp "$@"\n` });
  chmodSync(join(folder, "cp"), 0o755);
  const path = process.env.PATH;
  vi.stubEnv("PATH", folder + delimiter + path);
  onTestFinished(() => void vi.stubEnv("PATH", path));
  return () => (read(folder, "begun")?.match(/\d+/g) ?? []).map(Number);
}

test("a stop does not wait for the copying of installed files, and ends it", async () => {
  const listBegun = stallCopiesToSlots();
  const { host, turns, follow } = scriptedHost(createProject(500), BUILDER);
  const { command, input } = readArgv(NIGHT);
  const { live } = await runCommand(command, input, host);
  await expect.poll(listBegun).not.toEqual([]);
  live.send({ type: "pause", reason: "interrupted" });
  const { status } = await follow(live);
  expect({ status, turns: turns.length, copying: listBegun().filter(isAlive) }).toEqual({
    status: "paused",
    turns: 0,
    copying: [],
  });
});

test("50,000 installed files add under 250 MB of memory", { tags: ["wide"], timeout: 300_000 }, async () => {
  const directory = createProject(50_000);
  const before = process.memoryUsage.rss();
  const given: (string | undefined)[] = [];
  const { run } = await ralph(directory, NIGHT, {
    worker(turn) {
      given.push(read(turn.directory, "node_modules/part-999/49.js"));
      return BUILDER.worker(turn);
    },
  });
  const addedMb = (1024 * process.resourceUsage().maxRSS - before) / 2 ** 20;
  const content = expect.stringContaining("part-999");
  expect({ status: run?.status, given }).toEqual({ status: "approved", given: [content, content] });
  expect(addedMb).toBeLessThan(250);
});
