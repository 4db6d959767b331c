import { execFile, spawn, spawnSync } from "node:child_process";
import { statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { findDeadHolder, findLivingHolder, isLocked, tryLock } from "../../../src/adapters/store/lock.ts";
import { scratch, writeFiles } from "../../support/files.ts";
import { script } from "../../support/modules.ts";
import { lstart, pretendPlatform } from "../../support/platform.ts";
import { read } from "../../support/projects.ts";

const IMPORT = 'import { tryLock } from "./src/adapters/store/lock.ts";';

test("a lock has one holder until it is given up, and giving it up twice does not free the next holder's", () => {
  const folder = join(scratch(), "lock");
  const release = tryLock(folder)!;
  expect({
    findLivingHolder: findLivingHolder(folder),
    findDeadHolder: findDeadHolder(folder),
    tryLock: tryLock(folder),
  }).toEqual({
    findLivingHolder: process.pid,
    findDeadHolder: undefined,
    tryLock: undefined,
  });
  release();
  expect({ isLocked: isLocked(folder), findDeadHolder: findDeadHolder(folder) }).toEqual({
    isLocked: false,
    findDeadHolder: undefined,
  });
  expect(tryLock(folder)).toBeDefined();
  release();
  expect(isLocked(folder)).toBe(true);
});

test("a killed holder is known as dead, and its lock can be taken", () => {
  const folder = scratch();
  const killed = script(`${IMPORT} tryLock("."); process.kill(process.pid, "SIGKILL");`);
  const { pid } = spawnSync(process.execPath, [killed], { cwd: folder });
  expect({ isLocked: isLocked(folder), findDeadHolder: findDeadHolder(folder) }).toEqual({
    isLocked: false,
    findDeadHolder: pid,
  });
  expect(tryLock(folder)).toBeDefined();
});

test.each([`${process.pid} 1`, "garbage", "0", "-1"])("a lock file that holds %j holds nobody up", (content) => {
  const folder = scratch();
  writeFiles(folder, { 7: content });
  expect(findDeadHolder(folder)).toBeUndefined();
  expect(tryLock(folder)).toBeDefined();
});

test("processes that fight for a lock never hold it together", async () => {
  const folder = scratch();
  writeFiles(folder, { count: "0" });
  const counter = script(`${IMPORT} import { readFileSync, writeFileSync } from "node:fs";
    for (let done = 0; done < 100; ) {
      const release = tryLock("lock");
      if (!release) continue;
      writeFileSync("count", String(Number(readFileSync("count", "utf8")) + 1));
      release();
      done++;
    }`);
  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, [counter], { cwd: folder })));
  expect(read(folder, "count")).toBe("300");
});

describe.each([
  ["darwin", "ps", lstart],
  ["win32", "powershell.exe", (time: number) => new Date(time).toISOString().replace("Z", "0000Z")],
] as const)("on %s, where a lock file holds only a process id", (platform, program, format) => {
  const HOUR = 3_600_000;

  /** A lock that was last touched at `seenAt`, and a living process with its id of which the system says `answer`. */
  function lockOf(seenAt: number, answer: string) {
    const [folder, child] = [scratch(), spawn("sleep", ["600"])];
    onTestFinished(() => void child.kill());
    writeFiles(folder, { 1: String(child.pid) });
    utimesSync(join(folder, "1"), seenAt / 1000, seenAt / 1000);
    pretendPlatform(platform, { [program]: `echo asked >> ${folder}/calls; echo "${answer}"` });
    return folder;
  }

  test("a process that got the id later holds nothing, and is not taken for the dead holder", () => {
    const folder = lockOf(Date.now() - 2 * HOUR, format(Date.now() - HOUR));
    expect({ isLocked: isLocked(folder), findDeadHolder: findDeadHolder(folder) }).toEqual({
      isLocked: false,
      findDeadHolder: undefined,
    });
    tryLock(folder)!();
  });

  test.each([format(Date.now() - 3 * HOUR), ""])("a silent holder keeps it if the system's answer is %j", (answer) => {
    const folder = lockOf(Date.now() - 2 * HOUR, answer);
    expect({ isLocked: isLocked(folder), tryLock: tryLock(folder), calls: read(folder, "calls") }).toEqual({
      isLocked: true,
      tryLock: undefined,
      calls: "asked\n",
    });
  });

  test("a holder keeps touching its lock, so that nobody has to ask the system", async () => {
    const folder = lockOf(Date.now(), "");
    const own = join(folder, "own");
    onTestFinished(tryLock(own)!);
    utimesSync(join(own, "1"), 1, 1);
    await expect.poll(() => statSync(join(own, "1")).mtimeMs).toBeGreaterThan(1000);
    expect({ isLocked: isLocked(folder), isOwnLocked: isLocked(own), calls: read(folder, "calls") }).toEqual({
      isLocked: true,
      isOwnLocked: true,
      calls: undefined,
    });
  });
});
