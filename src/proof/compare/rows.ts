// What became of the rows that a table no longer has as they were.
import { pairUp } from "../bag.ts";
import type { Unit } from "../trees/outline.ts";
import type { Row } from "../trees/tables.ts";
import { isName, makeSkeleton } from "../trees/tokens.ts";
import type { KeptUnit } from "./comparison.ts";
import { type Gains, listConstants, listValues, measureShare } from "./gains.ts";

/** Pairs of rows are compared one by one only in an edit of up to this many. */
const MOST_COMPARED = 200;

export function findRowChanges(
  { lostRows, gainedRows }: KeptUnit,
  gains: Gains,
): { gone: Row[]; edited: [Row, Row][] } {
  const { lost, gained } = pairUp(lostRows, gainedRows, [({ tokens }) => makeSkeleton(tokens)]);
  const free = new Map(gained.slice(0, MOST_COMPARED).map((row) => [row, new Set(listConstants(row.tokens))]));
  const changes = { gone: [] as Row[], edited: [] as [Row, Row][] };
  lost.forEach((row, index) => {
    const cells = listConstants(row.tokens);
    const options =
      index < MOST_COMPARED ? [...free].map(([now, held]) => ({ now, share: measureShare(cells, held) })) : [];
    const [best] = options.sort((a, b) => b.share - a.share);
    const values = listValues(row.tokens);
    const isElsewhere = (unit: Unit): boolean => unit.declaration !== gained[0]?.owner;
    if (best?.share === 1) free.delete(best.now);
    else if (gains.holding(values, values.length > 0 ? [] : row.tokens.filter(isName), isElsewhere)) return;
    else if (!best) changes.gone.push(row);
    else {
      free.delete(best.now);
      changes.edited.push([row, best.now]);
    }
  });
  return changes;
}
