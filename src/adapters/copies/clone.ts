// The system's `cp` copies many small files in a third of the time that Node needs, and on APFS only it can clone them.
import { availableParallelism } from "node:os";
import { delimiter, isAbsolute } from "node:path";
import { listNames, makeFolder, readStats, remove } from "../git/disk.ts";
import { splitSearchPath } from "../process/find-program.ts";
import { createLauncher } from "../process/launcher.ts";
import { findConfinement } from "../sandbox/confinement.ts";

const TIME_LIMIT_MS = 10 * 60_000;
const MOST_AT_ONCE = 4;
const OPTIONS: Partial<Record<NodeJS.Platform, string[]>> = { darwin: ["-cRPp"], linux: ["-RPp", "--reflink=auto"] };

/** Runs one `cp` for each list of sources, all at once. If one fails, `to` is removed. */
async function copyShares(shares: string[][], cwd: string, to: string, signal?: AbortSignal): Promise<boolean> {
  const trusted = splitSearchPath(process.env).filter((folder) => isAbsolute(folder) && !findConfinement(folder));
  const launcher = createLauncher().with({ PATH: trusted.join(delimiter) });
  const options = OPTIONS[process.platform] ?? [];
  const endings = await Promise.allSettled(
    shares.map((sources) =>
      launcher.run("cp", [...options, "--", ...sources, to], { cwd, timeoutMs: TIME_LIMIT_MS, signal }),
    ),
  );
  const isWhole = endings.every((ending) => ending.status === "fulfilled" && ending.value.code === 0);
  if (!isWhole) remove(to);
  signal?.throwIfAborted();
  return isWhole;
}

/** Clones a file to a path that is free. False if it is left to the caller to copy it. */
export async function cloneOnMac(from: string, to: string, signal: AbortSignal | undefined): Promise<boolean> {
  return process.platform === "darwin" && !readStats(to) && copyShares([[from]], "/", to, signal);
}

/** Copies a folder, with its times, to a path that is free. False if it is left to the caller to copy it. */
export async function cloneFolder(from: string, to: string, signal: AbortSignal | undefined): Promise<boolean> {
  if (!OPTIONS[process.platform] || readStats(to) || !readStats(from)?.isDirectory()) return false;
  const names = listNames(from);
  const count = Math.min(MOST_AT_ONCE, availableParallelism(), names.length);
  const shares = Array.from({ length: count }, (_, share) => names.filter((_name, index) => index % count === share));
  makeFolder(to);
  return copyShares(shares, from, to, signal);
}
