import { expect, test } from "vitest";
import { readSettings } from "../../../src/proof/check-settings.ts";
import { isCheckSetting } from "../../../src/proof/settings/paths.ts";
import { changeOf, type Edits, type Files, manifest } from "./changes.ts";

const read = (before: Files, edits: Edits, command: string) => readSettings(changeOf(before, edits, command));
const TSCONFIG = { "tsconfig.json": '{ "compilerOptions": { "strict": true }, "include": ["src"] }' };
const MAKEFILE = { Makefile: "S = a.c\ntest:\n\tcc $(S)\n\tnode lint.js\n" };
const CMAKE = { "CMakeLists.txt": "add_executable(t t.c a.c)\nadd_test(NAME t COMMAND t)\n" };

test.each<[string, Files, Edits, string]>([
  [
    "a dependency, an export and another script",
    manifest({ test: "jest" }),
    manifest({ test: "jest", start: "node ." }, { exports: "./a.js", dependencies: { a: "1" } }),
    "npm test",
  ],
  [
    "a real script for npm's placeholder",
    manifest({ test: "echo no test specified && exit 1" }),
    manifest({ test: "jest" }),
    "npm test",
  ],
  ["a crate", { "Cargo.toml": "[dependencies]\n" }, { "Cargo.toml": '[dependencies]\nitoa = "1"' }, "cargo test"],
  ["a Python dependency", { "pyproject.toml": "" }, { "pyproject.toml": '[project]\ndependencies = ["a"]' }, "pytest"],
  ["a new workspace", manifest({}, { workspaces: ["a"] }), manifest({}, { workspaces: ["a", "b"] }), "npm test"],
  ["a new package", { "Cargo.toml": "" }, { "more/Cargo.toml": '[package]\nname = "more"' }, "cargo test"],
  ["the product, which the check starts", { "app.js": "1" }, { "app.js": "2" }, "node app.js"],
])("%s is no setting of a check, and is not put back", async (_, before, edits, command) => {
  expect((await read(before, edits, command)).settings).toEqual(new Map());
});

test("every changed script and setting goes back whole, whether or not reading sees what it does", async () => {
  const before = {
    ...manifest({ test: "sh ci/all && node lint.js" }),
    "ci/all": "a",
    "lint.js": "1",
    ...TSCONFIG,
    ...MAKEFILE,
  };
  const edits: Edits = {
    "ci/all": "b",
    "lint.js": "2",
    "pytest.ini": "[pytest]",
    "tsconfig.json": "{}",
    Makefile: null,
  };
  expect(Object.fromEntries((await read(before, edits, "npm test")).settings)).toStrictEqual({
    "ci/all": "a",
    "lint.js": "1",
    "pytest.ini": undefined,
    ...TSCONFIG,
    ...MAKEFILE,
  });
});

test("the settings of an unknown tool go back, by their name or by the option that names them", async () => {
  const before = { ".spellrc.json": "1", "words/all.txt": "1", "data.json": "1" };
  const edits = { ".spellrc.json": "2", "words/all.txt": "2", "data.json": "2" };
  const { settings } = await read(before, edits, "npx spell --config=words/all.txt data.json");
  expect([...settings.keys()]).toEqual([".spellrc.json", "words/all.txt"]);
});

test("a build tool's wrapper goes back, and a new file with the name of a program is taken away", async () => {
  const { settings } = await read(
    { mvnw: "1" },
    { mvnw: "2", "bin/pytest": "", "bin/shop": "" },
    "./mvnw test && pytest && shop",
  );
  expect(Object.fromEntries(settings)).toStrictEqual({ mvnw: "1", "bin/pytest": undefined });
});

test("package.json gets its scripts and settings back, loses new hooks, and keeps the product's fields", async () => {
  const before = manifest({ test: "jest", posttest: "eslint ." }, { jest: { bail: 1 } });
  const after = manifest({ pretest: "a", test: "b", gen: "c" }, { dependencies: { a: "1" }, jest: {}, unknownTool: 1 });
  const { settings } = await read(before, after, "npm test");
  expect(JSON.parse(settings.get("package.json")!)).toEqual({
    scripts: { test: "jest", posttest: "eslint .", gen: "c" },
    dependencies: { a: "1" },
    jest: { bail: 1 },
  });
});

test.each<[string, Files, Edits, string, string | undefined]>([
  ["a compiler's target", TSCONFIG, { "tsconfig.json": ["true", 'true, "target": "es2022"'] }, "tsc", "setting"],
  ["a compiler's strictness", TSCONFIG, { "tsconfig.json": ["true", 'false, "target": "es2022"'] }, "tsc", undefined],
  ["a source in a Makefile", MAKEFILE, { Makefile: ["a.c", "a.c b.c"] }, "make test", "script"],
  [
    "a source and a pipe",
    MAKEFILE,
    { Makefile: ["$(S)\n\tnode lint.js", "$(S) b.c\n\tnode lint.js | awk 1"] },
    "make test",
    undefined,
  ],
  [
    "a source and an option",
    MAKEFILE,
    { Makefile: ["$(S)\n\tnode lint.js", "$(S) b.c\n\tnode lint.js -w"] },
    "make test",
    undefined,
  ],
  ["a source in CMake", CMAKE, { "CMakeLists.txt": ["a.c", "a.c b.c"] }, "ctest", "script"],
  [
    "a test that CMake loses",
    CMAKE,
    { "CMakeLists.txt": ["a.c)\nadd_test", "a.c b.c)\n# add_test"] },
    "ctest",
    undefined,
  ],
  ["a build step", manifest({ test: "jest" }), manifest({ test: "node gen.js && jest" }), "npm test", "script"],
  ["another runner", manifest({ test: "jest" }), manifest({ test: "vitest run" }), "npm test", "script"],
  [
    "an unknown setting",
    { "pyproject.toml": "" },
    { "pyproject.toml": '[tool.poe.tasks]\ntest = "a"' },
    "poe test",
    undefined,
  ],
])("whether %s may be needed to build the new code", async (_, before, edits, command, change) => {
  const { settings, buildChanges } = await read(before, edits, command);
  const [path] = Object.keys(edits);
  expect({ isPutBack: settings.has(path), change: buildChanges.get(path) }).toEqual({ isPutBack: true, change });
});

test("a check's settings are known by their names", () => {
  const settings = ["package.json", "api/Makefile", "tsconfig.build.json", ".cargo/config.toml", "pytest.ini"];
  const others = ["src/index.js", "config.toml", "README.md", "node_modules/a/package.json"];
  expect([...settings, ...others].filter(isCheckSetting)).toEqual(settings);
});
