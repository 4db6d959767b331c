import fc from "fast-check";
import { expect, test } from "vitest";
import { withEdit, withStory } from "../../../src/formats/stories/edit.ts";
import { parseBacklog } from "../../../src/formats/stories/parse.ts";
import { InputError } from "../../../src/lib/errors.ts";
import { scaleRuns } from "../../support/wide.ts";
import { fixture, fixtureNames } from "./fixtures.ts";

const options = { seed: 5, numRuns: scaleRuns(1000) };

function orRefusal<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expect(error.message).toMatch(/^[^\r\n]{1,700}$/);
    return undefined;
  }
}

/** The boxes in a story's text, and the word that set it aside, go with its mark. */
const gist = ({ body, setAside, ...story }) => story;

/** A file is refused, or else it is read and each edit to it does just what was asked. Says whether it was read. */
function check({ text, name }: { text: string; name: string }): boolean {
  const stories = orRefusal(() => parseBacklog(text, name))?.stories;
  if (!stories) return false;
  for (const target of stories) {
    const edit = () => withEdit({ text, name }, target.id, { passes: !target.done });
    // A finished story may depend on one that is no longer listed.
    const edited = target.done && target.dependsOn.length > 0 ? orRefusal(edit) : edit();
    if (!edited) continue;
    const expected = stories.map((story) => (story === target ? { ...story, done: !story.done } : story));
    expect(parseBacklog(edited, name).stories.map(gist)).toEqual(expected.map(gist));
  }
  const added = orRefusal(() => withStory({ text, name }, { title: "One more" }));
  if (!added) return true;
  const now = parseBacklog(added.text, name).stories.map(({ id, title, done }) => ({ id, title, done }));
  expect(now.filter(({ id }) => id !== added.id)).toEqual(stories.map(({ id, title, done }) => ({ id, title, done })));
  expect(now).toContainEqual({ id: added.id, title: "One more", done: false });
  return true;
}

/** A parser that refused everything would pass `check`, so a share of the files must be read. */
function checkAll(files: fc.Arbitrary<{ text: string; name: string }>, leastShare: number) {
  let read = 0;
  fc.assert(
    fc.property(files, (file) => {
      if (check(file)) read++;
    }),
    options,
  );
  expect(read / options.numRuns).toBeGreaterThan(leastShare);
}

test.each(fixtureNames)("%s is read while it is whole", (name) => {
  expect(check({ name, text: fixture(name) })).toBe(true);
});

test("damaged copies of the fixtures", () => {
  const scraps = [...'",:[]{}\n\r\t\\ -x1', "//", "/* , */", "// ,\n", "```", "<!--", "null", "- [ ] ", "\ud800"];
  const damage = fc.record({ at: fc.nat(1000), cut: fc.nat(6), put: fc.constantFrom("", ...scraps) });
  const file = fc.tuple(fc.constantFrom(...fixtureNames), fc.array(damage, { maxLength: 3 })).map(([name, damages]) => {
    let text = fixture(name);
    for (const { at, cut, put } of damages) {
      text = text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut);
    }
    return { name, text };
  });
  checkAll(file, 0.5);
});

test("any value under the keys that are read", () => {
  const keys = "id name description priority passes status completed steps dependsOn noTestWrites __proto__".split(" ");
  const words = fc.constantFrom("done", "no", "", "high", "1", "constructor", 0, true, null);
  const value = fc.oneof({ arbitrary: words, weight: 3 }, fc.jsonValue({ maxDepth: 2 }));
  const story = fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 3 });
  const list = fc.array(story, { maxLength: 3 }).map((all) => all.map((fields, n) => ({ title: `T${n}`, ...fields })));
  const root = fc.oneof(
    list,
    fc.dictionary(fc.constantFrom("stories", "tasks", "phases", "prd", "verificationCommands"), fc.oneof(list, value)),
  );
  const files = fc
    .tuple(root, fc.nat(2))
    .map(([content, indent]) => ({ name: "prd.json", text: JSON.stringify(content, null, indent) }));
  checkAll(files, 0.15);
});

test("any text given to a JSON story comes back as it was", () => {
  const text = fc.string({ unit: "binary" }).map((inner) => `a${inner}z`);
  const names = fc.constantFrom(...fixtureNames.filter((name) => !name.endsWith(".md")));
  fc.assert(
    fc.property(names, text, text, (name, title, criterion) => {
      const added = withStory({ name, text: fixture(name) }, { title, acceptanceCriteria: [criterion] });
      expect(parseBacklog(added.text, name).stories.find(({ id }) => id === added.id)).toMatchObject({
        title,
        criteria: [criterion],
      });
    }),
    { ...options, numRuns: scaleRuns(300) },
  );
});
