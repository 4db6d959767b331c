import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { nameRunVariable } from "../../../src/adapters/process/marks.ts";
import { sweep } from "../../../src/adapters/process/sweep.ts";
import { tryLock } from "../../../src/adapters/store/lock.ts";
import { getLockFolder } from "../../../src/adapters/store/runs.ts";
import { scratch, writeFiles } from "../../support/files.ts";
import { lstart, pretendPlatform } from "../../support/platform.ts";
import { runIn, stored, useScratchState } from "../../support/records.ts";

useScratchState();

/** No process has this id, on any system. */
const GONE = 99_999_999;

/**
 * Starts a real process for each description, sweeps with a `ps` and an `lsof` that list only those in macOS's way,
 * and gives the names of the ones that were killed. By default a process is what an agent's `sleep 1000 &` leaves.
 */
async function killedOf(directory: string, described: Record<string, object>, otherRuns: string[] = []) {
  const listings = scratch();
  // Before the locks are taken, since each records its holder's start in the platform's way.
  pretendPlatform("darwin", {
    ps: `case "$1" in -A*) cat ${listings}/ps ;; *) echo "${lstart(0)}" ;; esac`,
    lsof: `for pid in $(echo "$6" | tr , ' '); do cat ${listings}/$pid; done`,
  });
  const runs = [runIn(directory, "run"), ...otherRuns.map((folder) => runIn(folder, "other"))];
  for (const run of runs) onTestFinished(tryLock(getLockFolder(stored(run)))!);
  const children = Object.fromEntries(Object.keys(described).map((name) => [name, spawn("sleep", ["600"])]));
  const exits = Object.values(children).map((child) => once(child, "exit"));
  const all = Object.entries(described).map(([name, traits]) => ({
    ...{ pid: children[name].pid, parent: "", leads: false, tty: "??", at: Date.now(), env: "", cwd: directory },
    ...traits,
  }));
  const row = ({ pid, parent, leads, tty, at, env }) =>
    `${pid}     ${children[parent]?.pid ?? 1} ${leads ? pid : GONE} ${tty}       ${lstart(at)}     sleep 600${env}\n`;
  writeFiles(listings, {
    ps: all.map(row).join(""),
    ...Object.fromEntries(all.map(({ pid, cwd }) => [pid, `p${pid}\nfcwd\nn${cwd}\n`])),
  });
  sweep("run");
  for (const child of Object.values(children)) child.kill("SIGTERM");
  const signals = await Promise.all(exits);
  return Object.keys(children).filter((_, index) => signals[index][1] === "SIGKILL");
}

test("on macOS the sweep ends the run's processes that show no environment, and nobody else's", async () => {
  const directory = scratch();
  const killed = await killedOf(directory, {
    agent: { env: ` PATH=/bin ${nameRunVariable("run")}=1`, leads: true },
    "its shell": { parent: "agent", leads: true, cwd: "/" },
    "left behind": { cwd: `${directory}/src` },
    "its child": { parent: "left behind" },
    "in a terminal": { tty: "ttys001" },
    "a daemon, or a job under nohup": { leads: true },
    "from before the run": { at: Date.now() - 60_000 },
    "from after it": { at: Date.now() + 60_000 },
    "in another folder": { cwd: `${directory}-2` },
    "plainly unmarked": { env: " PATH=/bin" },
  });
  expect(killed).toEqual(["agent", "its shell", "left behind", "its child"]);
});

test("what was left in a folder where another run works too is spared", async () => {
  const directory = scratch();
  const web = `${directory}/web`;
  expect(await killedOf(directory, { ours: {}, either: { cwd: web } }, [web])).toEqual(["ours"]);
});
