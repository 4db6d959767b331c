import { REPLY_LIMIT } from "../lib/tool.ts";

/** A line longer than this is cut, and ends in "…". */
export const LINE_CHARACTERS = 300;

/** The list in a reply. It takes items until it has enough of them or enough text, and then reports the cut. */
export class Page<Item> {
  readonly items: Item[] = [];
  /** An item did not fit. */
  cut = false;
  #room = REPLY_LIMIT;
  readonly #limit: number;

  constructor(limit: number, items: Iterable<Item> = []) {
    this.#limit = limit;
    for (const item of items) if (!this.add(item)) break;
  }

  /** False if the item did not fit. No later one is taken then. */
  add(item: Item): boolean {
    this.#room -= JSON.stringify(item).length + 1;
    this.cut ||= this.#room < 0 || this.items.length >= this.#limit;
    if (!this.cut) this.items.push(item);
    return !this.cut;
  }

  /** To spread into the reply. `remedy` tells how to see the rest. */
  note(remedy: string): { truncated?: string } {
    return this.cut ? { truncated: `Cut after ${this.items.length}. ${remedy}` } : {};
  }
}
