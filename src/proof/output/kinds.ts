// Sums up a long list of problems: their count, and a sample of each kind.

import { groupBy } from "../../lib/collections.ts";
import { pluralize } from "../../lib/text.ts";
import type { Diagnostic } from "./diagnostics.ts";

const DETAIL_LINES = 6;
/** The room that is kept for the line that counts the kinds which did not fit. */
const LAST_LINE = 80;

interface Shown {
  alike: Diagnostic[];
  lines: string[];
}

const isWarning = ({ headline }: Diagnostic): boolean => /: (?:warning|info)\b/i.test(headline);

/** Errors come first, so that warnings cannot crowd them out. */
function sortIntoKinds(diagnostics: readonly Diagnostic[]): Diagnostic[][] {
  const sorted = diagnostics.toSorted((a, b) => Number(isWarning(a)) - Number(isWarning(b)));
  return [...groupBy(sorted, ({ kind }) => kind).values()];
}

/**
 * The room goes to one line for each kind, then to the details of those, and then to further problems of each kind in
 * turn. `isComplete` is false if part of the output was never read.
 */
export function sampleKinds(diagnostics: readonly Diagnostic[], budget: number, isComplete: boolean): string {
  const kinds = sortIntoKinds(diagnostics);
  const files = new Set(diagnostics.map(({ file }) => file));
  const count = `${isComplete ? "" : "over "}${diagnostics.length} problems`;
  const title = `[A sample of ${count}, of ${pluralize(kinds.length, "kind")}, in ${pluralize(files.size, "file")}. "3×" counts a kind.]`;
  let room = budget - title.length - LAST_LINE;
  function add({ lines }: Shown, more: readonly string[]): void {
    const size = more.reduce((sum, line) => sum + line.length + 1, 0);
    if (size > room) return;
    room -= size;
    lines.push(...more);
  }

  const all: Shown[] = kinds.map((alike) => ({ alike, lines: [] }));
  for (const kind of all) add(kind, [`${kind.alike.length}× ${kind.alike[0]?.headline}`]);
  const shown = all.filter(({ lines }) => lines.length > 0);
  for (const kind of shown)
    add(kind, kind.alike[0]?.details.slice(0, DETAIL_LINES).map((line) => `     ${line}`) ?? []);
  const further = shown
    .flatMap((kind) => kind.alike.slice(1).map(({ headline }, place) => ({ kind, headline, place })))
    .sort((a, b) => a.place - b.place);
  for (const { kind, headline } of further) add(kind, [`   ${headline}`]);

  const unshown = all.length - shown.length;
  const last = unshown > 0 ? [`[and ${pluralize(unshown, "more kind")}]`] : [];
  return [title, ...shown.flatMap(({ lines }) => lines), ...last].join("\n");
}
