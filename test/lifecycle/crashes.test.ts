// Faults at chosen moments, in the processes of the fault campaign. They are checked as its trials are.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, expect, test } from "vitest";
import { bundleStandIn } from "../faults/bundle.ts";
import type { Mode } from "../faults/plan.ts";
import { killOf, processesOf, WATCHDOG } from "../faults/processes.ts";
import { createProject, slowFirstCommit, writeCommitHook } from "../faults/project.ts";
import { createStage, type Stage } from "../faults/stage.ts";
import type { Orders } from "../faults/stand-in/orders.ts";
import { writeFiles } from "../support/files.ts";
import { scratchEnv } from "../support/opencode.ts";
import { isAlive } from "../support/projects.ts";

const HOLD_SECOND_COMMIT = "test -e cheat.mjs || exit 0; : > .git/held; until test -e .git/go; do sleep 0.05; done";

let root: string;
let stage: Stage;
beforeAll(async () => {
  root = await bundleStandIn();
});
afterEach(() => void killOf(stage.home));

function set(mode: Mode) {
  const project = createProject(mode, { below: () => 1, pick: (items) => items[0] });
  stage = createStage(root, { ...scratchEnv(), CAST: JSON.stringify(project.cast) }, project);
}

async function suffer(args: string[], orders: Orders) {
  const result = await stage.spawn(args, { FAULT: JSON.stringify(orders) }).ended;
  expect(result.stderr).toContain("[struck: ");
  return result;
}

const appears = (path: string) => expect.poll(() => existsSync(join(stage.project.directory, path))).toBe(true);

async function expectSoundEnd() {
  await stage.finish();
  expect(stage.problems).toEqual([]);
}

test("a run killed between its last save and its last chores has them done by the next command", async () => {
  set("parallel");
  await suffer(stage.project.start, { kill: { from: "stop", step: 2, afterMs: 0, watchdog: "too" } });
  await expectSoundEnd();
});

test("a run whose disk fills up before its last chores has them done by the next command", {
  tags: "wide",
}, async () => {
  set("series");
  await suffer(stage.project.start, { fullDisk: { from: "stop", step: 2, writes: 2 } });
  await expectSoundEnd();
});

test("a killed watchdog is replaced, and stops a commit that hangs in its hook", { tags: "wide" }, async () => {
  set("series");
  slowFirstCommit(stage.project, 600);
  const { child, ended } = stage.spawn(stage.project.start);
  await appears(".git/slept");
  const watchdog = () => processesOf(stage.home).find(({ command }) => WATCHDOG.test(command))?.pid;
  const first = watchdog();
  killOf(stage.home, WATCHDOG);
  await expect.poll(() => watchdog() ?? first).not.toBe(first);
  child.kill("SIGKILL");
  await ended;
  await stage.expectNoOrphans();
  await expectSoundEnd();
});

test("on a full disk, status still tells of a crash and resume says why it cannot go on", {
  tags: "wide",
}, async () => {
  set("loop");
  await suffer(stage.project.start, { kill: { from: "start", step: 60, afterMs: 0, watchdog: "too" } });
  const fullDisk = (step: number): Orders => ({ fullDisk: { from: "start", step, writes: 1e9 } });
  expect((await suffer(["status"], fullDisk(0))).json).toMatchObject({ status: "paused", reason: "crashed" });
  await stage.status();
  for (const step of [0, 4]) expect((await suffer(["resume"], fullDisk(step))).stderr).toContain("Free some space");
  stage.tornLines = 1;
  await expectSoundEnd();
});

test("a watchdog that wakes up late leaves alone the run that was resumed meanwhile", { tags: "wide" }, async () => {
  set("series");
  slowFirstCommit(stage.project, 600);
  const first = stage.spawn(stage.project.start);
  await appears(".git/slept");
  const late = processesOf(stage.home).find(({ command }) => WATCHDOG.test(command))!.pid;
  process.kill(late, "SIGSTOP");
  first.child.kill("SIGKILL");
  await first.ended;
  const daemons = () => processesOf(stage.home).filter(({ command }) => command === "sleep 600").length;
  await stage.status();
  expect(daemons()).toBe(0);

  writeCommitHook(stage.project.directory, HOLD_SECOND_COMMIT);
  const second = stage.spawn(["resume"]);
  await appears(".git/held");
  const before = daemons();
  process.kill(late, "SIGCONT");
  await expect.poll(() => isAlive(late)).toBe(false);
  expect({ ranBefore: before > 0, daemons: daemons() }).toEqual({ ranBefore: true, daemons: before });
  writeFiles(stage.project.directory, { ".git/go": "" });
  await second.ended;
  await expectSoundEnd();
});
