// The lines of one file's patch. Of a long line, the parts that changed are shown, wherever in it they are.
import { diffWordsWithSpace } from "diff";
import { takeHead, takeTail } from "../../lib/text.ts";
import { type Content, type Html, html } from "./html.ts";

/** Characters. A line counts as one more row for each `row` of them. */
const LENGTHS = { row: 200, whole: 400, context: 80, changed: 10_000, compared: 200_000 };
/** Two lines that differ in more words than this are taken to differ from the first of them to the last. */
const MOST_EDITS = 100;
const KINDS: Record<string, DiffLine["kind"]> = { "+": "ins", "-": "del", " ": "same" };
const SIGNS = { ins: "+", del: "−", same: "", info: "" };

export interface DiffLine {
  kind: "ins" | "del" | "same" | "info";
  text: string;
  before?: number | undefined;
  after?: number | undefined;
  /** The line that this one replaces, or is replaced by. */
  other?: string | undefined;
}

interface Piece {
  text: string;
  isChanged: boolean;
}

/** Pairs each run of removed lines with the added ones that follow it, in their order. */
function pairLines(lines: readonly DiffLine[]): void {
  let removed: DiffLine[] = [];
  let paired = 0;
  for (const line of lines) {
    if (line.kind === "same" || line.text.startsWith("@@") || (line.kind === "del" && paired > 0)) {
      removed = [];
      paired = 0;
    }
    if (line.kind === "del") removed.push(line);
    const replaced = line.kind === "ins" && removed[paired++];
    if (!replaced) continue;
    replaced.other = line.text;
    line.other = replaced.text;
  }
}

/** The patch may be cut anywhere and have secrets masked, so its counts of lines are not relied on. */
export function readDiffLines(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let next: { before: number; after: number } | undefined;
  for (const row of patch.split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (hunk) next = { before: Number(hunk[1]), after: Number(hunk[2]) };
    else if (row.startsWith("diff --git ")) next = undefined;
    if (!next) continue;
    const kind = KINDS[row.charAt(0)];
    if (!kind) lines.push({ kind: "info", text: row });
    else {
      const before = kind === "ins" ? undefined : next.before++;
      const after = kind === "del" ? undefined : next.after++;
      lines.push({ kind, text: row.slice(1), before, after });
    }
  }
  pairLines(lines);
  return lines;
}

/** The room that a line takes at most. */
function countRows({ kind, text }: DiffLine): number {
  const shown = Math.min(text.length, kind === "ins" || kind === "del" ? LENGTHS.changed : LENGTHS.whole);
  return 1 + Math.floor(shown / LENGTHS.row);
}

export const sumRows = (lines: readonly DiffLine[]): number => lines.reduce((sum, line) => sum + countRows(line), 0);

/** For lines that are too long or too unlike to be compared word by word. */
function compareEnds(text: string, other: string): Piece[] {
  const shorter = Math.min(text.length, other.length);
  let start = 0;
  while (start < shorter && text[start] === other[start]) start++;
  let end = 0;
  while (start + end < shorter && text.at(-1 - end) === other.at(-1 - end)) end++;
  return [
    { text: text.slice(0, start), isChanged: false },
    { text: text.slice(start, text.length - end), isChanged: true },
    { text: text.slice(text.length - end), isChanged: false },
  ];
}

function compareWords(text: string, other: string): Piece[] {
  const isSmall = text.length + other.length <= LENGTHS.compared;
  const parts = isSmall ? diffWordsWithSpace(text, other, { maxEditLength: MOST_EDITS }) : undefined;
  if (!parts) return compareEnds(text, other);
  return parts.flatMap(({ value, added, removed }) => (added ? [] : { text: value, isChanged: removed }));
}

/** At most `limit` characters from the two ends, with a mark that counts the rest. */
function elide(text: string, limit: number, noun = "characters"): Content {
  if (text.length <= limit + LENGTHS.context) return text;
  // Both helpers add a mark of their own.
  const start = takeHead(text, Math.ceil(limit / 2)).slice(0, -1);
  const end = takeTail(text, Math.ceil(limit / 2)).slice(1);
  const count = text.length - start.length - end.length;
  return html`${start}<em>${count.toLocaleString("en")} ${noun}</em>${end}`;
}

/** `room` is in characters. */
function drawText({ kind, text, other }: DiffLine, room: number): Content {
  if (kind === "same" || kind === "info") return elide(text, LENGTHS.whole);
  const pieces = other === undefined ? [] : compareWords(text, other);
  const changed = pieces.filter(({ isChanged }) => isChanged);
  const changedLength = changed.reduce((sum, piece) => sum + piece.text.length, 0);
  // Marks on most of a line would only hide it.
  if (other === undefined || changedLength > 0.7 * text.length) return elide(text, room);
  const share = Math.max(LENGTHS.context, room / Math.max(1, changed.length));
  return pieces.map((piece) => {
    if (piece.isChanged) return piece.text && html`<mark>${elide(piece.text, share)}</mark>`;
    return text.length > LENGTHS.whole ? elide(piece.text, 2 * LENGTHS.context, "unchanged characters") : piece.text;
  });
}

/** The first lines, within so many rows, and how many those are. */
export function drawLines(lines: readonly DiffLine[], rows: number): { drawn: Html; count: number } {
  const drawn: Content[] = [];
  let left = rows;
  let highest = 0;
  for (const line of lines) {
    if (left <= 0) break;
    const { kind, before, after } = line;
    // One long line leaves room for the line that replaces it.
    const room = Math.min(LENGTHS.changed, Math.max(LENGTHS.whole, (left * LENGTHS.row) / 2));
    const gutter = kind !== "info" && html`<i>${before}</i><i>${after}</i><b>${SIGNS[kind]}</b>`;
    const text = html`<span>${drawText(line, room)}</span>`;
    drawn.push(html`<div class="${kind}">${gutter}${text}</div>`);
    left -= Math.min(countRows(line), Math.ceil(text.markup.length / LENGTHS.row));
    highest = Math.max(highest, before ?? 0, after ?? 0);
  }
  return { drawn: html`<div class="diff" style="--digits:${`${highest}`.length}">${drawn}</div>`, count: drawn.length };
}
