// Node cannot clone files on APFS, and copies their bytes instead. The `cp` of macOS can.
import { delimiter, isAbsolute } from "node:path";
import { remove, statOf } from "../git/disk.ts";
import { searchPath } from "../process/find-program.ts";
import { launcherOf } from "../process/launcher.ts";
import { confinementAt } from "../sandbox/confinement.ts";

const TIME_LIMIT_MS = 10 * 60_000;

/** Clones a file or a folder, with its times, to a path that is free. False if it is left to the caller to copy it. */
export async function cloneOnMac(from: string, to: string, signal: AbortSignal | undefined): Promise<boolean> {
  if (process.platform !== "darwin" || statOf(to)) return false;
  const trusted = searchPath(process.env).filter((folder) => isAbsolute(folder) && !confinementAt(folder));
  const launcher = launcherOf().with({ PATH: trusted.join(delimiter) });
  const { code } = await launcher.run("cp", ["-cRPp", from, to], { cwd: "/", timeoutMs: TIME_LIMIT_MS, signal });
  if (code !== 0) remove(to);
  signal?.throwIfAborted();
  return code === 0;
}
