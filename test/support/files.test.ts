import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { removeScratch, scratch } from "./files.ts";

test("a scratch folder is removed although a process is still writing to it", async () => {
  const folder = scratch();
  const script = 'i=0; while [ $i -lt 3000 ] && : > "$i"; do i=$((i + 1)); [ $i != 200 ] || echo busy; done';
  const writer = spawn("sh", ["-c", script], { cwd: folder });
  const exited = once(writer, "exit");
  await once(writer.stdout, "data");
  await removeScratch();
  await exited;
  expect(existsSync(folder)).toBe(false);
});
