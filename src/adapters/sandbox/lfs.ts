// Even `git status` makes Git LFS write to its store, which lies in the read-only git folder.
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { giveWay } from "../disk/give-way.ts";
import { listFilesAt, makeFolder, readStats } from "../git/disk.ts";
import { findLfsStore, type Repository } from "../git/repository.ts";

/**
 * Makes a store in `folder`, with a link to each of the user's objects, and gives the variables that lead git to it.
 * There are none if the repository has no store.
 */
export async function lendLfsStore(repository: Repository, folder: string): Promise<Record<string, string>> {
  const users = await findLfsStore(repository);
  if (!readStats(users)) return {};
  for (const file of listFilesAt(join(users, "objects"))) {
    await giveWay();
    const link = folder + file.slice(users.length);
    makeFolder(dirname(link));
    if (!readStats(link)) symlinkSync(file, link);
  }
  const count = Number(process.env.GIT_CONFIG_COUNT) || 0;
  return {
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: "lfs.storage",
    [`GIT_CONFIG_VALUE_${count}`]: folder,
  };
}
