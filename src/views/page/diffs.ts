// A change file by file, within the room that the page has for it. A file whose lines do not fit is still named.
import type { Change } from "../../core/change.ts";
import { groupBy } from "../../lib/collections.ts";
import { shareFairly } from "../../lib/fair-shares.ts";
import { listSome, pluralize } from "../../lib/text.ts";
import { describeMode, namePaths, nameStatus } from "../units.ts";
import { type DiffLine, drawLines, sumRows } from "./diff-lines.ts";
import { type Content, drawCutNote, fold, type Html, html } from "./html.ts";

/** A file whose lines are shown gets at least so many rows. If the room is short, fewer files are shown. */
const FEWEST_ROWS = 16;
/** More files than this are grouped by what became of them. */
const LISTED_FILES = 30;
const NAMED_FOLDERS = 20;
const STATUS_ORDER = ["deleted", "modified", "renamed", "added"];

export interface FileDiff {
  change: Change;
  /** Absent if the patch was not read. */
  lines: DiffLine[] | undefined;
  /** The patch goes on beyond `lines`. */
  isCut: boolean;
  /** What the lines do not show, such as that their endings changed. */
  notes: string[];
}

export interface Diff {
  files: FileDiff[];
  /** The command that prints the whole diff. */
  command: string;
}

/** How many files may be named, and how many rows their lines may take. */
export interface Room {
  files: number;
  rows: number;
}

const countRows = ({ lines = [] }: FileDiff): number => sumRows(lines);

/** Divides the room among diffs. The small get all that they need. */
export function shareRoom(diffs: readonly (Diff | undefined)[], room: Room): Room[] {
  const lists = diffs.map((diff) => diff?.files ?? []);
  const files = shareFairly(
    lists.map((list) => list.length),
    room.files,
  );
  const rows = shareFairly(
    lists.map((list) => list.reduce((sum, file) => sum + countRows(file), 0)),
    room.rows,
  );
  return lists.map((_, index) => ({ files: files[index] ?? 0, rows: rows[index] ?? 0 }));
}

/** What became of the file, and the first two folders of its path. */
function nameGroup({ change }: FileDiff): string {
  const folders = change.path.split("/").slice(0, -1).slice(0, 2);
  return `${nameStatus(change)} in ${folders.join("/") || "."}/`;
}

/** The groups take turns, so that thousands of like files in one folder push out no other. */
function rankFiles(files: readonly FileDiff[]): FileDiff[] {
  const placed = [...groupBy(files, nameGroup).values()].flatMap((group) =>
    group.map((file, turn) => ({ file, turn })),
  );
  const order = (file: FileDiff): number => STATUS_ORDER.indexOf(nameStatus(file.change));
  return placed.sort((a, b) => a.turn - b.turn || order(a.file) - order(b.file)).map(({ file }) => file);
}

function shareRows(ranked: readonly FileDiff[], rows: number): Map<FileDiff, number> {
  let left = rows;
  const chosen = ranked.filter((file, index) => {
    left -= Math.min(FEWEST_ROWS, countRows(file));
    return left >= 0 || index === 0;
  });
  const shares = shareFairly(chosen.map(countRows), rows);
  return new Map(chosen.map((file, index) => [file, shares[index] ?? 0]));
}

function nameFile({ change, notes }: FileDiff): Html {
  const { added, removed } = change;
  const status = nameStatus(change);
  const facts = [status !== "modified" && status, describeMode(change), ...notes].filter(Boolean);
  return html`<span><code>${namePaths(change)}</code> <small>${facts.join(", ")}</small></span>
<span class="counts"><span class="plus">+${added}</span> <span class="minus">−${removed}</span></span>`;
}

function drawFile(file: FileDiff, rows: number, command: string, isOpen: boolean): Html {
  const { lines = [], isCut } = file;
  if (rows === 0) return html`<div class="file bare">${nameFile(file)}</div>\n`;
  const { drawn, count } = drawLines(lines, rows);
  const rest = isCut
    ? "The rest is"
    : count < lines.length && pluralize(lines.length - count, "more line is", "more lines are");
  return html`<details class="file"${isOpen && html` open`}><summary>${nameFile(file)}</summary>
${drawn}${rest && drawCutNote(`${rest} not shown`, command)}</details>\n`;
}

function groupByStatus(files: readonly FileDiff[], draw: (file: FileDiff) => Content): Content {
  return STATUS_ORDER.map((status) => {
    const group = files.filter(({ change }) => nameStatus(change) === status);
    const isOpen = group.length <= LISTED_FILES;
    return group.length > 0 && fold(pluralize(group.length, `${status} file`), group.map(draw), isOpen);
  });
}

export function drawDiff({ files, command }: Diff, room: Room, isOpen: boolean): Content {
  const ranked = rankFiles(files);
  const named = new Set(ranked.slice(0, room.files));
  const rows = shareRows([...named], room.rows);
  const listed = files.filter((file) => named.has(file));
  const draw = (file: FileDiff): Content => drawFile(file, rows.get(file) ?? 0, command, isOpen);
  const bare = listed.filter((file) => !file.lines || (file.lines.length > 0 && !rows.get(file))).length;
  const unnamed = [...groupBy(ranked.slice(room.files), nameGroup)].map(([name, group]) => `${group.length} ${name}`);
  return [
    listed.length > LISTED_FILES ? groupByStatus(listed, draw) : listed.map(draw),
    bare > 0 && drawCutNote(`The lines of ${pluralize(bare, "file")} are not shown`, command),
    unnamed.length > 0 &&
      drawCutNote(`More files are not listed (${listSome(unnamed, NAMED_FOLDERS)})`, `${command} --stat`),
  ];
}
