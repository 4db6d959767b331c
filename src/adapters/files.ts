import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { codeOf } from "../core/errors.ts";

type WriteFileAtomic = typeof import("write-file-atomic");
let writeFileAtomic: WriteFileAtomic | undefined;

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
 * `durable` also waits for the disk, which only a power cut needs.
 */
export function replaceFile(path: string, content: string | Uint8Array, durable = true): void {
  // Loaded here because it would be a fifth of the time of a command that only reads.
  writeFileAtomic ??= createRequire(import.meta.url)("write-file-atomic") as WriteFileAtomic;
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, typeof content === "string" ? content : Buffer.from(content), { fsync: durable });
}

/** A name that sorts by time and that no other process picks. */
export function uniqueName(): string {
  return `${new Date().toISOString().replace(/\D/g, "")}-${randomUUID().slice(0, 6)}`;
}
