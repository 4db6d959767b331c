import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { getErrorCode } from "../lib/errors.ts";
import { listSome, pluralize, takeHead } from "../lib/text.ts";
import type { Folder } from "./git.ts";
import type { RepositoryFile } from "./repository.ts";

const SCAN_BYTES = 2_000_000;

/** The text of a file, or undefined if it is binary by git's rule: a zero byte near the start. */
export async function readTextFile({ root }: Folder, path: string): Promise<string | undefined> {
  const bytes = await readFile(join(root, path));
  return bytes.subarray(0, 8000).includes(0) ? undefined : new TextDecoder().decode(bytes);
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** The part of a reply that names the files which a tool passed over. */
export function skippedNote(paths: readonly string[], reason = "over 2 MB or unreadable"): { skipped?: string } {
  if (paths.length === 0) return {};
  return { skipped: `${pluralize(paths.length, "file")} ${reason}: ${takeHead(listSome(paths), 600)}` };
}

/** Visits each text file in turn, and gives the paths of those too large or not readable. Binary files are left out. */
export async function eachText(
  folder: Folder,
  files: readonly RepositoryFile[],
  visit: (file: RepositoryFile, text: string) => void | Promise<void>,
): Promise<string[]> {
  const unread: string[] = [];
  for (const file of files) {
    folder.signal?.throwIfAborted();
    try {
      if (file.bytes > SCAN_BYTES) {
        unread.push(file.path);
        continue;
      }
      const text = await readTextFile(folder, file.path);
      if (text !== undefined) await visit(file, text);
    } catch (error) {
      if (!["EACCES", "EPERM", "ENOENT"].includes(getErrorCode(error) ?? "")) throw error;
      unread.push(file.path);
    }
  }
  return unread;
}
