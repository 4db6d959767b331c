// The rules of docs/dev/architecture.md that keep an addition small.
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

/** The folders of each row in the table of layers, but for `autopsy/`, which stands aside. */
const layers = read(repository, "docs/dev/architecture.md")!
  .split("## Layers")[1]
  .split("\n## ")[0]
  .split("\n")
  .filter((line) => line.startsWith("| `") && !line.startsWith("| `autopsy/`"))
  .map((row) => ({ folders: row.split("|")[1].match(/[a-z-]+/g)!, isPure: row.includes("Pure.") }));

interface Import {
  file: string;
  source: string;
  isAllowed: boolean;
}

/** What the linter says to each import, tried in a file of its own. */
function lint(imports: Import[]): Import[] {
  const folder = scratch();
  cpSync(join(repository, "biome.json"), join(folder, "biome.json"));
  const paths = imports.map(({ file }, index) => `src/${file.replace("*", `file-${index}`)}`);
  for (const [index, { source }] of imports.entries())
    writeFiles(folder, { [paths[index]]: `export { thing } from "${source}";\n` });
  const biome = join(repository, "node_modules/@biomejs/biome/bin/biome");
  const args = [biome, "lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none", "src"];
  const { stdout } = spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
  const refused = [...stdout.matchAll(/noRestrictedImports,file=.*?(src\/.*?\.ts)/g)].map(([, path]) => path);
  return imports.map((each, index) => ({ ...each, isAllowed: !refused.includes(paths[index]) }));
}

test("the table of layers has every folder of the source", () => {
  const folders = new Set(sources.filter((path) => path.includes("/")).map((path) => path.split("/")[0]));
  expect([...layers.flatMap((layer) => layer.folders), "autopsy"].sort()).toEqual([...folders].sort());
});

test("the linter allows exactly the imports that point up the table of layers", () => {
  const ranked = layers.flatMap(({ folders }, rank) => folders.map((folder) => ({ folder, rank })));
  const imports = ranked.flatMap((from) => [
    ...ranked.map((to) => ({
      file: `${from.folder}/*.ts`,
      source: `../${to.folder}/thing.ts`,
      isAllowed: to.rank <= from.rank,
    })),
    {
      file: `${from.folder}/inner/*.ts`,
      source: "../../autopsy/thing.ts",
      isAllowed: ["commands", "hosts"].includes(from.folder),
    },
  ]);
  imports.push(
    { file: "autopsy/*.ts", source: "../syntax/ast-grep.ts", isAllowed: true },
    { file: "autopsy/*.ts", source: "../engine/driver.ts", isAllowed: false },
    { file: "modes/*.ts", source: "../views/report/data.ts", isAllowed: true },
    { file: "core/*.ts", source: "../views/report/data.ts", isAllowed: false },
  );
  expect(lint(imports)).toEqual(imports);
});

test("the linter keeps the disk from the pure layers, and starting a process from all but one file", () => {
  const imports = layers.flatMap(({ folders, isPure }) =>
    folders.flatMap((folder) => [
      { file: `${folder}/*.ts`, source: "node:fs/promises", isAllowed: !isPure },
      { file: `${folder}/*.ts`, source: "node:child_process", isAllowed: false },
      { file: `${folder}/*.ts`, source: "../adapters/process/spawn.ts", isAllowed: false },
    ]),
  );
  imports.push({ file: "adapters/process/spawn.ts", source: "cross-spawn", isAllowed: true });
  expect(lint(imports)).toEqual(imports);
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

test("every place in the pipeline can be reached, but for those that the end, a failure and a resume lead to", () => {
  const targets = new Set<string>(Object.values(PIPELINE).flatMap((ways) => Object.values(ways)));
  expect(Object.keys(PIPELINE).filter((row) => !targets.has(row))).toEqual(["recheck", "ladder", "resume"]);
});

test("only the gate for all that leaves clears a value, and only one adapter pushes", () => {
  const files = (pattern: RegExp) => [...new Set(linesMatching(pattern, sources).map((line) => line.split(":")[0]))];
  expect({ clears: files(/\bas Cleared</), pushes: files(/\["push",/) }).toEqual({
    clears: ["engine/outgoing.ts"],
    pushes: ["adapters/git/remote.ts"],
  });
});
