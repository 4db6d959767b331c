// Keeps a program from writing in some folders, and changes nothing else. It needs no sandbox around it.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { makePrivateFolder } from "../disk/files.ts";
import { stateFolder } from "../disk/folders.ts";
import { isWithin, realPath } from "../disk/paths.ts";
import { findProgram, searchPath } from "../process/find-program.ts";
import type { Launcher } from "../process/launcher.ts";

/** Undefined where bubblewrap is missing or does not start. A folder that does not exist yet is made. */
export async function readOnlyMounts(launcher: Launcher, folders: readonly string[]): Promise<Launcher | undefined> {
  const program = process.platform === "linux" ? findProgram("bwrap") : undefined;
  // An agent must be able to keep its own state.
  if (!program || folders.some((folder) => isWithin(folder, realPath(homedir())))) return undefined;
  for (const folder of folders.filter((each) => !existsSync(each) && isWithin(stateFolder(), each)))
    makePrivateFolder(folder);
  const mounts = folders
    .filter(existsSync)
    .map(realPath)
    .flatMap((folder) => ["--ro-bind", folder, folder]);
  const flags = ["--dev-bind", "/", "/", ...mounts, "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--"];
  const mounted = launcher.within({
    isolatesProcesses: false,
    // A program that is missing must fail to start, as it does without this.
    wrap: (command, args, { env }) =>
      findProgram(command, searchPath(env)) ? [program, [...flags, command, ...args]] : [command, args],
  });
  const { code } = await mounted.run("/bin/sh", ["-c", "true"], { cwd: "/", timeoutMs: 30_000 });
  return code === 0 ? mounted : undefined;
}
