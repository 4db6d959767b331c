import { groupBy } from "../lib/collections.ts";

/** Items by key, each of which can be taken once. */
class Bag<T> {
  /** Each list is in reverse, so that its first item can be popped. */
  readonly #items: Map<string, T[]>;
  readonly #key: (item: T) => string;

  constructor(items: readonly T[], key: (item: T) => string) {
    this.#key = key;
    this.#items = groupBy(items.toReversed(), key);
  }

  /** Removes and returns the first item that has the key of `like`. */
  take(like: T): T | undefined {
    return this.#items.get(this.#key(like))?.pop();
  }

  get rest(): T[] {
    return [...this.#items.values()].flatMap((same) => same.toReversed());
  }
}

export interface Pairing<T> {
  pairs: [before: T, after: T][];
  lost: T[];
  gained: T[];
}

/** Pairs old items with new ones by each key in turn, so the strictest key comes first. */
export function pairUp<T>(
  before: readonly T[],
  after: readonly T[],
  keys: readonly ((item: T) => string)[],
): Pairing<T> {
  const pairing: Pairing<T> = { pairs: [], lost: [...before], gained: [...after] };
  for (const key of keys) {
    const bag = new Bag(pairing.gained, key);
    pairing.lost = pairing.lost.filter((item) => {
      const partner = bag.take(item);
      if (partner !== undefined) pairing.pairs.push([item, partner]);
      return partner === undefined;
    });
    pairing.gained = bag.rest;
  }
  return pairing;
}
