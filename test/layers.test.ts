// The rules of docs/architecture.md that keep an addition small.
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { PIPELINE } from "../src/core/pipeline.ts";
import { RUNTIMES } from "../src/runtimes/registry.ts";
import { scratch, writeFiles } from "./support/files.ts";
import { repository } from "./support/programs.ts";
import { read } from "./support/projects.ts";

const sources = readdirSync(join(repository, "src"), { recursive: true, encoding: "utf8" }).filter((path) =>
  path.endsWith(".ts"),
);
const linesMatching = (pattern: RegExp, paths: string[]) =>
  paths.flatMap((path) =>
    read(join(repository, "src"), path)!
      .split("\n")
      .flatMap((line) => (pattern.test(line) ? `${path}: ${line.trim()}` : [])),
  );

test("the linter refuses an import that points away from the core, or that starts a process", () => {
  const wrong = {
    "core/a": "../engine/ports.ts",
    "core/b": "node:fs",
    "core/c": "../syntax/parse.ts",
    "syntax/a": "../core/run.ts",
    "syntax/b": "../adapters/files.ts",
    "proof/a": "../core/run.ts",
    "proof/b": "../engine/agent.ts",
    "views/a": "../adapters/files.ts",
    "engine/a": "../runtimes/registry.ts",
    "adapters/a": "../lifecycle/launch.ts",
    "runtimes/a": "node:child_process",
    "modes/a": "../commands/table.ts",
    "commands/a": "../adapters/process/spawn.ts",
    "hosts/a": "cross-spawn",
    "autopsy/a": "../engine/driver.ts",
  };
  const right = {
    "syntax/c": "../lib/errors.ts",
    "proof/d": "../syntax/parse.ts",
    "autopsy/c": "../syntax/ast-grep.ts",
    "proof/c": "../lib/text.ts",
    "engine/c": "../proof/prove.ts",
    "adapters/process/spawn": "cross-spawn",
  };
  const folder = scratch();
  cpSync(join(repository, "biome.json"), join(folder, "biome.json"));
  for (const [name, source] of Object.entries({ ...wrong, ...right }))
    writeFiles(folder, { [`src/${name}.ts`]: `export { thing } from "${source}";\n` });
  const biome = join(repository, "node_modules/@biomejs/biome/bin/biome");
  const args = [biome, "lint", "--vcs-enabled=false", "--reporter=github", "src"];
  const { stdout } = spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
  const refused = [...stdout.matchAll(/noRestrictedImports,file=.*?src\/(.*?)\.ts/g)].map(([, name]) => name);
  expect(refused.sort()).toEqual(Object.keys(wrong).sort());
});

test("the plugin's launch loads no library", () => {
  const { inputs } = buildSync({
    ...{ absWorkingDir: repository, entryPoints: ["src/index.ts"], packages: "external", platform: "node" },
    ...{ bundle: true, format: "esm", metafile: true, write: false },
  }).metafile;
  const loaded = new Set(["src/index.ts"]);
  for (const file of loaded)
    for (const { kind, path } of inputs[file]?.imports ?? []) if (kind === "import-statement") loaded.add(path);
  expect(loaded).toContain("src/hosts/opencode/copies.ts");
  expect([...loaded].filter((path) => !/^(src\/|node:)/.test(path))).toEqual([]);
});

test.each(Object.keys(RUNTIMES))("nothing outside its folder compares a name with %s", (name) => {
  const others = sources.filter((path) => !path.startsWith(`runtimes/${name}/`));
  expect(linesMatching(new RegExp(`[!=]==? "${name}"|case "${name}"`), others)).toEqual([]);
});

test("only the pipeline moves a task", () => {
  expect(linesMatching(/\.step = |Object\.assign\((run|task)/, sources)).toEqual([
    expect.stringMatching(/^core\/advance\.ts: /),
  ]);
});

test("every place in the pipeline can be reached", () => {
  const targets = new Set<string>(Object.values(PIPELINE).flatMap((ways) => Object.values(ways)));
  expect(Object.keys(PIPELINE).filter((row) => !targets.has(row))).toEqual(["waiting", "resume"]);
});
