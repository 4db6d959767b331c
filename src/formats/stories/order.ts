import type { Story } from "./story.ts";

/** A binary heap, which keeps ordering at n log n however many stories are ready at once. */
class LowestFirst {
  private readonly items: number[] = [];

  add(value: number): void {
    let at = this.items.length;
    while (at > 0 && this.valueAt((at - 1) >> 1) > value) {
      this.items[at] = this.valueAt((at - 1) >> 1);
      at = (at - 1) >> 1;
    }
    this.items[at] = value;
  }

  take(): number | undefined {
    const lowest = this.items[0];
    const last = this.items.pop();
    if (last === undefined || this.items.length === 0) return lowest;
    let at = 0;
    for (let child = this.lowerChild(at); this.valueAt(child) < last; child = this.lowerChild(at)) {
      this.items[at] = this.valueAt(child);
      at = child;
    }
    this.items[at] = last;
    return lowest;
  }

  private valueAt(index: number): number {
    return this.items[index] ?? Number.POSITIVE_INFINITY;
  }

  private lowerChild(parent: number): number {
    const left = 2 * parent + 1;
    return this.valueAt(left + 1) < this.valueAt(left) ? left + 1 : left;
  }
}

/**
 * The pending stories as a serial run takes them: each time the ready one with the lowest priority, ties in file
 * order. A story waits only for pending stories that are in the list.
 */
export function runOrder(stories: readonly Story[]): Story[] {
  const ranked = stories
    .filter((story) => !story.done)
    .sort((a, b) => a.priority - b.priority)
    .map((story, rank) => ({ story, rank, waitsFor: 0 }));
  const dependents = new Map<string, typeof ranked>(ranked.map(({ story }) => [story.id, []]));
  const ready = new LowestFirst();
  for (const item of ranked) {
    for (const id of item.story.dependsOn) {
      dependents.get(id)?.push(item);
      if (dependents.has(id)) item.waitsFor++;
    }
    if (item.waitsFor === 0) ready.add(item.rank);
  }

  const order: Story[] = [];
  for (let item = ranked[ready.take() ?? -1]; item; item = ranked[ready.take() ?? -1]) {
    order.push(item.story);
    for (const dependent of dependents.get(item.story.id) ?? []) {
      if (--dependent.waitsFor === 0) ready.add(dependent.rank);
    }
  }
  return order;
}
