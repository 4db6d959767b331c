// What needs `make` or `ps`, which a machine with only Node and git may lack.
import { spawn } from "node:child_process";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isLocked } from "../../src/adapters/store/lock.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { pretendPlatform } from "../support/platform.ts";

useScratchHome();

test("a change cannot replace the base's `make test` with a package.json of its own", async () => {
  const disguised = gitProject({ Makefile: "test:\n\tgrep -q Project README.md\n" });
  writeFiles(disguised, { "README.md": "", "package.json": '{"scripts": {"test": "node -e 1"}}' });
  expect((await ralph(disguised, ["prove"])).json.verdict).toBe("failing");
});

test("a worker cannot replace the project's test script with one of its own", async () => {
  const directory = gitProject({ "test.sh": "grep -q Project README.md\n" });
  const disguise = { "README.md": "", "package.json": '{"scripts": {"test": "node -e 1"}}' };
  const { run } = await ralph(directory, ["Work", "--max", "1"], { worker: ({ write }) => write(disguise) });
  expect(run.iterations.map(({ outcome }) => outcome)).toEqual(["check_failed"]);
});

test("a `make test` that failed at the start and lists no tests proves nothing", async () => {
  const directory = gitProject({ Makefile: "test:\n\tgrep -q never README.md\n" });
  await ralph(directory, ["Work"], { worker: ({ write }) => write({ "note.txt": "A note" }) });
  expect((await ralph(directory, ["report"])).text).toMatch(
    /^NOT DONE: paused, `make test` gives no evidence: it fails as at the start, and names no failing test/,
  );
});

test("a lock holder's start time is read from a real `ps`, which prints it as macOS's does", () => {
  const [folder, child] = [scratch(), spawn("sleep", ["600"])];
  onTestFinished(() => void child.kill());
  pretendPlatform("darwin");
  writeFiles(folder, { 1: String(child.pid) });
  utimesSync(join(folder, "1"), new Date(), new Date(Date.now() - 60_000));
  expect(isLocked(folder)).toBe(false);
});
