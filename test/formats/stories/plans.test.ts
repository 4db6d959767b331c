// Plans as people write them.
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readBacklogStatus, readPlan } from "../../../src/adapters/records/backlog.ts";
import { nameStory } from "../../../src/formats/builds.ts";
import { createMarker, withDone, withEdit, withStory } from "../../../src/formats/stories/edit.ts";
import { orderForRun } from "../../../src/formats/stories/order.ts";
import { parseBacklog } from "../../../src/formats/stories/parse.ts";
import { describeBacklog, describeStory } from "../../../src/prompts/story.ts";
import { scratch, writeFiles } from "../../support/files.ts";
import { fixture, fixtureNames } from "./fixtures.ts";

function saved(name: string, text = fixture(name)): string {
  const folder = scratch();
  writeFiles(folder, { [name]: text });
  return join(folder, name);
}
const marks = ({ stories }) =>
  stories.map(({ title, done, setAside }) => `${done ? "x" : setAside ? "-" : " "} ${title}`);
const warningsOf = (text: string, name = "plan.md") => parseBacklog(text, name).warnings.join("\n");

describe("each format", () => {
  test.each(fixtureNames)("%s names its stories alike once they are marked, and once another is added", (name) => {
    const source = { text: fixture(name), name };
    const nameAll = (text: string) => parseBacklog(text, name).stories.map((story) => nameStory(name, "", story));
    const pending = orderForRun(parseBacklog(source.text, name).stories).map(({ id }) => id);
    expect(nameAll(withDone(source, new Set(pending)))).toEqual(nameAll(source.text));
    // A task file of Backlog.md takes no second story.
    if (name === "backlog-task.md") return;
    expect(nameAll(withStory(source, { title: "One more" }).text)).toEqual(
      expect.arrayContaining(nameAll(source.text)),
    );
  });

  test.each([
    [
      "headings.md",
      ["x Draw the beds", "  Sow a crop", "  Warn of frost", "- Sell the surplus", "  Print the plan"],
      /set aside.*Task 4 \(deferred\)/,
    ],
    ["spec-kit.md", [/^x T001/, /^ {2}T002/, /^ {2}T003/, /^- T004/], /set aside.*T004 \(struck out\)/],
    [
      "kiro.md",
      ["x 1. Draw the beds", "  2. Sow a crop", "x 3. Warn of frost"],
      /a box under them is open: "3\. Warn of frost" \(line 12\)/,
    ],
    [
      "task-master.json",
      ["x Draw the beds", "  Sow a crop", "- Sync to a phone", "  Notify the phone"],
      /--tag: bees\.\n.*3 \(cancelled\)\.\n.*4 \(needs 3\)/,
    ],
    ["features.json", ["x Draw the beds", "  Sow a crop"], /^$/],
    ["beads.jsonl", ["  Warn of frost", "  Sow a crop", "x Draw the beds"], /^$/],
    ["tasks.yaml", ["x Draw the beds", "  Sow a crop", "  Warn of frost", "  Print the plan"], /^$/],
  ])("%s has its stories, and Sow a crop is next", (name, stories, warning) => {
    const plan = readPlan(saved(name));
    expect(marks(plan)).toEqual(stories.map((each) => (each instanceof RegExp ? expect.stringMatching(each) : each)));
    expect(orderForRun(plan.stories)[0].title).toContain("Sow a crop");
    expect(plan.warnings.join("\n")).toMatch(warning);
    expect(plan.warnings.length).toBe(name === "task-master.json" ? 3 : warning.test("") ? 0 : 1);
  });

  test.each([
    [
      "headings.md",
      ["Never change that file's format", "- Bees", "Any crop from", "- [x] Type check", "An example"],
      "Draw them",
    ],
    ["spec-kit.md", ["Read `spec.md`", "in centimetres", "It can start after"], "Frost"],
    ["kiro.md", ["- [x] 2.1 Pick a bed\n  - _Requirements: 2.1_\n- [ ] 2.2"], "1.1"],
    ["task-master.json", ["in millimetres", "The form", "Newest first"], "Long notes"],
    ["features.json", ["No new dependencies", "Dates are local", "src/sow.ts"], "tested"],
    ["beads.jsonl", ["One table", "All of it works offline"], "frost"],
    ["tasks.yaml", ["Keep it all in one file", "from the seed list", "# Not a comment", "Pick a bed"], "forecast"],
  ])("all that %s says of a story reaches the agent", (name, texts, other) => {
    const plan = readPlan(saved(name));
    const prompt = describeStory(orderForRun(plan.stories)[0]) + describeBacklog(plan, name);
    for (const text of texts) expect(prompt).toContain(text);
    expect(prompt).not.toContain(other);
  });

  test("dependencies are those that block", () => {
    const needs = (name: string, index: number) => readPlan(saved(name)).stories[index].dependsOn;
    expect({
      heading: needs("headings.md", 2),
      firstBead: needs("beads.jsonl", 0),
      secondBead: needs("beads.jsonl", 1),
    }).toEqual({
      heading: ["US-002"],
      firstBead: ["al-2"],
      secondBead: [],
    });
    expect(needs("spec-kit.md", 2)).toEqual(["T001", "T002"]);
  });

  test("Task Master's tag is the one given, else its current one", () => {
    const folder = scratch();
    writeFiles(folder, { "tasks/tasks.json": fixture("task-master.json") });
    const file = join(folder, "tasks/tasks.json");
    expect(readBacklogStatus(file)).toMatchObject({
      totalStories: 4,
      completed: 1,
      pending: 1,
      setAside: 2,
      ready: ["2"],
    });
    expect(readBacklogStatus(file, readPlan(file, "bees")).ready).toEqual(["bees/1"]);
    writeFiles(folder, { "state.json": '{"currentTag": "bees"}' });
    expect(readBacklogStatus(file).ready).toEqual(["bees/1"]);
    expect(() => readPlan(file, "wasps")).toThrow("Use one of: bees, master");
  });
});

describe("what could be read in two ways", () => {
  test("a field that may be the done field is a message", () => {
    const file = (key: string, ...values: unknown[]) =>
      JSON.stringify(values.map((value, id) => ({ id, title: "A", [key]: value })));
    expect(() => parseBacklog(file("shipped", false, true), "a.json")).toThrow(
      /"shipped" may mean that this story is done/,
    );
    expect(() => parseBacklog(file("completedAt", "2026-01-02"), "a.json")).toThrow(/"completedAt" may mean/);
    expect(warningsOf(file("green", false, true), "a.json")).toMatch(/"green" .* name it "passes"/);
  });

  test.each([
    ["a.yaml", "tasks:\n  - title: A\n   done: true", /line 3.*Correct the YAML/],
    ["a.yaml", "x: &x {done: true}\ntasks:\n  - <<: *x\n    title: A", /line 3.*merge key/],
    ["a.yaml", "tasks: &t\n  - title: A\n    more: *t", /line 3.*inside its own anchor/],
    ["a.jsonl", '{"title":"A"}\n{"title":}', /line 2, column 10/],
    ["a.jsonl", '{"title":"A"}\n<<<<<<< HEAD', /line 2.*merge conflict/],
  ])("%# in %s is refused", (name, text, message) => {
    expect(() => parseBacklog(text, name)).toThrow(message);
  });

  test("what is cut from a prompt is said to the agent and to the user, and a short rule survives", () => {
    const plan = parseBacklog(
      `# P\n## Design\n${"word ".repeat(9000)}\n## Rules\nUse tabs.\n## Work\n- [ ] A`,
      "plan.md",
    );
    expect(plan.context.length).toBeLessThan(12_200);
    expect(plan.context).toMatch(/…\n\n## Rules\nUse tabs\.\n\n\(That was shortened/);
    expect(plan.warnings).toEqual([expect.stringContaining("a prompt takes 12000")]);
  });
});

describe("writing", () => {
  test.each([
    ["headings.md", "US-002", "[ ] A full", "[x] A full"],
    ["headings.md", "task-3", "In progress", "Done"],
    ["headings.md", "task-5", "Print the plan", "Print the plan (done)"],
    ["spec-kit.md", "T002", "[ ] T002", "[x] T002"],
    ["kiro.md", "2", /\[ \](?= 2\.2? )/g, "[x]"],
    ["task-master.json", "2", '"in-progress"', '"done"'],
    ["features.json", "F2", '"tested": false', '"tested": true'],
    ["beads.jsonl", "al-2", '"in_progress"', '"closed"'],
  ])("%s: %s", (name, id, before, after) => {
    expect(withEdit({ name, text: fixture(name) }, id, { passes: true })).toBe(fixture(name).replace(before, after));
  });

  test("YAML keeps its comments, quotes and words", () => {
    const source = { name: "tasks.yaml", text: fixture("tasks.yaml") };
    const ids = parseBacklog(source.text, source.name).stories.map(({ id }) => id);
    expect(withDone(source, new Set(ids))).toBe(
      `${source.text.replace(": no", ": yes").replace("'Pending'", "'Done'")}    status: Done\n`,
    );
    const edited = withEdit(source, ids[1], { description: "Peas: no", acceptanceCriteria: ["a", "b"] });
    expect(parseBacklog(edited, source.name).stories[1]).toMatchObject({
      description: "Peas: no",
      criteria: ["a", "b"],
    });
  });

  test("a new story is a heading where the others are", () => {
    const { text, id } = withStory(
      { name: "a.md", text: fixture("headings.md") },
      { title: "Water", acceptanceCriteria: ["Daily"] },
    );
    expect({ id, text }).toEqual({
      id: "task-6",
      text: fixture("headings.md").replace("the plan\n", "the plan\n\n### Task 6: Water\n- [ ] Daily\n"),
    });
  });

  test.each(fixtureNames)("%s: a marker gives story by story what a new parse gives, and follows an edit", (name) => {
    const mark = createMarker();
    const ids = new Set<string>();
    let text = fixture(name);
    for (const { id } of orderForRun(parseBacklog(text, name).stories)) {
      ids.add(id);
      const expected = withDone({ name, text }, ids);
      text = mark({ name, text }, ids);
      expect(text).toBe(expected);
    }
    expect(mark({ name, text: `${fixture(name)}\n` }, ids)).toBe(`${text}\n`);
  });

  /** What marking may change: a box, the value of a done field, or the one that it adds. */
  const withoutMarks = (text: string) =>
    text
      .replace(/[\r\n]+\s*status: Done| \(done\)/g, "")
      .replace(/\[[ x]\]/g, "[]")
      .replace(/(?<=(?:passes|complete|completed|tested|status)(?:"|:\*\*)?:? ?["']?)\w[\w -]*/gi, "");

  test("in every format and however it was saved, marking changes only the marks of those stories", () => {
    const file = fc.record({
      name: fc.constantFrom(...fixtureNames),
      lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
      isWider: fc.boolean(),
      padding: fc.constantFrom("", " ", "\t"),
      hasLastLineEnd: fc.boolean(),
      picks: fc.array(fc.boolean(), { minLength: 6, maxLength: 6 }),
    });
    const property = fc.property(file, ({ name, lineEnd, isWider, padding, hasLastLineEnd, picks }) => {
      const clean = parseBacklog(fixture(name), name).stories;
      const spaced = isWider && !name.endsWith(".yaml") ? fixture(name).replace(/^ +/gm, "$&$&") : fixture(name);
      const text = (hasLastLineEnd ? spaced : spaced.trimEnd()).replaceAll("\n", padding + lineEnd);
      const ids = new Set(clean.filter(({ setAside }, index) => picks[index] && !setAside).map(({ id }) => id));
      const marked = withDone({ name, text }, ids);
      const states = (stories) => stories.map(({ id, title, done }) => [id, title, done]);
      expect(states(parseBacklog(marked, name).stories)).toEqual(
        states(clean.map((story) => ({ ...story, done: story.done || ids.has(story.id) }))),
      );
      expect(withoutMarks(marked)).toBe(withoutMarks(text));
      const others = (source: string) => parseBacklog(source, name).stories.filter(({ id }) => !ids.has(id));
      expect(others(marked)).toEqual(others(text));
    });
    fc.assert(property, { seed: 17, numRuns: 600 });
  });
});

describe("words that are about the product", () => {
  test.each([
    [
      "## Task 1: Mark an order as COMPLETED\n",
      "## Task 1: Mark an order as COMPLETED (done)\n",
      /are not done, though.*as COMPLETED/,
    ],
    ["## Task 1: Add TODO\n", "## Task 1: Add TODO (done)\n", /^$/],
    ["## Task 1: Orders\n- status: string\n", "## Task 1: Orders (done)\n- status: string\n", /^$/],
    ["## Task 1: Notes\nEach has:\n- done: true\n", "## Task 1: Notes (done)\nEach has:\n- done: true\n", /^$/],
    ["## Task 1: Notes\n- status: todo\n", "## Task 1: Notes\n- status: done\n", /^$/],
  ])("are no mark, and stay: %j", (text, marked, warning) => {
    expect({ done: parseBacklog(text, "plan.md").stories[0].done, warnings: warningsOf(text) }).toEqual({
      done: false,
      warnings: expect.stringMatching(warning),
    });
    expect(withEdit({ text, name: "plan.md" }, "task-1", { passes: true })).toBe(marked);
  });
});

test("a story that is added to numbered steps is the next step", () => {
  const source = { text: "## Step 1: Dig\n\n## Step 2: Sow\n", name: "plan.md" };
  expect(withStory(source, { title: "Water" }).text).toContain("## Step 3: Water");
});

test("a heading that was pasted with a terminal's colours is still a story", () => {
  const text = "## Task 1: Dig\n\n## \x1b[32mTask 2: Sow\x1b[0m\n";
  expect(marks(parseBacklog(text, "plan.md"))).toEqual(["  Dig", "  Sow"]);
});
