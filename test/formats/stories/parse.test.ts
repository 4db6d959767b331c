import { describe, expect, test } from "vitest";
import { orderForRun } from "../../../src/formats/stories/order.ts";
import { parseBacklog } from "../../../src/formats/stories/parse.ts";
import { InputError } from "../../../src/lib/errors.ts";
import { fixture } from "./fixtures.ts";

const read = (name: string) => parseBacklog(fixture(name), name);
const parse = (value: unknown) => parseBacklog(JSON.stringify(value), "prd.json");
const one = (fields: object) => parse([{ title: "A", ...fields }]).stories[0]!;

describe("shapes", () => {
  test.each([
    ["user-stories.json", "Allotment", ["Sow a crop", "Log a harvest"]],
    ["status-words.json", "Allotment", ["Warn of frost", "Print the plan"]],
    ["bare-array.json", undefined, ["Sow a crop"]],
    ["phases.json", undefined, ["Sow a crop", "Warn of frost"]],
    ["commented.jsonc", "Allotment", ["Sow a crop"]],
    [
      "checklist.md",
      "Allotment",
      ["Sow a crop", "Warn of frost"],
      [/for lack of a box: "\[a link/, /to be built.*"Later"/],
    ],
  ])("%s", (name, projectName, pending, warnings = []) => {
    const backlog = read(name);
    expect(backlog.projectName).toBe(projectName);
    expect(backlog.stories.filter((story) => story.done).map((story) => story.title)).toEqual(["Draw the beds"]);
    expect(orderForRun(backlog.stories).map((story) => story.title)).toEqual(pending);
    expect(backlog.warnings).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
  });

  test("every field of a story and of the file", () => {
    const backlog = read("user-stories.json");
    expect(backlog).toMatchObject({ branchName: "ralph/allotment", checks: ["npm test"], totalIterations: 0 });
    expect(backlog.stories[2]).toMatchObject({
      id: "US-002",
      title: "Sow a crop",
      description: "Put mâche or any other crop in a bed.",
      criteria: ["A full bed takes no more"],
      done: false,
      priority: 2,
      dependsOn: [],
      checks: ["npm test -- sow"],
      targetFiles: ["src/sow.ts"],
      noTestWrites: true,
      antiPatterns: [],
      testStrategy: "",
      skills: [],
      complexity: "complex",
    });
    const plan = { antiPatterns: ["globals"], testStrategy: "unit", skills: ["sql"], complexity: "simple" };
    expect(one(plan)).toMatchObject(plan);
  });

  test("other spellings", () => {
    expect(read("status-words.json").stories[2]!.criteria).toEqual(["A day ahead"]);
    expect(read("bare-array.json").stories[1]!.criteria).toEqual(["Pick a bed", "See the crop"]);
    expect(read("phases.json").stories.slice(1)).toMatchObject([
      { id: "1.10", dependsOn: ["1.1"] },
      { id: "2.1", checks: ["make lint", "make test"] },
    ]);
    const table = { verificationCommands: { lint: "make lint", test: "make test" }, tasks: [{ title: "A" }] };
    expect(parse(table).checks).toEqual(["make lint", "make test"]);
  });

  test("a checklist's indented lines belong to the story above", () => {
    expect(read("checklist.md").stories[1]).toMatchObject({
      description: "Any crop from the seed list.",
      criteria: ["A full bed takes no more", "The date is kept"],
    });
  });

  test("the content decides the format when the name does not", () => {
    expect(parseBacklog(fixture("checklist.md"), "TODO").stories).toEqual(read("checklist.md").stories);
    expect(parseBacklog(fixture("bare-array.json"), "TODO")).toEqual(read("bare-array.json"));
  });

  test("JSON still in its code fence", () => {
    const fenced = `\`\`\`json\n${fixture("phases.json")}\`\`\`\n`;
    expect(parseBacklog(fenced, "prd.json").stories).toEqual(read("phases.json").stories);
  });

  test("an empty list, or phases that only list ids, are no rival to the stories", () => {
    const backlog = parse({ tasks: [], phases: [{ stories: ["a"] }], userStories: [{ id: "a", title: "A" }] });
    expect(backlog.stories.map((story) => story.id)).toEqual(["a"]);
  });
});

describe("values", () => {
  test.each([true, "true", "Yes", 1, "Done."])("passes: %j is done", (passes) => {
    expect(one({ passes }).done).toBe(true);
  });

  test.each([false, "false", "NO", 0, null, ""])("passes: %j is not done", (passes) => {
    expect(one({ passes }).done).toBe(false);
  });

  test.each([
    [{ passes: true, status: "partial" }, /"passes and status disagree"/],
    [{ status: "shipped" }, /states mean not done: "shipped"/],
  ])("%j is not done, with a warning", (fields, warning) => {
    const { stories, warnings } = parse([{ title: "A", ...fields }]);
    expect(stories[0]!.done).toBe(false);
    expect(warnings).toEqual([expect.stringMatching(warning)]);
  });

  test("warnings are capped", () => {
    const notes = "word ".repeat(3000);
    const { warnings } = parse(Array.from({ length: 8 }, (_, id) => ({ id, title: "A", notes })));
    expect(warnings.slice(5)).toEqual(["prd.json: 3 more warnings."]);
  });

  test("priorities", () => {
    const priorities = [-1, "Critical", "high", "P2", " 2.5 ", "LOW"].map((priority) => one({ priority }).priority);
    expect(priorities).toEqual([-1, 0, 1, 2, 2.5, 3]);
    expect(one({}).priority).toBeGreaterThan(one({ priority: 1e15 }).priority);
  });
});

describe("derived ids", () => {
  const ids = (text: string) => parseBacklog(text, "prd.md").stories.map((story) => story.id);

  test("survive insertion, reordering and ticking", () => {
    const [c, cpp] = ids("- [ ] Port to C\n- [ ] Port to C++");
    expect(c).not.toBe(cpp);
    expect(ids("- [ ] New\n- [x] Port to C++\n- [ ] Port to C").slice(1)).toEqual([cpp, c]);
  });

  test("ignore how accents and spaces were saved", () => {
    expect(ids("- [ ] Sow\u00a0ma\u0302che")).toEqual(ids("- [ ] Sow mâche"));
  });

  test("tell equal titles apart by their heading, not their position", () => {
    const [api, ui] = ids("## API\n- [ ] Test\n## UI\n- [ ] Test");
    expect(ids("## UI\n- [ ] Test\n## API\n- [ ] Test")).toEqual([ui, api]);
  });
});

describe("refusals", () => {
  test.each([
    ["a.json", " \n", /^a.json is empty/],
    ["a.json", '{"stories": []}', /^a.json has no stories/],
    ["a.json", '[\n{"title": "A"}\n{"title": "B"}]', /^a.json, line 3, column 1: comma expected/],
    ["a.json", '[{"title": "A", "passes": True}]', /column 27: invalid symbol "True"/],
    ["a.json", '{"risks": [{"title": "A"}]}', /line 1.*no stories found.*"userStories"/],
    ["a.json", '{"stories": [{"title": "A"}],\n"tasks": [{"title": "B"}]}', /line 2.*both "stories" and "tasks"/],
    ["a.json", '{"stories": {"a": {}}}', /Make it a list of stories/],
    ["a.json", '[\n"A"]', /line 2.*Make it an object/],
    ["a.json", '[\n{"id": 1}]', /line 2.*no "title"/],
    ["a.json", '[{"title": "A", "passes": true,\n"Passes": false}]', /line 2.*"Passes" is given twice/],
    ["a.json", '[{"title": "A", "passes": "maybe"}]', /"passes" is "maybe". Make it true or false/],
    ["a.json", '[{"title": "A", "priority": "soon"}]', /"priority" is "soon"/],
    ["a.json", '[{"title": "A", "priority": 1e999}]', /"priority" is "1e999"/],
    ["a.json", '[{"title": "A", "validationCommand": true}]', /"validationCommand" is "true"/],
    ["a.json", '[{"id": 1, "title": "A"},\n{"id": "1", "title": "B"}]', /line 2.*id "1" is also used at line 1/],
    ["a.json", '[\n{"id": "a", "title": "A", "dependsOn": ["z"]}]', /line 2.*"a" depends on "z", but no story/],
    ["a.json", '[{"id": "a", "title": "A", "dependsOn": ["a"]}]', /cycle: "a" -> "a"/],
    ["a.json", "[".repeat(100_000), /nested too deeply/],
    ["a.md", "# Notes\n- plain", /has no stories.*- \[ \]/],
    ["a.md", "- [ ] A\n- [x] A", /line 2.*"A" is also at line 1/],
    ["a.md", "- [ ] A\n- [ ]", /line 2.*no title/],
    ["a.md", "- [x] A\n```\n- [ ] B", /line 2.*code block never ends/],
    ["a.md", "- [x] A\n<!--\n- [ ] B", /line 2.*comment never ends/],
    ["a.md", "PK\0\0", /not a text file/],
  ])("%# in %s", (name, text, message) => {
    expect(() => parseBacklog(text, name)).toThrow(InputError);
    expect(() => parseBacklog(text, name)).toThrow(message);
  });

  test("a chain of 20,000 dependencies is read, and a cycle through it is named briefly", () => {
    const count = 20_000;
    const chain = Array.from({ length: count }, (_, id) => ({ id, title: "A", dependsOn: [(id + 1) % count] }));
    expect(() => parse(chain)).toThrow(/cycle: "0" -> "1" .* -> 19993 more -> "0"/);
    chain.at(-1)!.dependsOn = [];
    expect(orderForRun(parse(chain).stories).map((story) => Number(story.id))).toEqual([...chain.keys()].reverse());
  });
});
