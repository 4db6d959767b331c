// Text as a terminal lays it out, where a CJK character or an emoji takes two columns and an accent none.
import { stringWidth } from "./string-width.cjs";

/** ASCII, and the two marks that our own lines hold. */
const NARROW = /^[ -~·…]*$/;

export const measureWidth = (text: string): number => (NARROW.test(text) ? text.length : stringWidth(text));

/** At most so many columns from the start, cut between whole characters, with "…" if anything was cut. */
export function fitToColumns(text: string, columns: number): string {
  if (measureWidth(text) <= columns) return text;
  let kept = "";
  let room = columns - 1;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    room -= measureWidth(segment);
    if (room < 0) break;
    kept += segment;
  }
  return `${kept}…`;
}
