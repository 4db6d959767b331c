// Keeps a program from writing in some folders, and changes nothing else. It needs no sandbox around it.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { makePrivateFolder } from "../disk/files.ts";
import { getStateFolder } from "../disk/folders.ts";
import { isWithin, toRealPath } from "../disk/paths.ts";
import { findProgram, splitSearchPath } from "../process/find-program.ts";
import type { Launcher } from "../process/launcher.ts";

/** Undefined where bubblewrap is missing or does not start. A folder that does not exist yet is made. */
export async function mountReadOnly(launcher: Launcher, folders: readonly string[]): Promise<Launcher | undefined> {
  const program = process.platform === "linux" ? findProgram("bwrap") : undefined;
  // An agent must be able to keep its own state.
  if (!program || folders.some((folder) => isWithin(folder, toRealPath(homedir())))) return undefined;
  for (const folder of folders.filter((each) => !existsSync(each) && isWithin(getStateFolder(), each)))
    makePrivateFolder(folder);
  const mounts = folders
    .filter(existsSync)
    .map(toRealPath)
    .flatMap((folder) => ["--ro-bind", folder, folder]);
  const flags = ["--dev-bind", "/", "/", ...mounts, "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--"];
  const mounted = launcher.within({
    isolatesProcesses: false,
    // A program that is missing must fail to start, as it does without this.
    wrap: (command, args, { env }) =>
      findProgram(command, splitSearchPath(env)) ? [program, [...flags, command, ...args]] : [command, args],
  });
  const { code } = await mounted.run("/bin/sh", ["-c", "true"], { cwd: "/", timeoutMs: 30_000 });
  return code === 0 ? mounted : undefined;
}
