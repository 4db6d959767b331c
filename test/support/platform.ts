import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratch, writeFiles } from "./files.ts";

/** For one test, makes the product take this machine for another system, with shell scripts as that system's programs. */
export function pretendPlatform(platform: NodeJS.Platform, programs: Record<string, string> = {}) {
  const real = process.platform;
  const folder = scratch();
  for (const [name, script] of Object.entries(programs)) {
    writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, name), 0o755);
  }
  const before = { ...process.env };
  vi.stubEnv("PATH", folder + delimiter + before.PATH);
  Object.defineProperty(process, "platform", { value: platform });
  onTestFinished(() => {
    Object.defineProperty(process, "platform", { value: real });
    // The scratch home of the test file must stay.
    for (const name of Object.keys({ ...before, ...process.env })) vi.stubEnv(name, before[name]);
  });
}

/** A time as `ps -o lstart` prints it in UTC. */
export function lstart(time: number): string {
  const [weekday, day, month, year, clock] = new Date(time).toUTCString().replace(",", "").split(" ");
  return `${weekday} ${month} ${day.replace(/^0/, " ")} ${clock} ${year}`;
}
