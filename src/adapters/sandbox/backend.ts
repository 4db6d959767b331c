// This system's sandbox program.
import { isAbsolute } from "node:path";
import { toOneLine } from "../../lib/text.ts";
import { isWithin } from "../disk/paths.ts";
import { findProgram, splitSearchPath } from "../process/find-program.ts";
import { createLauncher } from "../process/launcher.ts";
import { bubblewrap } from "./bubblewrap.ts";
import type { Backend } from "./rules.ts";
import { seatbelt } from "./seatbelt.ts";

export const BACKENDS: Partial<Record<NodeJS.Platform, Backend>> = { linux: bubblewrap, darwin: seatbelt };

/** Why no sandbox without a network can be had, and what to do about it. This is much quicker than opening one. */
export async function tryOfflineBackend(project: string): Promise<string | undefined> {
  const backend = BACKENDS[process.platform];
  if (!backend) return "there is none on this system. Use WSL 2";
  const folders = splitSearchPath(process.env).filter((folder) => isAbsolute(folder) && !isWithin(project, folder));
  const program = findProgram(backend.program, folders);
  if (!program) return `${backend.program} is not on the PATH. ${backend.howToInstall}`;
  const args = [...backend.buildArguments([{ path: "/", access: "read" }], "loopback"), "/bin/sh", "-c", ":"];
  const { code, stderr } = await createLauncher().run(program, args, { cwd: "/", timeoutMs: 30_000 });
  const cause = toOneLine(stderr, 200);
  return code === 0 ? undefined : `${backend.program} does not start (${cause}). ${backend.suggestRemedy(cause)}`;
}
