import TinyQueue from "tinyqueue";
import type { Story } from "./story.ts";

/**
 * The pending stories as a serial run takes them: each time the ready one with the lowest priority, ties in file
 * order. A story waits only for stories of the list that are not done. One that is set aside never becomes ready, so
 * it is left out with all that depend on it.
 */
export function orderForRun(stories: readonly Story[]): Story[] {
  const ranked = stories
    .filter((story) => !story.done)
    .sort((a, b) => a.priority - b.priority)
    .map((story, rank) => ({ story, rank, waitsFor: story.setAside ? 1 : 0 }));
  const dependents = new Map<string, typeof ranked>(ranked.map(({ story }) => [story.id, []]));
  const ready = new TinyQueue<(typeof ranked)[number]>([], (a, b) => a.rank - b.rank);
  for (const item of ranked) {
    for (const id of item.story.dependsOn) {
      dependents.get(id)?.push(item);
      if (dependents.has(id)) item.waitsFor++;
    }
    if (item.waitsFor === 0) ready.push(item);
  }

  const order: Story[] = [];
  for (let item = ready.pop(); item; item = ready.pop()) {
    order.push(item.story);
    for (const dependent of dependents.get(item.story.id) ?? []) {
      if (--dependent.waitsFor === 0) ready.push(dependent);
    }
  }
  return order;
}

/** The stories that are not done and will not be built: those set aside, and those that are held up by one. */
export function listUnbuilt(stories: readonly Story[]): { aside: Story[]; held: Story[] } {
  const aside = stories.filter(({ done, setAside }) => !done && setAside);
  const built = new Set(aside.length > 0 ? orderForRun(stories) : stories);
  return { aside, held: stories.filter((story) => !story.done && !story.setAside && !built.has(story)) };
}
