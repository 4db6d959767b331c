import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  chmodSync,
  closeSync,
  type Dirent,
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
import { getErrorCode } from "../../lib/errors.ts";
import { removePlantedLinks } from "../sandbox/confinement.ts";

/** How the name of a file's next content begins, until it takes the file's place. */
export const DRAFT = ".ralph-draft-";

/** The mode of a file that only the user may read. */
export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

/** The result of `work`, or undefined if it fails with one of these system errors. */
export function tolerate<T>(codes: readonly string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes(getErrorCode(error) ?? "")) return undefined;
    throw error;
  }
}

const ABSENT = ["ENOENT", "ENOTDIR"];
/** These also cover another user's files, a process that has gone from /proc, and a name that no file can have. */
const UNREADABLE = [
  ...ABSENT,
  ..."EACCES EPERM ESRCH EBADF EISDIR EIO ELOOP EINVAL ENAMETOOLONG ERR_INVALID_ARG_VALUE".split(" "),
];

/** The result of `read`, or undefined if what it reads does not exist. */
export const ifExists = <T>(read: () => T): T | undefined => tolerate(ABSENT, read);
export const ifReadable = <T>(read: () => T): T | undefined => tolerate(UNREADABLE, read);
export const readBytes = (path: string): Buffer | undefined => ifExists(() => readFileSync(path));
export const readText = (path: string): string | undefined => readBytes(path)?.toString("utf8");
export const listFolder = (path: string): string[] => ifExists(() => readdirSync(path)) ?? [];
/** Empty for a folder that cannot be read, whatever the cause. */
export const listEntries = (folder: string): Dirent[] =>
  ifReadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Undefined for what is missing, larger than `limit` bytes, or not a plain file. */
export function readUpTo(path: string, limit: number): string | undefined {
  return ifReadable(() => {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= limit ? readFileSync(path, "utf8") : undefined;
  });
}

/** Takes away all access but the owner's. A file system without modes, or another user's file, is left as it is. */
export function makePrivate(path: string): void {
  const mode = ifExists(() => statSync(path).mode) ?? 0;
  if (mode & 0o077) tolerate(["EPERM", "ENOTSUP", "ENOSYS", "EROFS"], () => chmodSync(path, mode & 0o700));
}

/** Makes the folder, and those above it that are missing, for the user alone. */
export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
  makePrivate(path);
}

/**
 * Readers see the old content or the new, never a part. Makes the folder, follows a symlink and keeps the mode.
 * `durable` also waits for the disk, which only a power cut needs. write-file-atomic would not do: it takes the short
 * write of a full disk for a whole one. `newMode` is for a file that does not exist yet.
 */
export function replaceFile(path: string, content: string | Uint8Array, durable = true, newMode?: number): void {
  removePlantedLinks(path);
  const target = ifExists(() => realpathSync.native(path)) ?? path;
  const old = ifExists(() => statSync(target));
  if (!old) mkdirSync(dirname(target), { recursive: true });
  const draft = join(dirname(target), `${DRAFT}${process.pid}-${randomUUID().slice(0, 8)}`);
  const file = openSync(draft, "wx", old?.mode ?? newMode);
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

export function appendToFile(path: string, content: string | Uint8Array): void {
  removePlantedLinks(path);
  appendFileSync(path, content);
}

/** Removes what a process that was killed in `replaceFile` left in the folder. */
export function removeDrafts(folder: string, pid: number): void {
  for (const name of listFolder(folder))
    if (name.startsWith(`${DRAFT}${pid}-`)) rmSync(join(folder, name), { force: true });
}

/** A name that sorts by time and that no other process picks. */
export function makeUniqueName(): string {
  return `${new Date().toISOString().replace(/\D/g, "")}-${randomUUID().slice(0, 6)}`;
}
