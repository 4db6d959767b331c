// Deleting 50,000 files can keep a disk busy for minutes, so a folder is moved away at once and deleted in the
// background.
import { renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { listFolder, makePrivateFolder, makeUniqueName, tolerate } from "../disk/files.ts";
import { getStateFolder } from "../disk/folders.ts";
import { runInBackground } from "../process/background.ts";

/** A small folder is gone within this time, so that most runs leave no process behind. */
const PATIENCE_MS = 300;
/** Go makes the folders of its modules read-only. */
const DELETE = 'rm -rf -- "$@" || { chmod -R u+rwX -- "$@"; rm -rf -- "$@"; }';

/** The folder goes whole or not at all, even in a crash. What an earlier process left in the trash is deleted too. */
export async function throwAway(folder: string): Promise<void> {
  const trash = join(getStateFolder(), "trash");
  makePrivateFolder(trash);
  const isMoved = tolerate(["EXDEV", "ENOENT"], () => renameSync(folder, join(trash, makeUniqueName())) ?? true);
  if (!isMoved) return rm(folder, { recursive: true, force: true, maxRetries: 3 });
  const folders = listFolder(trash).map((name) => join(trash, name));
  if (process.platform === "win32") {
    await Promise.allSettled(folders.map((each) => rm(each, { recursive: true, force: true, maxRetries: 3 })));
    return;
  }
  await runInBackground("/bin/sh", ["-c", DELETE, "sh", ...folders], PATIENCE_MS);
}
