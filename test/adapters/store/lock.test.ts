import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { deadHolder, isLocked, livingHolder, tryLock } from "../../../src/adapters/store/lock.ts";
import { scratch, writeFiles } from "../../support/files.ts";
import { script } from "../../support/modules.ts";
import { read } from "../../support/projects.ts";

const IMPORT = 'import { tryLock } from "./src/adapters/store/lock.ts";';

test("a lock has one holder until it is given up, and giving it up twice does not free the next holder's", () => {
  const folder = join(scratch(), "lock");
  const release = tryLock(folder)!;
  expect([livingHolder(folder), deadHolder(folder), tryLock(folder)]).toEqual([process.pid, undefined, undefined]);
  release();
  expect([isLocked(folder), deadHolder(folder)]).toEqual([false, undefined]);
  expect(tryLock(folder)).toBeDefined();
  release();
  expect(isLocked(folder)).toBe(true);
});

test("a killed holder is known as dead, and its lock can be taken", () => {
  const folder = scratch();
  const killed = script(`${IMPORT} tryLock("."); process.kill(process.pid, "SIGKILL");`);
  const { pid } = spawnSync(process.execPath, [killed], { cwd: folder });
  expect([isLocked(folder), deadHolder(folder)]).toEqual([false, pid]);
  expect(tryLock(folder)).toBeDefined();
});

test.each([`${process.pid} 1`, "garbage", "0", "-1"])("a lock file that holds %j holds nobody up", (content) => {
  const folder = scratch();
  writeFiles(folder, { 7: content });
  expect(deadHolder(folder)).toBeUndefined();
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
