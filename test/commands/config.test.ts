import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generatedFiles } from "../../scripts/generated.ts";
import { resolveSettings } from "../../src/commands/config.ts";
import { COMMANDS } from "../../src/commands/table.ts";
import { parseFrontMatter } from "../../src/formats/front-matter.ts";
import { readSkill, readSlashCommands } from "../../src/hosts/opencode/definitions.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";

function withConfig(content: string | Uint8Array) {
  const directory = scratch();
  writeFiles(directory, { ".opencode/ralph.json": content });
  return directory;
}

test("a flag beats the project's file, which beats the plugin's options", () => {
  const directory = withConfig('{ "max": 5, "maxReviews": 2, "verify": "make check", "stateFile": "out/state.json" }');
  expect(
    resolveSettings({ max: 3 }, { directory, defaults: { max: 9, maxReviews: 9, promise: "OK", tools: "all" } }),
  ).toMatchObject({
    max: 3,
    maxReviews: 2,
    promise: "OK",
    verify: ["make check"],
    stateFile: join(directory, "out/state.json"),
  });
});

test("a standing model is not passed to another runtime", () => {
  const host = { directory: withConfig('{ "model": "acme/large" }') };
  expect({
    byDefault: resolveSettings({}, host).model,
    onCodex: resolveSettings({ runtime: "codex" }, host).model,
  }).toEqual({
    byDefault: "acme/large",
    onCodex: undefined,
  });
});

test("the config of version 1 opens, also as UTF-16", () => {
  const text = read(repository, "test/fixtures/config/v1.json")!;
  for (const content of [text, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    expect(resolveSettings({}, { directory: withConfig(content) })).toMatchObject({
      max: 8,
      verify: ["npm test"],
      review: false,
      maxTime: 7_200_000,
      maxCost: 5,
      protect: [".env"],
    });
  }
});

test.each([
  ['{ "max": 0 }', '"max" needs a whole number'],
  ["[]", "must be a JSON object"],
  ['{ "version": 2 }', "newer ralphproof"],
  ['{ "max_cost": 2 }', 'Did you mean "maxCost"?'],
])("the config %s is refused", (content, message) => {
  expect(() => resolveSettings({}, { directory: withConfig(content) })).toThrow(message);
});

test("the reference and the schema are those of the command table (npm run generate)", () => {
  const files = generatedFiles();
  for (const [path, text] of Object.entries(files)) expect(read(repository, path)).toBe(text);
  expect(files["docs/reference.md"]).toContain("| `ralph-loop undo <n>` |");
});

test("commands/ defines exactly the table's slash commands", () => {
  expect(readdirSync(join(repository, "commands")).sort()).toEqual(
    COMMANDS.flatMap(({ slash }) => (slash ? [`${slash}.md`] : [])).sort(),
  );
});

test("every command and skill has sound front matter, and the plugin reads from it what a YAML parser does", () => {
  for (const { file, description, body } of [...readSlashCommands(), readSkill()]) {
    const parsed = parseFrontMatter(read(file, "")!, file);
    expect({ description, body }).toEqual({ description: parsed.data.description, body: parsed.body.trim() });
  }
  const forOtherHosts = readdirSync(join(repository, "integrations"), { recursive: true }).filter((path) =>
    /(SKILL|commands.*)\.md$/.test(path),
  );
  expect(
    forOtherHosts.map((path) => parseFrontMatter(read(repository, `integrations/${path}`)!, path).data.name).sort(),
  ).toEqual(["ralph-loop", "ralph-loop", "super-ralph", "super-ralph"]);
});
