// What became of the rows that a table no longer has as they were.
import { pairUp } from "../bag.ts";
import type { Unit } from "../trees/outline.ts";
import type { Row } from "../trees/tables.ts";
import { isName, makeSkeleton } from "../trees/tokens.ts";
import type { KeptUnit } from "./comparison.ts";
import { type Gains, listBareLiterals, listConstants, measureShare } from "./gains.ts";

/** Pairs of rows are compared one by one only in an edit of up to this many. */
const MOST_COMPARED = 200;

export function findRowChanges(
  { lostRows, gainedRows }: KeptUnit,
  gains: Gains,
): { gone: Row[]; edited: [Row, Row][] } {
  const { lost, gained } = pairUp(lostRows, gainedRows, [({ tokens }) => makeSkeleton(tokens)]);
  const free = new Map(gained.slice(0, MOST_COMPARED).map((row) => [row, new Set(listConstants(row.tokens))]));
  const findClosest = (row: Row): { now: Row; share: number } | undefined => {
    const cells = listConstants(row.tokens);
    const options = Array.from(free, ([now, held]) => ({ now, share: measureShare(cells, held) }));
    return options.sort((a, b) => b.share - a.share)[0];
  };
  const isOtherUnit = (unit: Unit): boolean => unit.declaration !== gained[0]?.owner;
  const hasMoved = ({ tokens }: Row): boolean => {
    const values = listBareLiterals(tokens);
    const names = values.length > 0 ? [] : tokens.filter(isName);
    return gains.findHolder(values, names, isOtherUnit) !== undefined;
  };

  const gone: Row[] = [];
  const edited: [Row, Row][] = [];
  for (const [index, row] of lost.entries()) {
    const closest = index < MOST_COMPARED ? findClosest(row) : undefined;
    const isWhole = closest?.share === 1;
    if (!isWhole && hasMoved(row)) continue;
    if (!closest) {
      gone.push(row);
      continue;
    }
    free.delete(closest.now);
    if (!isWhole) edited.push([row, closest.now]);
  }
  return { gone, edited };
}
