import type { Entry } from "../document.ts";
import type { Line } from "./lines.ts";

/** A story of a checklist, with the lines it was read from. */
export interface Item extends Entry {
  line: Line;
  /** The indentation and the bullet. */
  lead: string;
  /** What stands between the brackets. */
  mark: string;
  titleStart: number;
  descriptionLines: Line[];
  criteriaLines: Line[];
}
