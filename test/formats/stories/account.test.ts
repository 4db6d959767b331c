// Each box and task heading of a plan is a story, a part of one, or left out with a reason.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { listLeftOut } from "../../../src/formats/stories/account.ts";
import { describeReading, nameGuessedAway } from "../../../src/formats/stories/account-text.ts";
import { withDone, withEdit, withStory } from "../../../src/formats/stories/edit.ts";
import { orderForRun } from "../../../src/formats/stories/order.ts";
import { parseBacklog } from "../../../src/formats/stories/parse.ts";
import { describeStory } from "../../../src/prompts/story.ts";
import { scaleRuns } from "../../support/wide.ts";
import { fixture } from "./fixtures.ts";

function read(text: string, name = "plan.md") {
  const plan = parseBacklog(text, name);
  return {
    built: orderForRun(plan.stories).map(({ title }) => title),
    leftOut: listLeftOut(plan.account).map(({ line, reason }) => `${line} ${reason}`),
    guesses: plan.account.guesses.map(({ line, kind }) => `${line} ${kind}`),
    mayBeDone: nameGuessedAway(plan.account) === "",
  };
}
const SURE = { leftOut: [], guesses: [], mayBeDone: true };

describe("any plan", () => {
  const HEADINGS = ["Tasks", "Backend", "Notes", "Validation", "Cancelled orders", "Future work of ours", "Add a till"];
  /** Only these may keep an open box from being built in a run that ends as done. */
  const NO_WORK = ["Definition of done", "Open questions", "Out of scope"];
  const BOXES = ["- [ ] ", "- [x] ", "  - [ ] ", "1. [ ] ", "* [~] ", "> - [ ] ", "☐ ", "- \\[ \\] ", "- [P] "];
  const hashes = fc.constantFrom("## ", "### ", "#### ");
  const topic = fc.tuple(hashes, fc.constantFrom(...HEADINGS, ...NO_WORK)).map((parts) => parts.join(""));
  const task = fc
    .tuple(hashes, fc.constantFrom("Task", "Phase", "Step"))
    .map(([lead, word]) => `${lead}${word} @: w@z`);
  const box = fc.constantFrom(...BOXES).map((lead) => `${lead}w@z`);
  const other = fc.constantFrom("", "Some words.", "- a point", "**Steps:**");
  const plans = fc
    .array(fc.oneof(topic, task, box, box, other), { maxLength: 25, size: "max" })
    .map((lines) => ["# Plan", ...lines, "## Task 99: w99z"].map((line, at) => line.replaceAll("@", `${at + 1}`)));

  test("in Markdown accounts for each box and task heading once, and says all that it leaves", () => {
    const property = fc.property(plans, (lines) => {
      const plan = parseBacklog(lines.join("\n"), "plan.md");
      const { places } = plan.account;
      const byId = new Map(plan.stories.map((story) => [story.id, story]));
      const hasNoWork = lines.some((line) => NO_WORK.some((title) => line.endsWith(title)));
      for (const [index, line] of lines.entries()) {
        const word = /w\d+z/.exec(line)?.[0];
        if (!word) continue;
        const own = places.filter((place) => place.line === index + 1);
        expect(own, line).toHaveLength(1);
        const [place] = own;
        if (place.fate === "story") expect(byId.get(place.story).title).toContain(word);
        if (place.fate === "part") expect(describeStory(byId.get(place.story))).toContain(word);
        const isOpenBox = !/^#|\[x\]/.test(line);
        if (place.fate === "left-out" && isOpenBox && !hasNoWork) expect(nameGuessedAway(plan.account)).not.toBe("");
      }
      const taken = places.filter(({ fate }) => fate === "story").map(({ story }) => story);
      expect(taken).toEqual([...byId.keys()]);

      const said = [...describeReading(plan).split("\n"), ...plan.warnings].filter((line) => /left out/i.test(line));
      const counts = said.flatMap((line) => line.split('"')[0].match(/\d+/g));
      expect(counts.reduce((sum, count) => sum + Number(count), 0)).toBe(listLeftOut(plan.account).length);
    });
    fc.assert(property, { seed: 26, numRuns: scaleRuns(1500) });
  });

  test("in Markdown has the same stories once they are built", () => {
    const property = fc.property(plans, (lines) => {
      const source = { text: lines.join("\n"), name: "plan.md" };
      const before = parseBacklog(source.text, source.name);
      const ids = new Set(orderForRun(before.stories).map(({ id }) => id));
      const after = parseBacklog(withDone(source, ids), source.name);
      expect(after.stories.map(({ id }) => id)).toEqual(before.stories.map(({ id }) => id));
      expect(orderForRun(after.stories)).toEqual([]);
    });
    fc.assert(property, { seed: 26, numRuns: scaleRuns(500) });
  });

  test("in JSON or YAML builds each open task, has it in a story, or is never done", () => {
    const key = fc.constantFrom("bugs", "extra", "frontend", "subtasks", "later", "items");
    const { holder } = fc.letrec((tie) => ({
      holder: fc.dictionary(key, tie("value"), { maxKeys: 2, noNullPrototype: true }),
      task: tie("holder").map((fields: object) => ({ title: "w@z", passes: false, ...fields })),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constant(1),
        tie("holder"),
        tie("task"),
        fc.array(tie("task"), { maxLength: 2 }),
      ),
    }));
    const property = fc.property(holder, holder, fc.boolean(), (around: object, within: object, isYaml) => {
      let count = 0;
      const root = { ...around, stories: [{ title: "w@z", passes: false, ...within }] };
      const json = JSON.stringify(root, null, 1).replace(/@/g, () => String(++count));
      const plan = isYaml ? parseBacklog(stringify(JSON.parse(json)), "a.yaml") : parseBacklog(json, "a.json");
      const outside = JSON.stringify(around).split("@").length - 1;
      expect({
        places: plan.account.places.length,
        leftOut: listLeftOut(plan.account).length,
        mayBeDone: nameGuessedAway(plan.account) === "",
      }).toEqual({ places: count, leftOut: outside, mayBeDone: outside === 0 });
    });
    fc.assert(property, { seed: 26, numRuns: 300 });
  });

  test("is told in a few lines, though it has 2,000 stories that each hold a guess", { tags: "wide" }, () => {
    const part = (n: number) => `## Area ${n}\n- [~] Build ${n}\n> - [ ] Quoted ${n}\n### Done when\n- [ ] It works\n`;
    const plan = parseBacklog(Array.from({ length: 2000 }, (_, n) => part(n)).join(""), "plan.md");
    const said = [describeReading(plan), ...plan.warnings].join("\n");
    expect(said).toMatch(/^Read 2000 stories from 2000 boxes: 2000 to build\.\nLeft out 2000 boxes as criteria/);
    expect(said).toContain('"Area 7" (line 36) and 1992 more');
    expect(said.length).toBeLessThan(1500);
  });
});

describe("one reading", () => {
  test.each([
    ["## High priority\n- [ ] A\n## Low priority\n- [ ] B", {}],
    ["## 1. Store\n- [ ] 1.1 A\n- [ ] 1.2 B", { built: ["1.1 A", "1.2 B"] }],
    ["## A\nAcceptance criteria:\n- [ ] a\n- [ ] b\n## B\n### Acceptance criteria\n- [ ] c", {}],
    ["Task 1: A\n---\n- [ ] a\n- [ ] b\n\nTask 2: B\n---\n- [ ] c", {}],
    ["## Work\n**Task 1: C** ✅\n- text\n\n**Task 2: A**\n- [ ] a\n\n**Task 3: B**", {}],
    ["## Task 1: C\n**Files:**\n- c.js\n\n**Status:** Done\n## Task 2: A\n## Task 3: B", {}],
    [
      "- [ ] A\n- [ ] B\n## Definition of done\n- [ ] 100 tests pass\n- [ ] 99.9% up",
      { leftOut: ["4 criteria", "5 criteria"] },
    ],
    ["## Tasks\n- [ ] A\n- [ ] B\n## Questions to Clarify\n- [ ] How loud?", { leftOut: ["5 questions"] }],
    ["## Tasks\n- [ ] A\n- [ ] B\n## Future work (v2)\n- [ ] C", {}],
    ["- [ ] A\n- [ ] B\n\n```\n- [ ] C\n```\n<!-- - [ ] D -->", { leftOut: ["5 code", "7 code"] }],
    ["## Phase 1: X\n- [ ] A\n- [ ] B\n## Phase 2: Y (done)\n- C", { leftOut: ["4 settled"] }],
    ["- [ ] A\n- [ ] B\n## Notes\n- [P] marks parallel tasks", { leftOut: ["3 text", "4 text"] }],
    ["## Legend\n- [ ] Open\n## Tasks\n- [ ] A\n- [ ] B", { leftOut: ["2 text"] }],
    ["## Phase 1: X\n- [ ] A\n- [ ] B\n## Notes\n### Phase 1\nWords.", { leftOut: ["4 text", "5 repeat"] }],
  ])("%j", (text, expected) => {
    expect(read(text)).toEqual({ ...SURE, built: ["A", "B"], ...expected });
  });

  test.each([
    [{ risks: [{ title: "Rain", status: "open" }] }, ["1 text"]],
    [{ completedTasks: [{ title: "Dig" }] }, ["1 settled"]],
    [{ phases: [{ name: "One", status: "pending", stories: ["a"] }] }, ["1 text", "1 repeat"]],
  ])("%j", (more, leftOut) => {
    const text = JSON.stringify({ userStories: [{ id: "a", title: "A" }], ...more });
    expect(read(text, "prd.json")).toEqual({ ...SURE, built: ["A"], leftOut });
  });

  test("a task of Backlog.md is one story, which its status marks", () => {
    const source = { name: "task.md", text: fixture("backlog-task.md") };
    expect(parseBacklog(source.text, source.name).stories).toMatchObject([
      { id: "AL-2", title: "Sow a crop", done: false, criteria: ["A full bed takes no more", "The date is kept"] },
    ]);
    expect(withDone(source, new Set(["AL-2"]))).toBe(source.text.replace("To Do", "Done").replaceAll("[ ]", "[x]"));
  });

  test("numbered chapters are no stories beside the milestones in one of them", () => {
    const text = "# Implementation\n## 1. Goal\n## 2. Work\n### Milestone 1: A\n### Milestone 2: B";
    expect(read(text).built).toEqual(["A", "B"]);
  });

  test("where numbered headings have a status, those beside them are stories too", () => {
    const text = "## Bugs\n### 1. Slow files\n### 2. A\nStatus: todo\n### 3. B\nStatus: todo\n## Next";
    expect(read(text)).toMatchObject({ built: ["Slow files", "A", "B"] });
  });

  test("one word does not make a long heading background", () => {
    expect(read("## Task 1: A\n## The check hangs on large files\nWords.").leftOut).toEqual(["2 like-work"]);
  });

  test("equal boxes under equal bullets are told apart by their headings", () => {
    expect(read("## API\n- Last\n  - [ ] Test\n## UI\n- Last\n  - [ ] Test").built).toEqual(["Test", "Test"]);
  });

  test("YAML may still be in its code fence", () => {
    const text = "```yaml\ntasks:\n  - title: A\n    completed: false\n```\n";
    const [{ id }] = parseBacklog(text, "a.yaml").stories;
    expect(withDone({ text, name: "a.yaml" }, new Set([id]))).toBe(text.replace("false", "true"));
  });
});

describe("a guess that builds", () => {
  test.each([
    ["## Cancelled orders\n- [ ] Refund them", ["Refund them"], ["1 is-wanted"]],
    ["## Deferred loading\n### Task 1: Load late\n- [ ] a", ["Load late"], ["1 is-wanted"]],
    ["## Task 10: Render the ✅ icon", ["Render the ✅ icon"], ["1 not-done"]],
    ["## Task 10: Mark a row with a ✅", ["Mark a row with a ✅"], ["1 not-done"]],
    ["## Task 1: Dig ✅\n## Task 2: Sow", ["Sow"], ["1 is-done"]],
    ["## Task 1: A\n### Status\nDone", ["A"], ["1 not-done"]],
    ["## Task 1: A\nStatus: todo\n- [x] a", ["A"], ["1 not-done"]],
    ["## Tasks ✅\n- [ ] a\n## Todo\n- [~] b", ["a", "b"], ["1 not-done", "4 unknown-state"]],
    ["## Task 1: A\nStatus: constructor", ["A"], ["1 unknown-state"]],
    ["## Story 1: A\n- [ ] Task 1.1: B", ["A"], ["2 task-is-part"]],
    ["## Phase 1: A\nStatus: deferred\n- [ ] a\n## Phase 2: B\n- [x] b", ["a"], ["1 is-wanted"]],
    ["## Task 1: A\n- [ ] a\n\n##Task 2: B", ["A"], ["4 task-is-part"]],
    ["## 1. Log in\n- [ ] a\n## 2. Log out\n- [ ] b", ["a", "b"], ["1 boxes-not-heading", "3 boxes-not-heading"]],
    ["## Tasks\n- [ ] a\n## On devices\n- [ ] b", ["a", "b"], ["3 boxes-are-work"]],
    ["## Task 1: A\n- [ ] a\n## Chores\n- [ ] b", ["A", "b"], ["3 boxes-are-work"]],
    ["1. Log in\n   - [ ] a", ["a"], ["1 boxes-not-bullet"]],
    ["# P\n## Acceptance criteria\n- [ ] a", ["a"], ["2 criteria-are-stories"]],
    ["## Phase 1: A\ntext\n## Phase 2: B", ["A", "B"], ["1 headings-are-stories", "3 headings-are-stories"]],
  ])("%j", (text, built, guesses) => {
    expect(read(text)).toEqual({ ...SURE, built, guesses });
  });

  test.each([
    ["tasks:\n- {title: A, verify: test -f a}", ["2 field-is-no-check"]],
    ["metadata: {qualityGates: [make]}\ntasks:\n- {title: A}", ["1 field-is-no-check"]],
    ["tasks:\n- {title: A, blocked_by: [b]}", ["2 field-is-no-order"]],
    ["tasks:\n- {title: A, blocked_by: [], verify: true, needs: [a database], depends_on: []}", []],
    ["tasks:\n- {title: A, status: shipped}", ["2 unknown-state"]],
    ["tasks:\n- {title: A, passes: true, status: partial}", ["2 not-done"]],
    ["phases:\n- name: One\n  status: done\n  tasks:\n  - title: A", ["5 not-done"]],
    ["tasks:\n- {id: a, title: A}\ndoneIds: [a]", ["3 not-done"]],
    ["- title: A\n  stories:\n  - title: B", ["3 task-is-part"]],
  ])("%j", (text, guesses) => {
    expect(read(text, "a.yaml")).toEqual({ ...SURE, built: ["A"], guesses });
  });
});

describe("a guess that leaves work out", () => {
  test.each([
    ["- [ ] A\n## Validation\n- [ ] Check the address", { leftOut: ["3 like-checks"] }],
    ["- [ ] A\n## Search criteria\n- [ ] By date", { leftOut: ["3 like-checks"] }],
    ["- [ ] A\n## Future work orders\n- [ ] List them", { guesses: ["2 is-aside"] }],
    ["- [ ] A\n- [ ] Show orders - cancelled", { guesses: ["2 is-aside"] }],
    ["- [ ] A\n- [ ] ~~Poll~~ Push the news", { guesses: ["2 is-aside"] }],
    ["## Task 1: A\n## Task 2: Filter (cancelled, paid) orders", { guesses: ["2 is-aside"] }],
    ["## Task 1: A\n## Task 2: Passing rows show ✅", { guesses: ["2 is-done-early"] }],
    ["## Phase 1: X\n- [ ] A\n## Phase 2: Y\n- B", { leftOut: ["3 no-box"] }],
    ["## Phase 1: Beds\n- [ ] A\n# Part two\n## Phase 1: Bees", { leftOut: ["3 like-work", "4 no-box"] }],
    ["- [ ] A\n## Checkpoint ✅\n- [ ] B", { leftOut: ["3 like-checks"] }],
    ["## Task 1: A\n## Add a log of files\nWords.", { leftOut: ["2 no-box"] }],
    ["- [ ] A\n\nTask 1.2: B", { leftOut: ["3 no-box"] }],
    ["# P\n## In progress\n### 1. X\n- [ ] 1.1 A\n### 2. Y", { built: ["1.1 A"], leftOut: ["5 no-box"] }],
    ["## US-1: X\n## US-2: Y\n## Work\n- [ ] A", { leftOut: ["1 no-box", "2 no-box"] }],
    ["- [ ] A\n- B", { leftOut: ["2 no-box"] }],
    ["- [ ] A\n\n| Task | Status |\n|--|--|\n| B | todo |", { leftOut: ["5 no-box"] }],
    ["- [ ] A\n\n> - [ ] B", { leftOut: ["3 unread"] }],
  ])("%j", (text, expected) => {
    expect(read(text)).toEqual({ ...SURE, built: ["A"], mayBeDone: false, ...expected });
  });

  test("phases with no boxes are the stories, though a list of checks follows", () => {
    expect(read("# P\n## Phase 1: A\n## Phase 2: B\n## On devices\n- [ ] It rings")).toMatchObject({
      built: ["A", "B"],
      leftOut: ["5 like-checks"],
      mayBeDone: false,
    });
  });

  test.each([
    "tasks:\n- title: A\nbugs:\n- title: B",
    "tasks:\n- title: A\ntodo:\n- B",
    "phases:\n- name: One\n  tasks: [{title: A}]\n- name: Two",
  ])("%j", (text) => {
    expect(read(text, "a.yaml")).toEqual({ ...SURE, built: ["A"], leftOut: ["4 other-list"], mayBeDone: false });
  });
});

describe("checks", () => {
  const checksIn = (text: string) => parseBacklog(text, "plan.md").stories.map(({ checks }) => checks);

  test.each([
    ["## Task 1: A\nVerify: `pnpm build`", ["pnpm build"]],
    ["## Task 1: A\n**Verification:** run `make` and `make test`.", ["make", "make test"]],
    ["## Task 1: A\n- [ ] **Verify**: ``test `cat a` = 1`` passes", ["test `cat a` = 1"]],
    ["- [ ] A\n  - Verify: `make`\n  - _Verify: `make test`_", ["make", "make test"]],
    ["- [ ] A\nVerify: `make`", ["make"]],
    ["- [ ] A. Verify: `make`", ["make"]],
  ])("%j is run", (text, checks) => {
    expect({ checks: checksIn(text), guesses: read(text).guesses }).toEqual({ checks: [checks], guesses: [] });
  });

  test.each([
    "## Task 1: A\nVerify: `GET /beds` gives 200",
    "## Task 1: A\nVerify: `make` fails",
    "## Task 1: A\nValidation: `zod`",
    "## Task 1: A\nVerify:\n```sh\nmake\n```",
    "# P\nVerify: `make`\n## Task 1: A",
  ])("%j is not, and that is said", (text) => {
    const found = { checks: checksIn(text), guesses: read(text).guesses };
    expect(found).toEqual({ checks: [[]], guesses: ["2 line-is-no-check"] });
  });

  test.each(["- [ ] A\n  Verify: `old`\n  - Works\n", "## Task 1: A\nVerify: `old`\n- [ ] Works\n"])(
    "%j takes another check, and a new story with one",
    (text) => {
      const [{ id }] = parseBacklog(text, "plan.md").stories;
      const edited = withEdit({ text, name: "plan.md" }, id, { validationCommand: "test `a` && b" });
      const added = withStory({ text: edited, name: "plan.md" }, { title: "B", validationCommand: "c" });
      expect(parseBacklog(added.text, "plan.md").stories).toMatchObject([
        { checks: ["test `a` && b"], criteria: ["Works"] },
        { checks: ["c"] },
      ]);
    },
  );

  test("verifyCommands are the file's checks", () => {
    const text = '{"verifyCommands": ["sh lint.sh", "sh check.sh"], "userStories": [{"title": "A"}]}';
    expect(parseBacklog(text, "prd.json")).toMatchObject({ checks: ["sh lint.sh", "sh check.sh"], warnings: [] });
  });
});
