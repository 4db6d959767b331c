// The files that differ between two trees, with their line counts and their patches.
import type { Change } from "../../core/change.ts";
import { fitsCommandLine } from "./names.ts";
import type { Shadow } from "./shadow.ts";

export const COMPARE = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv"];
const STATUSES: Record<string, Change["status"]> = { A: "added", D: "deleted" };
const HEADER = "diff --git ";

/** Only with the flag `-M` is a moved file one change, and not a deletion and an addition. */
export async function listChanges(shadow: Shadow, from: string, to: string, flags: string[] = []): Promise<Change[]> {
  const fields = await shadow.git("no-index").list([...COMPARE, ...flags, "-z", "--raw", "--numstat", from, to]);
  let at = 0;
  const takeField = (): string => fields[at++] ?? "";
  const changes: Change[] = [];
  // The raw records of all files come first, and then their line counts.
  while (fields[at]?.startsWith(":")) {
    const [before = "", after = "", , , letters = ""] = takeField().slice(1).split(" ");
    const status = STATUSES[letters.charAt(0)] ?? "modified";
    const moved = letters.startsWith("R") ? { from: shadow.fromTop(takeField()) } : {};
    const hasNewMode = before !== after && status === "modified";
    const mode = hasNewMode ? { mode: { before, after } } : {};
    changes.push({ path: shadow.fromTop(takeField()), status, added: 0, removed: 0, ...moved, ...mode });
  }
  for (const change of changes) {
    const [added, removed] = takeField().split("\t");
    change.added = Number(added) || 0;
    change.removed = Number(removed) || 0;
    // Both names of a moved file follow its counts.
    if (change.from !== undefined) at += 2;
  }
  return changes;
}

/** One patch a file. Git gives two, under one header, for a file that has become a link. */
function splitPatches(diff: string): string[] {
  const patches: string[] = [];
  let lastHeader = "";
  for (const patch of diff.split(new RegExp(`\n(?=${HEADER})`))) {
    const header = patch.slice(0, patch.indexOf("\n"));
    patches.push(header && header === lastHeader ? `${patches.pop()}\n${patch}` : patch);
    lastHeader = header;
  }
  return patches;
}

export interface FilePatch {
  text: string;
  /** It was not read to its end. */
  isCut: boolean;
}

export interface PatchRequest {
  from: string;
  to: string;
  /** All the changes between those, with renames. */
  changes: readonly Change[];
  /** Git is asked at most `reads` times, for so many `bytes`. */
  reads: number;
  bytes: number;
}

/**
 * In the order of the changes. Each read begins after the file at which the last one was cut, so a huge file hides no
 * other.
 */
export async function readPatches(
  shadow: Shadow,
  { from, to, changes, reads, bytes }: PatchRequest,
): Promise<FilePatch[]> {
  const patches: FilePatch[] = [];
  for (let read = 0; read < reads; read++) {
    const next = changes[patches.length];
    if (!next || (read > 0 && !fitsCommandLine(next.path))) break;
    const skip = read > 0 ? [`--skip-to=${shadow.toTop(next.path)}`] : [];
    const diff = await shadow.git("no-index").bytes([...COMPARE, "-p", "-M", ...skip, from, to], { limit: bytes });
    const texts = splitPatches(diff.toString("utf8").replace(/\n$/, ""));
    for (const [index, text] of texts.entries())
      patches.push({ text, isCut: diff.length >= bytes && index === texts.length - 1 });
  }
  return patches;
}
