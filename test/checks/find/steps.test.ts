import { expect, test } from "vitest";
import { findUnreachedStep } from "../../../src/checks/find/steps.ts";
import { type Files, makeSite, npm } from "./site.ts";

const workspace = (script: string): Files => ({
  ...npm({ test: script }, "", { workspaces: ["packages/*"] }),
  ...npm({ test: "jest" }, "packages/a"),
  ...npm({ test: "jest" }, "packages/b"),
});
const JEST = ["jest test/a.js"];
const FIRST = ["jest packages/a/test/a.js"];
const BOTH = [...FIRST, "jest packages/b/test/a.js"];

/** Each of `listed` is a runner and the file of one failed test. */
function findStep(files: Files, command: string, listed: string[]): Promise<string | undefined> {
  const tests = listed.map((line) => {
    const [runner = "", file] = line.split(" ");
    return { runner, file, titles: ["a"], outcome: "failed" as const };
  });
  return findUnreachedStep(makeSite(files), command, { tests, irregularities: [], gaps: [] });
}

test.each<[string, string, Files, string[]]>([
  ["tsc", "npm test", npm({ test: "jest && tsc" }), JEST],
  ["eslint .", "npm test", npm({ test: "jest", posttest: "eslint ." }), JEST],
  ["pytest", "jest && pytest", npm({}), JEST],
  ["jest test", "jest test && jest test -c other.json", npm({}), JEST],
  ["node scripts/all.js", "node scripts/all.js", { "scripts/all.js": "" }, JEST],
  ["eslint .", "npm test", npm({ test: "run-p lint unit", lint: "eslint .", unit: "jest" }), JEST],
  [
    "go vet ./...",
    "make check",
    { Makefile: "check: unit vet\nunit:\n\tgo test ./...\nvet:\n\tgo vet ./...\n" },
    ["go a_test.go"],
  ],
  ["just lint", "just check", { justfile: "import 'more.just'\ncheck: unit lint\nunit:\n  jest\n" }, JEST],
  ["jest (in packages/b)", "npm test", workspace("pnpm -r test"), FIRST],
  ["nx run-many -t test (in packages/b)", "npm test", workspace("nx run-many -t test"), FIRST],
  ["the rest of ./gradlew test", "./gradlew test", {}, ["gradle"]],
  ["the rest of mvn verify", "mvn verify", {}, ["maven"]],
])("names `%s` after an old failure in `%s` (%#)", async (step, command, files, listed) => {
  expect(await findStep(files, command, listed)).toBe(step);
});

test("names the body of a loop after an old failure in it", async () => {
  const command = "for file in test/*.js; do node --test $file || exit 1; done";
  expect(await findStep(npm({}), command, ["node:test test/a.js"])).toContain("node --test");
});

test.each<[string, Files, string[]]>([
  ["npm test", npm({ test: "jest" }), JEST],
  ["npm test", npm({ pretest: "tsc", test: "eslint . && c8 jest", posttest: "rm -rf tmp" }), JEST],
  ["node test/a.js", npm({}), ["node:test test/a.js"]],
  ["jest; pytest", npm({}), [...JEST, "pytest test_a.py"]],
  ["cd api && uv run --frozen python -m pytest", { "api/test_a.py": "" }, ["pytest api/test_a.py"]],
  ["npm test", workspace("pnpm -r --no-bail test"), BOTH],
  ["npm test", workspace("nx run-many -t test"), BOTH],
  ["./gradlew test --continue --rerun-tasks", {}, ["gradle"]],
  [
    'build=$(mktemp -d) && cmake -S . -B "$build" && cmake --build "$build" && ctest --test-dir "$build"',
    {},
    ["ctest"],
  ],
])("names no step of `%s` when the list shows that all ran (%#)", async (command, files, listed) => {
  expect(await findStep(files, command, listed)).toBeUndefined();
});
