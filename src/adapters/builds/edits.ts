// A change as a set of edits, by which it is recognised in a commit that has another message and other parents.
import type { Build } from "../../formats/builds.ts";
import { digest } from "../../lib/text.ts";

/** The most edits that are kept of one file, so that a lock file does not outweigh the code. */
const EDITS_PER_FILE = 100;
/** A file has moved if more than this share of its removed lines was added elsewhere. */
const MOVED_SHARE = 1 / 3;

/** The lines that a commit adds to one file and removes from it. A line that only moves within the file is neither. */
export interface FileEdits {
  path: string;
  added: string[];
  removed: string[];
}

/**
 * The added or removed lines. Spacing, quotes and lines of brackets are left out, since a formatter may change them.
 */
function listLines(rows: readonly string[], sign: "+" | "-"): Set<string> {
  const lines = rows.filter((row) => row.startsWith(sign) && /[\p{L}\p{N}]/u.test(row));
  return new Set(lines.map((line) => line.slice(1).replace(/[\s"';,]/g, "")));
}

/** The first row names the path twice, as `a/path b/path`. */
function readPath(row: string): string {
  const name = row.slice(0, (row.length - 1) / 2);
  return name.startsWith('"') ? name.slice(3, -1).replace(/\\(["\\])/g, "$1") : name.slice(2);
}

function readFileEdits(text: string): FileEdits {
  const rows = text.split("\n");
  const path = readPath(rows[0] ?? "");
  const firstHunk = rows.findIndex((row) => row.startsWith("@@"));
  const body = firstHunk < 0 ? [] : rows.slice(firstHunk);
  const plus = listLines(body, "+");
  const minus = listLines(body, "-");
  const added = [...plus].filter((line) => !minus.has(line));
  const removed = [...minus].filter((line) => !plus.has(line));
  if (added.length + removed.length > 0) return { path, added, removed };
  // With no line to go by, as in a binary file, the content's id or the mode stands for the change.
  const versions = /^index (\w+)\.\.(\w+)/m.exec(text) ?? /^old mode (\d+)\nnew mode (\d+)/m.exec(text);
  const [, before = "", after = ""] = versions ?? [];
  const exists = (id: string): boolean => /[^0]/.test(id);
  return { path, added: [after].filter(exists), removed: [before].filter(exists) };
}

/** Reads a patch that was made without renames. */
export const readEdits = (patch: string): FileEdits[] =>
  `\n${patch}`.split("\ndiff --git ").slice(1).map(readFileEdits);

export function hashEdits({ path, added, removed }: FileEdits): string[] {
  const hash = (line: string): string => digest(`${path}\0${line}`).slice(0, 10);
  return [...added.map((line) => `+${hash(line)}`), ...removed.map((line) => `-${hash(line)}`)];
}

export const invertEdit = (edit: string): string => (edit.startsWith("+") ? "-" : "+") + edit.slice(1);

/** Of a large file, the edits with the lowest hashes are kept. Two builds then keep the same lines of it. */
export function summariseEdits(files: readonly FileEdits[]): Pick<Build, "paths" | "edits" | "removedLines"> {
  const compareHashes = (a: string, b: string): number => (a.slice(1) < b.slice(1) ? -1 : 1);
  return {
    paths: files.map(({ path }) => path),
    edits: files.flatMap((file) => hashEdits(file).sort(compareHashes).slice(0, EDITS_PER_FILE)),
    removedLines: files.reduce((sum, { removed }) => sum + removed.length, 0),
  };
}

/** The files whose lines the commit has put into other files. */
export function listMovedFiles(files: readonly FileEdits[]): Set<string> {
  const added = new Set(files.flatMap((file) => file.added));
  const hasMoved = ({ removed }: FileEdits): boolean =>
    removed.filter((line) => added.has(line)).length > MOVED_SHARE * removed.length;
  return new Set(files.filter(hasMoved).map(({ path }) => path));
}
