/** Groups items by a key, in their order. */
export function groupBy<T, K>(items: Iterable<T>, findKey: (item: T) => K): Map<K, T[]> {
  return groupByEach(items, (item) => [findKey(item)]);
}

/** Like `groupBy`, for items that have several keys. An item is in the group of each. */
export function groupByEach<T, K>(items: Iterable<T>, listKeys: (item: T) => Iterable<K>): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    for (const key of listKeys(item)) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

/** Keeps one item for each key. The last item with a key takes the place of the first. */
export function dropDuplicates<T>(items: readonly T[], findKey: (item: T) => unknown): T[] {
  const byKey = new Map(items.map((item) => [findKey(item), item]));
  return [...byKey.values()];
}

/** Counts the items at the start of a sorted list that pass the test, by a binary search. */
export function countBefore<T>(items: readonly T[], isBefore: (item: T) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}
