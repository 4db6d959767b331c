import { existsSync, realpathSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listFolder, makeUniqueName } from "../adapters/disk/files.ts";
import { getCacheFolder } from "../adapters/disk/folders.ts";
import { getMessage, SetupError } from "../lib/errors.ts";
import { git } from "./git.ts";
import type { Repository } from "./repository.ts";
import type { Remote } from "./source.ts";

/** A clone, or with a suffix what an interrupted clone left behind. */
const CACHE_ENTRY = /^([a-z\d-]*-[a-f\d]{16})(\.[a-f\d-]+)?$/i;

const clonesFolder = (): string => join(getCacheFolder(), "clones");
const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });

async function download(remote: Remote, root: string, signal: AbortSignal | undefined): Promise<void> {
  const options = { failure: `Could not clone ${remote.shown}`, remedy: "Check the name and your access to it." };
  const flags = ["--quiet", "--no-checkout", "--single-branch", "--template=", "--origin=origin"];
  await git({ root, signal }, ["clone", ...flags, "--", remote.url, "."], { ...options, network: true });
  await git({ root, signal }, ["config", "remote.origin.url", remote.shown], options);
  // This file outranks the repository's .gitattributes, which could call up any filter that the user has, such as LFS.
  await mkdir(join(root, ".git", "info"), { recursive: true });
  await writeFile(join(root, ".git", "info", "attributes"), "* -filter\n");
  await git({ root, signal }, ["reset", "--quiet", "--hard", "--no-recurse-submodules"], options);
}

/** The clone's folder appears whole, by one rename, and a refresh that fails leaves the old clone. */
export async function cachedClone(remote: Remote, refresh: boolean, signal?: AbortSignal): Promise<Repository> {
  const root = join(clonesFolder(), remote.cacheName);
  const name = remote.shown;
  if (!refresh && existsSync(root)) return { root: realpathSync.native(root), signal, origin: "cache", name };
  const staging = `${root}.${makeUniqueName()}`;
  const outdated = `${root}.${makeUniqueName()}`;
  await mkdir(staging, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new SetupError(`Cannot write the cache: ${getMessage(error)}. Set XDG_CACHE_HOME to a writable folder.`);
  });
  try {
    await download(remote, staging, signal);
    if (refresh && existsSync(root)) await rename(root, outdated);
    await rename(staging, root).catch((error: unknown) => {
      // Another call cloned it first, and its clone is as good as ours.
      if (!existsSync(root)) throw error;
    });
  } finally {
    await Promise.all([remove(staging), remove(outdated)]);
  }
  return { root: realpathSync.native(root), signal, origin: "cloned", name };
}

/** Removes one remote's clone, or every clone, and gives their names. Other files in the folder stay. */
export async function removeClones(which: Remote | "all"): Promise<string[]> {
  const names = listFolder(clonesFolder()).filter((name) => {
    const clone = CACHE_ENTRY.exec(name)?.[1];
    return clone !== undefined && (which === "all" || clone === which.cacheName);
  });
  for (const name of names) await remove(join(clonesFolder(), name));
  return names;
}
