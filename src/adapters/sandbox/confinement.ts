// The folders in which a sandboxed agent is at work. We ourselves stay outside the sandbox, so whatever we do in those
// folders must not run or follow what the agent has put there. Git and the writing of files ask here.
import { existsSync, lstatSync, realpathSync, unlinkSync } from "node:fs";
import { dirname } from "node:path";
import { isWithin } from "../disk/paths.ts";
import type { Launcher } from "../process/launcher.ts";

export interface Confinement {
  /** What the agent can write. */
  folders: readonly string[];
  /** When the agent first could write in those folders. */
  since: number;
  /** A temporary folder, which is one of `folders`. */
  temp: string;
  /** The folder with the sandbox's copies of the Python environments that the user keeps outside the project. */
  environments?: string;
  /** The repository, whose git folders the agent cannot write. */
  repository: { top: string; commonDir: string } | undefined;
  /** Settings with which git, outside, runs nothing of the project's. */
  gitSettings: readonly string[];
  confine(launcher: Launcher): Launcher;
  hides(realPath: string): boolean;
}

const active = new Set<Confinement>();

/** Gives the function that ends the confinement. */
export function beginConfinement(confinement: Confinement): () => void {
  active.add(confinement);
  return () => void active.delete(confinement);
}

export const isWritable = ({ folders }: Confinement, path: string): boolean =>
  folders.some((folder) => isWithin(folder, path));

export const findConfinement = (path: string): Confinement | undefined =>
  [...active].find((each) => isWritable(each, path) || each.repository?.top === path);

/** Whether a link at `path` would have us copy, for the agent, something that the sandbox hides from it. */
export const leadsToHidden = (path: string, real: string): boolean => findConfinement(path)?.hides(real) ?? false;

/**
 * Call before writing a file of our own. A link that the agent put on the way would lead the write out of the sandbox.
 */
export function removePlantedLinks(path: string): void {
  const confinement = findConfinement(path);
  if (!confinement || !isWritable(confinement, dirname(path))) return;
  removePlantedLinks(dirname(path));
  const stats = existsSync(dirname(path)) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
  if (!stats?.isSymbolicLink() || stats.ctimeMs < confinement.since) return;
  if (!existsSync(path) || !isWritable(confinement, realpathSync(path))) unlinkSync(path);
}
