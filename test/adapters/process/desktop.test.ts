import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { getStateFolder } from "../../../src/adapters/disk/folders.ts";
import { startWatchdog } from "../../../src/adapters/process/watchdog.ts";
import { getProjectFolder, getRunFolder } from "../../../src/adapters/store/runs.ts";
import { scratch, writeFiles } from "../../support/files.ts";
import { read } from "../../support/projects.ts";
import { useScratchState } from "../../support/records.ts";

useScratchState();

test("where our executable is Electron, the watchdog starts it as Node", async () => {
  const [directory, real] = [scratch(), process.execPath];
  writeFiles(directory, { electron: `#!/bin/sh\necho "$ELECTRON_RUN_AS_NODE $(basename "$1")" > ${directory}/seen\n` });
  chmodSync(join(directory, "electron"), 0o755);
  process.execPath = join(directory, "electron");
  onTestFinished(() => {
    process.execPath = real;
  });
  const key = { directory, id: "run" };
  mkdirSync(getRunFolder(key), { recursive: true });
  startWatchdog(key).dismiss();
  await expect.poll(() => read(directory, "seen")).toBe("1 watchdog.js\n");
});

test.each([
  ["desktop", "/home/me/Library/Application Support/ai.opencode.desktop", "/home/me/.local/state"],
  ["desktop", "/home/me/.config/ai.opencode.desktop.beta", "/home/me/.local/state"],
  ["desktop", "/home/me/state", "/home/me/state"],
  [undefined, "/home/me/.config/ai.opencode.desktop", "/home/me/.config/ai.opencode.desktop"],
])("with the client %s and XDG_STATE_HOME=%s, runs are kept in %s", (client, given, home) => {
  vi.stubEnv("HOME", "/home/me");
  vi.stubEnv("OPENCODE_CLIENT", client);
  vi.stubEnv("XDG_STATE_HOME", given);
  expect(getStateFolder()).toBe(`${home}/ralphproof`);
});

test("a project whose runs are in Desktop's own state folder keeps them, and a new project does not go there", () => {
  const [home, known, fresh] = [scratch(), scratch(), scratch()];
  const desktops = join(home, ".config/ai.opencode.desktop");
  vi.stubEnv("HOME", home);
  vi.stubEnv("XDG_STATE_HOME", desktops);
  const former = getProjectFolder(known);
  mkdirSync(former, { recursive: true });
  vi.stubEnv("OPENCODE_CLIENT", "desktop");
  expect(former.startsWith(desktops)).toBe(true);
  expect(getProjectFolder(known)).toBe(former);
  expect(getProjectFolder(fresh).startsWith(join(home, ".local/state/ralphproof"))).toBe(true);
});
