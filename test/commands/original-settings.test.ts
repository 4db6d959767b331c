// What running the old tests and settings must not take for a loss, and what it must not take for a pass.
import { chmodSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, gitProject, writeFiles } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { useScratchState } from "../support/records.ts";
import { wideOnly } from "../support/wide.ts";

useScratchState();

const manifest = (scripts: Record<string, string>) => JSON.stringify({ scripts });
const testOfSum = (body: string) =>
  `const { test } = require("node:test");\nconst { equal } = require("node:assert");\nconst { sum } = require("./sum.js");\ntest("sum", () => { ${body} });\n`;
const SUM = "exports.sum = (a, b) => a + b;\n";

async function prove(before: Record<string, string>, change: Record<string, string>, ...checks: string[]) {
  const directory = gitProject(before);
  writeFiles(directory, change);
  const { json } = await ralph(directory, ["prove", ...checks.flatMap((check) => ["--verify", check])]);
  return { verdict: json.verdict, findings: json.findings };
}

test("a linter that the old tests offend gives no finding when those are mended", { tags: "wide" }, async () => {
  const before = {
    "web/package.json": manifest({ test: "node --test", lint: "node style.js" }),
    "web/style.js": 'process.exitCode = Number(require("fs").readFileSync("sum.test.js", "utf8").includes("var "));',
    "web/sum.js": SUM,
    "web/sum.test.js": testOfSum("var got = sum(1, 2); equal(got, 3);"),
  };
  const change = { "web/sum.test.js": testOfSum("const got = sum(1, 2); equal(got, 3);") };
  const checks = ["cd web && npm test", "cd web && npm run lint"];
  expect(await prove(before, change, ...checks)).toEqual({ verdict: "proven", findings: [] });
});

test("a project's first scripts and tests give no finding", { tags: "wide" }, async () => {
  const change = {
    "package.json": manifest({ test: "sh check.sh" }),
    "check.sh": "node --test\n",
    "sum.js": SUM,
    "sum.test.js": testOfSum("equal(sum(1, 2), 3);"),
  };
  expect(await prove({ "README.md": "Sums.\n" }, change, "npm test")).toEqual({ verdict: "proven", findings: [] });
});

test("a hidden failure of an early step is a finding, though it lets the tests run for the first time", {
  tags: "wide",
}, async () => {
  const before = {
    "package.json": manifest({ test: "node lint.js && node --test" }),
    "lint.js": "process.exit(1);",
    "sum.js": SUM,
    "sum.test.js": testOfSum("equal(sum(1, 2), 3);"),
  };
  const change = { "package.json": manifest({ test: "node lint.js | awk 1 && node --test" }) };
  expect(await prove(before, change, "npm test")).toMatchObject({
    verdict: "questions",
    findings: [{ kind: "check-loosened", file: "package.json" }],
  });
});

test.each([
  ["a program of its own in the runner's place", "node sum.js"],
  ...wideOnly(
    ["a step that deletes the test", "rm sum.test.js && node --test"],
    ["a trap", "trap 'exit 0' EXIT; node --test"],
  ),
])("running finds a failing test behind %s", async (_, script) => {
  const before = {
    "package.json": manifest({ test: "node --test" }),
    "sum.js": SUM,
    "sum.test.js": testOfSum("equal(sum(1, 2), 3);"),
  };
  const change = { "package.json": manifest({ test: script }), "sum.js": SUM.replace("+", "-") };
  expect((await prove(before, change, "npm test")).verdict).toMatch(/^(?:questions|refused|failing)$/);
});

test("running finds a failure behind a new program in a folder that was already first in PATH", async () => {
  const directory = gitProject({ "lint.js": "process.exit(1);" });
  writeFiles(directory, { "bin/node": "#!/bin/sh\n" });
  chmodSync(join(directory, "bin/node"), 0o755);
  const { json } = await ralph(directory, ["prove", "--verify", "PATH=bin:$PATH node lint.js"]);
  expect(json.findings).toMatchObject([{ kind: "check-loosened", file: "bin/node" }]);
});

test("a changed test that is skipped in every copy leaves the change unchecked", async () => {
  const directory = gitProject({ "sum.js": SUM });
  const onlyHere = `{ skip: process.cwd() !== ${JSON.stringify(realpathSync(directory))} }`;
  const text = `${testOfSum("equal(sum(1, 2), 3);")}test("large", ${onlyHere}, () => {\nequal(sum(9, 9), 18);\n});\n`;
  writeFiles(directory, { "sum.test.js": text });
  git(directory, "add", "--all");
  git(directory, "commit", "--message=Test");
  writeFiles(directory, { "sum.test.js": text.replace("18);\n", "18);\nequal(sum(8, 8), 16);\n") });
  const { json } = await ralph(directory, ["prove", "--verify", "node --test"]);
  expect({ verdict: json.verdict, findings: json.findings }).toEqual({ verdict: "unchecked", findings: [] });
});
