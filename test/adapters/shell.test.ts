import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLauncher } from "../../src/adapters/process/launcher.ts";
import { createShell } from "../../src/adapters/process/shell.ts";
import { createMasker } from "../../src/lib/masker.ts";
import { scratch } from "../support/files.ts";
import { isAlive, read } from "../support/projects.ts";

async function check(command: string, timeoutMs = 50_000) {
  const directory = scratch();
  const log = join(directory, "output.log");
  const result = await createShell(
    createLauncher({ PATH: process.env.PATH }),
    () => log,
    createMasker(["kn0wn-Value"]),
  )(command, {
    directory,
    timeoutMs,
    signal: new AbortController().signal,
  });
  return { ...result, log, pid: Number(read(directory, "pid")) };
}

test.each([
  ["true", "passed"],
  ["cat", "passed"],
  ["echo out > /dev/stdout && echo err | tee /dev/stderr", "passed"],
  ["exit 3", "failed"],
  ["kill -9 $$", "failed"],
  ["no-such-program-here", "missing"],
])("`%s` is %s", async (command, verdict) => {
  expect((await check(command)).verdict).toBe(verdict);
});

test("a server that the check leaves behind is ended with it", async () => {
  const { verdict, pid } = await check("sleep 600 & echo $! > pid");
  expect(verdict).toBe("passed");
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test("a check past its limit is ended even if it ignores SIGTERM, and never passes", async () => {
  expect(await check("trap '' TERM; while true; do sleep 1; done", 300)).toMatchObject({
    verdict: "timeout",
    category: "timeout",
  });
  expect((await check("trap 'exit 0' TERM; sleep 600 & wait", 300)).verdict).toBe("timeout");
});

test("a secret is masked in the excerpt and the log, even if it comes in two pieces around other output", async () => {
  // The first piece has been read once the log holds the line that came with it.
  const taken = "until grep -q '^first' output.log; do sleep 0.02; done";
  const { excerpt, log } = await check(
    `printf 'first\\nsaw kn0wn'; ${taken}; echo noise >&2; printf -- '-Value'; exit 1`,
  );
  expect(excerpt).toBe("first\nnoise\nsaw [secret]");
  expect(readFileSync(log, "utf8")).toMatch(/\nfirst\nnoise\nsaw \[secret]$/);
});

test("a flood of output leaves a bounded log, and an excerpt with the error and the tail", async () => {
  const flood = "yes 'compiling a module' | head -n 1500000";
  const { excerpt, log } = await check(
    `${flood}; echo 'Error: the real cause'; ${flood}; echo 'the last line'; exit 1`,
  );
  expect(excerpt).toMatch(/Error: the real cause[^]*the last line/);
  expect(excerpt.length).toBeLessThanOrEqual(6000);
  expect(statSync(log).size).toBeLessThan(17 << 20);
});
