import { describe, expect, test } from "vitest";
import { withEdit, withStory } from "../../../src/formats/stories/edit.ts";
import { parseBacklog } from "../../../src/formats/stories/parse.ts";
import { fixture } from "./fixtures.ts";

const source = (name: string) => ({ name, text: fixture(name) });
const json = (text: string) => ({ name: "prd.json", text });
const idAt = (name: string, index: number) => parseBacklog(fixture(name), name).stories[index]!.id;

describe("marking a story done", () => {
  test.each([
    ["user-stories.json", '"passes": false', '"passes": true'],
    ["status-words.json", '"status": "pending"', '"status": "completed"'],
    ["bare-array.json", '"complete": false', '"complete": true'],
    ["phases.json", '"status": "pending"', '"status": "done"'],
    ["commented.jsonc", '"FALSE"', '"TRUE"'],
    ["checklist.md", /\[ \](?= Sow| The date)/g, "[x]"],
  ])("%s changes only its done field", (name, before, after) => {
    expect(withEdit(source(name), idAt(name, 1), { passes: true })).toBe(fixture(name).replace(before, after));
  });

  test.each([
    ['"passes": false, "status": "Pending"', '"passes": true, "status": "Done"'],
    ['"passes": 0, "status": "approved"', '"passes": 1, "status": "approved"'],
    ['"completed": null', '"completed": true'],
    ['"status": "odd"', '"status": "done"'],
    ['"notes": ""', '"notes": "", "passes": true'],
  ])("%s becomes %s", (before, after) => {
    const file = (fields: string) => `[{"id": "a", "title": "A", ${fields}}]`;
    expect(withEdit(json(file(before)), "a", { passes: true })).toBe(file(after));
  });

  test("a story without a done field gets its neighbours' one", () => {
    const text = '[{"id": 1, "title": "A", "state": 1, "status": "Completed"}, {"id": 2, "title": "B"}]';
    expect(withEdit(json(text), "2", { passes: true })).toContain('"title": "B", "status": "Completed"}');
  });
});

describe("adding", () => {
  const fields = { title: "Water", description: "Daily.", acceptanceCriteria: ["Not in rain"] };

  test("continues the numbering and the layout", () => {
    const { text, id } = withStory(source("user-stories.json"), { title: "Water" });
    const added = ['"id": "US-004",', '"title": "Water",', '"priority": 10,', '"passes": false'];
    expect(id).toBe("US-004");
    expect(text).toBe(
      fixture("user-stories.json").replace("    }\n  ]", `    },\n    {\n      ${added.join("\n      ")}\n    }\n  ]`),
    );
  });

  test("uses the file's keys and words, and gives no priority where there are none", () => {
    expect(withStory(source("bare-array.json"), fields).text).toContain(
      ' },\n\t{ "id": "story-1", "title": "Water", "description": "Daily.", "complete": false, "steps": ["Not in rain"] }\n]',
    );
    expect(withStory(source("phases.json"), { title: "Water", validationCommand: "make" }).text).toContain(
      '"name": "Water", "status": "pending", "validationCommands": ["make"] }]',
    );
  });

  test("goes after a comment and keeps the trailing comma", () => {
    expect(withStory(source("commented.jsonc"), { title: "Water" }).text).toContain(
      '}, // more to come\n    {\n      "ID": 3,\n      "Title": "Water",\n      "Passes": "FALSE"\n    },\n  ],',
    );
  });

  test("keeps a comment in an empty list", () => {
    expect(withStory(json('{\n\t"tasks": [ // soon\n\t]\n}'), { title: "A" }).text).toMatch(
      /^{\n\t"tasks": \[ \/\/ soon\n\t\t{\n\t\t\t"id": "story-1",[^}]*\n\t\t}\n\t]\n}$/,
    );
  });

  test("to a checklist", () => {
    const { text, id } = withStory(source("checklist.md"), fields);
    expect(text).toBe(fixture("checklist.md").replace("frost\n", "frost\n2. [ ] Water\n   Daily.\n   - Not in rain\n"));
    expect(parseBacklog(text, "a.md").stories[3]).toMatchObject({ id, criteria: ["Not in rain"] });
  });
});

describe("editing", () => {
  test("replaces values and adds missing keys in place", () => {
    expect(withEdit(source("commented.jsonc"), "2", { title: "Sow $& more", priority: 1 })).toBe(
      fixture("commented.jsonc")
        .replace("Sow a crop", () => "Sow $& more")
        .replace("needs a bed\n", 'needs a bed\n      "priority": 1,\n'),
    );
  });

  test("replaces a list that has two spellings", () => {
    const file = json('[{"id": 1, "title": "A", "acceptance": ["x"], "steps": ["y"]}]');
    const text = withEdit(file, "1", { acceptanceCriteria: ["z"] });
    expect(parseBacklog(text, "prd.json").stories[0]!.criteria).toEqual(["z"]);
  });

  test("a derived id outlives a new title", () => {
    const id = idAt("bare-array.json", 1);
    const text = withEdit(source("bare-array.json"), id, { title: "Plant" });
    expect(parseBacklog(text, "prd.json").stories[1]).toMatchObject({ id, title: "Plant", description: "Sow a crop" });
  });

  test("a checklist item's title, description and criteria", () => {
    const fields = { title: "Plant", description: "Seedlings.", acceptanceCriteria: ["Spaced"] };
    expect(withEdit(source("checklist.md"), idAt("checklist.md", 1), fields)).toBe(
      fixture("checklist.md").replace(/Sow a crop.*is kept/s, "Plant\n  Seedlings.\n  - Spaced"),
    );
  });

  test("can break a cycle", () => {
    const text = '[{"id": 1, "title": "A", "dependsOn": [1]}]';
    expect(withEdit(json(text), "1", { dependsOn: [] })).toBe(text.replace("[1]", "[]"));
  });

  test.each([
    ["US-002", { dependsOn: ["US-003"] }, /cycle.*Nothing was changed/],
    ["US-002", { dependsOn: ["US-9"] }, /no story has that id/],
    ["US-002", { title: " " }, /needs a title/],
    ["US-002", { priority: Number.NaN }, /out of range/],
    ["US-9", { passes: true }, /no story with the id "US-9".*"US-001"/],
  ])("refuses %s %j", (id, fields, message) => {
    expect(() => withEdit(source("user-stories.json"), id, fields)).toThrow(message);
  });

  test("a checklist refuses what it cannot hold", () => {
    expect(() => withStory(source("checklist.md"), { title: "A", priority: 1 })).toThrow(/cannot hold priority/);
  });
});
