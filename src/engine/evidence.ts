// Chooses what the reviewer is shown of a change that may be far larger than a prompt.
import { hasGeneratedMark, hasGeneratedName, isBulkData } from "../core/review/generated.ts";
import { divideBudget, interleaveFolders } from "../core/review/shares.ts";
import { takeHead } from "../lib/text.ts";
import type { ShownChange, ShownFile } from "../prompts/reviewer.ts";
import type { ActionContext } from "./context.ts";
import { isCut } from "./masking.ts";
import type { Change } from "./workspace.ts";

/** Each file that is diffed by itself costs a process. The others are only named. */
const DIFFED = { source: 80, generated: 20, atOnce: 4 };
/** Characters of diff: for generated files together, and at most for one file that cannot be shown whole. */
const ROOM = { leastForGenerated: 4000, mostForGenerated: 16_000, hugeSource: 20_000, generated: 8000, bulkData: 3000 };
const LONGEST_LINE = { source: 2000, generated: 300 };
/** Less than this shows little more than the file's name. */
const LEAST_PART = 400;
const BINARY = /^Binary files .* differ$/m;

interface Comparison extends Pick<ActionContext, "workspace" | "mask"> {
  from: string;
  to: string;
  /** New path to old path. */
  renames: ReadonlyMap<string, string>;
}

interface Piece {
  file: ShownFile;
  diff: string;
}

const listBothPaths = ({ path, from }: ShownFile): string[] => (from ? [from, path] : [path]);
const sumLengths = (pieces: readonly Piece[]): number => pieces.reduce((sum, { diff }) => sum + diff.length, 0);

/** A line in .gitattributes, or one NUL in a comment, makes git take source for binary. */
async function readMaskedText(
  { workspace, mask, to }: Comparison,
  { path, status }: Change,
): Promise<string | undefined> {
  const content = status === "deleted" ? undefined : await workspace.read(to, path);
  const odd = content?.slice(0, 8000).match(/[^\P{Cc}\s]|\ufffd/gu)?.length ?? 0;
  if (!content || odd > Math.max(2, Math.min(content.length, 8000) / 100)) return undefined;
  return `Git takes it for binary. All its text:\n${mask(content.trimEnd()).replace(/\0/g, "␀").replace(/^/gm, "+")}`;
}

async function makePiece(comparison: Comparison, file: ShownFile, budget: number): Promise<Piece> {
  const found = await comparison.workspace.diff(comparison.from, comparison.to, budget, listBothPaths(file));
  const text = BINARY.test(found) ? await readMaskedText(comparison, file) : undefined;
  const whole = text ? found.replace(BINARY, () => text) : found;
  const huge = isCut(whole, budget);
  const generated = file.generated || hasGeneratedMark(whole);
  const longest = generated ? LONGEST_LINE.generated : LONGEST_LINE.source;
  const shorten = (line: string): string =>
    line.length > longest
      ? `${takeHead(line, longest)} [${line.length - longest} more characters are not shown]`
      : line;
  const diff = whole.length <= ROOM.bulkData ? whole : whole.split("\n").map(shorten).join("\n");
  const size = { characters: huge ? budget : whole.length, atLeast: huge };
  return { file: { ...file, generated, size, shown: huge || diff !== whole ? "part" : "whole" }, diff };
}

async function makePieces(comparison: Comparison, files: readonly ShownFile[], budget: number): Promise<Piece[]> {
  const pieces: Piece[] = [];
  for (let at = 0; at < files.length; at += DIFFED.atOnce) {
    const batch = files.slice(at, at + DIFFED.atOnce);
    pieces.push(...(await Promise.all(batch.map((file) => makePiece(comparison, file, budget)))));
  }
  return pieces;
}

function measureWant({ file, diff }: Piece): number {
  if (isBulkData(file.path) && (file.size?.characters ?? 0) > ROOM.bulkData) return 0;
  if (file.generated) return Math.min(diff.length, ROOM.generated);
  return file.size?.atLeast ? Math.min(diff.length, ROOM.hugeSource) : diff.length;
}

function fit(pieces: readonly Piece[], budget: number): Piece[] {
  const wishes = pieces.map((piece) => ({ path: piece.file.path, wants: measureWant(piece) }));
  const room = new Map(divideBudget(wishes, budget));
  return pieces.map(({ file, diff }): Piece => {
    const share = room.get(file.path) ?? 0;
    if (share >= diff.length && !file.size?.atLeast) return { file, diff };
    if (share < LEAST_PART) return { file: { ...file, shown: "none" }, diff: "" };
    return {
      file: { ...file, shown: "part" },
      diff: `${takeHead(diff, share)}\n[the rest of this file's diff is not shown]`,
    };
  });
}

/** The one diff of all the files, if it can be shown as it is. That is the usual case, and takes one process. */
async function tryWholeDiff(
  comparison: Comparison,
  files: readonly ShownFile[],
  budget: number,
): Promise<string | undefined> {
  const diff = await comparison.workspace.diff(comparison.from, comparison.to, budget, files.flatMap(listBothPaths));
  return isCut(diff, budget) || BINARY.test(diff) ? undefined : diff;
}

/** Source comes first. What looks generated gets the room that is left, and always a little. */
export async function showChange(
  comparison: Comparison,
  changes: readonly Change[],
  budget: number,
): Promise<ShownChange> {
  const files = changes.map(
    (change): ShownFile => ({
      ...change,
      from: comparison.renames.get(change.path),
      generated: hasGeneratedName(change.path),
      shown: "none",
    }),
  );
  const source = files.filter((file) => !file.generated);
  const generated = files.filter((file) => file.generated);
  const whole = await tryWholeDiff(comparison, source, budget);
  const sourceInTurns = interleaveFolders(source);
  // Code comes before data, as code under a generated name may be hand-written.
  const generatedInTurns = interleaveFolders(generated).sort(
    (a, b) => Number(isBulkData(a.path)) - Number(isBulkData(b.path)),
  );
  const diffed = [
    ...(whole === undefined ? sourceInTurns.slice(0, DIFFED.source) : []),
    ...generatedInTurns.slice(0, DIFFED.generated),
  ];
  const pieces = await makePieces(comparison, diffed, budget);

  const sourcePieces = pieces.filter(({ file }) => !file.generated);
  const generatedPieces = pieces.filter(({ file }) => file.generated);
  const first = fit(sourcePieces, budget);
  const left = budget - (whole?.length ?? 0) - sumLengths(first);
  const room = Math.min(Math.max(left, ROOM.leastForGenerated), ROOM.mostForGenerated);
  const fitted = [...first, ...fit(generatedPieces, room)];
  const outcomes = new Map(fitted.map(({ file }) => [file.path, file]));
  const findOutcome = (file: ShownFile): ShownFile =>
    whole !== undefined && !file.generated ? { ...file, shown: "whole" } : (outcomes.get(file.path) ?? file);
  return {
    files: [...sourceInTurns, ...generatedInTurns].map(findOutcome),
    diff: [whole, ...fitted.map(({ diff }) => diff)].filter(Boolean).join("\n"),
  };
}
