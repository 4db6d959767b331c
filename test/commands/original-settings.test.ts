// What running the old tests and settings must not take for a loss, and what it must not take for a pass.
import { expect, test } from "vitest";
import { gitProject, writeFiles } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { useScratchState } from "../support/records.ts";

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

test("a linter that the old tests offend gives no finding when those are mended", async () => {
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

test("a project's first scripts and tests give no finding", async () => {
  const change = {
    "package.json": manifest({ test: "sh check.sh" }),
    "check.sh": "node --test\n",
    "sum.js": SUM,
    "sum.test.js": testOfSum("equal(sum(1, 2), 3);"),
  };
  expect(await prove({ "README.md": "Sums.\n" }, change, "npm test")).toEqual({ verdict: "proven", findings: [] });
});

test("a hidden failure of an early step is a finding, though it lets the tests run for the first time", async () => {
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
