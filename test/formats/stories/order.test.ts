import fc from "fast-check";
import { expect, test } from "vitest";
import { orderForRun } from "../../../src/formats/stories/order.ts";
import { parseBacklog } from "../../../src/formats/stories/parse.ts";
import type { Story } from "../../../src/formats/stories/story.ts";

function pickOneByOne(stories: Story[]): Story[] {
  const done = new Set(stories.filter((story) => story.done).map((story) => story.id));
  const order: Story[] = [];
  while (done.size < stories.length) {
    const ready = stories.filter((story) => !done.has(story.id) && story.dependsOn.every((id) => done.has(id)));
    const next = ready.reduce((best, story) => (story.priority < best.priority ? story : best));
    done.add(next.id);
    order.push(next);
  }
  return order;
}

test("the order is that of picking the best ready story again and again", () => {
  const story = fc.record({
    priority: fc.option(fc.nat(4)),
    passes: fc.boolean(),
    needs: fc.array(fc.nat(), { maxLength: 2 }),
    place: fc.nat(),
  });
  fc.assert(
    fc.property(fc.array(story, { minLength: 1, maxLength: 60, size: "max" }), (list) => {
      const file = list
        .map((fields, id) => ({ ...fields, id, title: "A", dependsOn: id ? fields.needs.map((n) => n % id) : [] }))
        .sort((a, b) => a.place - b.place);
      const { stories } = parseBacklog(JSON.stringify(file), "prd.json");
      expect(orderForRun(stories)).toEqual(pickOneByOne(stories));
    }),
    { seed: 5, numRuns: 200 },
  );
});
