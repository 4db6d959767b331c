import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { repository } from "../support/programs.ts";
import { TARGETS } from "./targets.ts";

test("no parser of ours crashes, hangs or outgrows 512 MB on seeded inputs", { timeout: 180_000 }, () => {
  const args = ["--max-old-space-size=512", "--import", "tsx", "test/fuzz/run.ts", "100"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: repository, timeout: 170_000 });
  expect({ status, output: `${stdout}${stderr}` }).toEqual({
    status: 0,
    output: Object.keys(TARGETS)
      .map((name) => `${name}: 100 inputs\n`)
      .join(""),
  });
});
