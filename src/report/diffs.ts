// Reads the patches that the report's page shows, without secrets.
import type { FilePatch } from "../adapters/git/changes.ts";
import type { Change } from "../core/change.ts";
import { toPrintable } from "../lib/text.ts";
import { cleanTexts } from "../views/inert.ts";
import { readDiffLines } from "../views/page/diff-lines.ts";
import type { FileDiff } from "../views/page/diffs.ts";
import { ignoreUnreadable, type OpenedRun } from "./report.ts";

/** Lines of one file that are kept. No page has room for more. */
const MOST_LINES = 6500;
/** So many characters are dropped from the end of a cut patch, as masking would not recognise half a secret there. */
const CUT_MARGIN = 4000;

export interface Reads {
  reads: number;
  bytes: number;
}

function hasNewLineEndings(patch: string): boolean {
  const lines = readDiffLines(patch);
  const removed = new Set(lines.flatMap(({ kind, text }) => (kind === "del" ? text : [])));
  const withOtherEnding = (text: string): string => (text.endsWith("\r") ? text.slice(0, -1) : `${text}\r`);
  return lines.some(({ kind, text }) => kind === "ins" && removed.has(withOtherEnding(text)));
}

/** What has changed that cannot be seen in the lines. */
function listUnseen(patch: string): string[] {
  const plain = patch.replace(/\r(?=\n|$)/g, "");
  return [
    /\nBinary files /.test(patch) && "binary",
    plain !== patch && hasNewLineEndings(patch) && "line endings changed",
    toPrintable(plain) !== plain && "has control characters, which are not shown",
  ].flatMap((note) => note || []);
}

function readFile(change: Change, patch: FilePatch | undefined, { mask }: OpenedRun): FileDiff {
  const named = cleanTexts(change, mask);
  if (!patch) return { change: named, lines: undefined, isCut: false, notes: [] };
  const kept = patch.text.split("\n", MOST_LINES).join("\n");
  const isCut = patch.isCut || kept.length < patch.text.length;
  // A carriage return inside a line would pass for the start of another.
  const text = mask(toPrintable(kept.replaceAll("\r", "")));
  const lines = readDiffLines(isCut ? text.slice(0, -CUT_MARGIN) : text);
  return { change: named, lines: isCut && lines.length === 0 ? undefined : lines, isCut, notes: listUnseen(kept) };
}

/** Undefined if nothing changed, or the snapshots cannot be read. */
export async function readFileDiffs(
  reading: OpenedRun,
  from: string,
  to: string,
  reads: Reads,
): Promise<FileDiff[] | undefined> {
  const { workspace } = reading;
  const changes = await workspace?.changesWithRenames(from, to).catch(ignoreUnreadable);
  if (!changes?.length) return undefined;
  const patches = await workspace?.readPatches({ from, to, changes, ...reads }).catch(ignoreUnreadable);
  return changes.map((change, index) => readFile(change, patches?.[index], reading));
}
