import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { getOpenCodeConfigFolder } from "../../src/adapters/disk/folders.ts";
import { packageRoot } from "../../src/adapters/disk/package.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { useScratchState } from "../support/records.ts";

useScratchState();

const OURS = pathToFileURL(packageRoot).href;
const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
const config = (name: string) => read(getOpenCodeConfigFolder(), name)!;
const ralph = (command: string) => inProcess(scratch(), command);

test.each<[Record<string, object>, string]>([
  [{ "opencode.json": { plugin: ["a"] }, "opencode.jsonc": { model: "a/b" } }, "opencode.json"],
  [{ "opencode.json": { plugin: ["a"] }, "opencode.jsonc": { plugin: ["b"] } }, "opencode.jsonc"],
  [{ "opencode.json": { plugin: ["a"] }, "opencode.jsonc": { plugin: [] } }, "opencode.jsonc"],
  [{ "opencode.json": { model: "a/b" }, "opencode.jsonc": { share: "auto" } }, "opencode.json"],
  [{ "opencode.jsonc": { model: "a/b" }, "config.json": { share: "auto" } }, "opencode.jsonc"],
  [{ "tui.json": { plugin: ["a"] }, "tui.jsonc": { theme: "dark" } }, "tui.json"],
])("among %j ours goes into %s, and uninstall gives every file back", async (configs, target) => {
  const files = Object.fromEntries(Object.entries(configs).map(([name, value]) => [name, json(value)]));
  writeFiles(getOpenCodeConfigFolder(), files);
  await ralph("install");
  expect(Object.keys(files).filter((name) => config(name) !== files[name])).toEqual([target]);
  expect(JSON.parse(config(target)).plugin).toEqual([...(configs[target].plugin ?? []), OURS]);
  await ralph("uninstall");
  expect(Object.keys(files).map((name) => config(name).replace(/\[\s+\]/, "[]"))).toEqual(Object.values(files));
});

test("an entry in a hidden list moves, with its options, to the list that counts, and the hiding is named", async () => {
  writeFiles(getOpenCodeConfigFolder(), {
    "opencode.json": json({ plugin: ["a", ["ralphproof", { max: 3 }]] }),
    "opencode.jsonc": json({ plugin: ["b"] }),
  });
  expect(await ralph("install")).toMatch(/OpenCode 1 loads no plugin of .*opencode\.json while opencode\.jsonc has/);
  expect(["opencode.json", "opencode.jsonc"].map((name) => JSON.parse(config(name)).plugin)).toEqual([
    ["a"],
    ["b", [OURS, { max: 3 }]],
  ]);
});

test("no list is started that would hide the one in config.json", async () => {
  writeFiles(getOpenCodeConfigFolder(), { "config.json": json({ plugin: ["a"] }) });
  await expect(ralph("install")).rejects.toThrow(/config\.json lists plugins.*Move its "plugin" list/);
  expect(config("opencode.json")).toBeUndefined();
});
