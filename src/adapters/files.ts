import { randomUUID } from "node:crypto";
import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../core/errors.ts";

/** How the name of a file's next content begins, until it takes the file's place. */
export const DRAFT = ".ralph-draft-";

/** The result of `read`, or undefined if what it reads does not exist. */
export function ifExists<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export const readBytes = (path: string): Buffer | undefined => ifExists(() => readFileSync(path));
export const readText = (path: string): string | undefined => readBytes(path)?.toString("utf8");
export const listFolder = (path: string): string[] => ifExists(() => readdirSync(path)) ?? [];

/**
 * Readers see the old content or the new, never a part. Makes the folder, follows a symlink and keeps the mode.
 * `durable` also waits for the disk, which only a power cut needs. write-file-atomic would not do: it takes the short
 * write of a full disk for a whole one.
 */
export function replaceFile(path: string, content: string | Uint8Array, durable = true): void {
  const target = ifExists(() => realpathSync.native(path)) ?? path;
  const old = ifExists(() => statSync(target));
  if (!old) mkdirSync(dirname(target), { recursive: true });
  const draft = join(dirname(target), `${DRAFT}${process.pid}-${randomUUID().slice(0, 8)}`);
  const file = openSync(draft, "wx", old?.mode);
  try {
    try {
      writeFileSync(file, content);
      if (old) fchmodSync(file, old.mode);
      if (old && old.uid !== 0 && process.getuid?.() === 0) fchownSync(file, old.uid, old.gid);
      if (durable) fsyncSync(file);
    } finally {
      closeSync(file);
    }
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Removes what a process that was killed in `replaceFile` left in the folder. */
export function removeDrafts(folder: string, pid: number): void {
  for (const name of listFolder(folder))
    if (name.startsWith(`${DRAFT}${pid}-`)) rmSync(join(folder, name), { force: true });
}

/** A name that sorts by time and that no other process picks. */
export function uniqueName(): string {
  return `${new Date().toISOString().replace(/\D/g, "")}-${randomUUID().slice(0, 6)}`;
}
