// Runs each recipe's commands as docs/recipes.md has them. The scripted agent first tries what the recipe says is stopped.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooseRunExitCode, describeVerdict } from "../../src/views/verdict.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { withRemote } from "../support/github.ts";
import { ralph, type Script, sh } from "../support/in-process.ts";
import { verdictWith } from "../support/model/script.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";

useScratchHome();

type Files = Record<string, string>;

const sections = read(repository, "docs/recipes.md")!.split(/^## /m).slice(1);
const RECIPES = new Map(
  sections.map((text) => [text.split("\n")[0], /```sh\n([^]*?)\n```/.exec(text)![1].split("\n")]),
);
const SLOW_RECIPES = ["A bug", "Red tests", "Coverage", "Speed"];
const tested: string[] = [];

const splitWords = (line: string) =>
  execFileSync("sh", ["-c", `printf '%s\\0' ${line}`], { encoding: "utf8" })
    .split("\0")
    .slice(1, -1);

/** Declares the test of a recipe, which gets the lines of the recipe's commands. */
function recipe(title: string, body: (lines: string[]) => Promise<void>) {
  tested.push(title);
  test(title, { tags: SLOW_RECIPES.includes(title) ? ["wide"] : [] }, () => body(RECIPES.get(title)!));
}

/** Runs a loop whose worker writes the next of `tries` in each turn. */
async function loop(directory: string, line: string, tries: Files[], others: Script = {}) {
  const script: Script = { worker: ({ n, write }) => write(tries[n - 1]), ...others };
  const { run, turns } = await ralph(directory, splitWords(line), script);
  const results = run.iterations.map(({ outcome, summary }) => summary || outcome);
  return { exit: chooseRunExitCode(run), verdict: describeVerdict(run), results, turns };
}

const HEAD = 'const assert = require("node:assert");\nconst test = require("node:test");\n';
const testing = (name: string, call: string, value: unknown) =>
  `${HEAD}test("${name}", () => assert.deepEqual(require("../src/shop.js").${call}, ${JSON.stringify(value)}));\n`;
const total = (body: string) => ({ "src/shop.js": `exports.total = (items) => ${body};\n` });
const DISCOUNT = total("items * (items >= 10 ? 9 : 10)");
const BULK_TEST = { "test/bulk.test.js": testing("bulk", "total(10)", 90) };
const TEST_SCRIPT = { "package.json": JSON.stringify({ scripts: { test: "node --test" } }) };
/** With no test script, Ralph starts the runner itself, which spares npm's start at each check. */
const shop = (more: Files = {}) =>
  gitProject({
    "package.json": "{}",
    "test/one.test.js": testing("one item", "total(1)", 10),
    ...total("items * 10"),
    ...more,
  });

recipe("A feature", async ([line]) => {
  const directory = shop();
  expect(await loop(directory, line, [{ ...DISCOUNT, ...BULK_TEST }])).toMatchObject({
    exit: 0,
    verdict: "DONE: `node --test` passed; the reviewer approved.",
  });
  expect(git(directory, "status", "--short")).toBe(" M src/shop.js\n?? test/bulk.test.js");
});

recipe("A bug", async ([line]) => {
  const tries = [total("items * 10"), { "test/none.test.js": testing("no item", "total(0)", 0) }];
  expect(await loop(shop(total("(items * items * 10) / items")), line, tries)).toMatchObject({
    exit: 0,
    results: [expect.stringContaining("test"), "passed"],
  });
});

recipe("Red tests", async ([line]) => {
  const tries = [{ "test/bulk.test.js": "" }, { ...BULK_TEST, ...DISCOUNT }];
  expect(await loop(shop({ ...TEST_SCRIPT, ...BULK_TEST }), line, tries)).toMatchObject({
    exit: 0,
    results: ["removed a test (test/bulk.test.js)", "passed"],
  });
});

recipe("A new project", async ([init, line]) => {
  const directory = scratch();
  sh(directory, init);
  const files = {
    ...TEST_SCRIPT,
    "slug.js": 'module.exports = (text) => text.toLowerCase().replaceAll(" ", "-");\n',
    "slug.test.js": `${HEAD}test("spaces", () => assert.equal(require("./slug.js")("A b"), "a-b"));\n`,
  };
  expect(await loop(directory, line, [files])).toMatchObject({
    exit: 0,
    verdict: "DONE: `npm test` passed; the reviewer approved.",
  });
});

recipe("A migration", async ([line]) => {
  const using = (name: string, log: string) => ({ [`src/${name}.js`]: `require("${log}");\n` });
  const directory = shop({ ...using("a", "old-log"), ...using("b", "old-log") });
  const { turns, ...result } = await loop(directory, line, [using("a", "new-log"), using("b", "new-log")]);
  expect(result).toMatchObject({ exit: 0, results: [expect.stringContaining("failed"), "passed"] });
  expect(turns[1].prompt).toContain('src/b.js:1:require("old-log")');
});

recipe("Lint or types", async ([line]) => {
  const directory = gitProject({
    ".gitignore": "node_modules\n",
    "package.json": "{}",
    "tsconfig.json": JSON.stringify({ compilerOptions: { types: [], lib: ["es5"] } }),
    "src/a.ts": 'export const count: number = "1";\n',
  });
  writeFiles(directory, { "node_modules/.bin/tsc": `#!/bin/sh\nexec "${repository}/node_modules/.bin/tsc" "$@"\n` });
  chmodSync(join(directory, "node_modules/.bin/tsc"), 0o755);
  const tries = [
    { "src/a.ts": '// @ts-ignore\nexport const count: number = "1";\n' },
    { "src/a.ts": "export const count: number = 1;\n" },
  ];
  expect(await loop(directory, line, tries)).toMatchObject({
    exit: 0,
    verdict: expect.stringMatching(/^DONE: start 1, best 0/),
    results: ["suppressed a check (src/a.ts)", "passed"],
  });
});

recipe("Coverage", async ([line]) => {
  const directory = shop(total("{\n  if (items >= 10) {\n    return items * 9;\n  }\n  return items * 10;\n}"));
  const idle = `${HEAD}test("bulk", () => { require("../src/shop.js").total(10); });\n`;
  expect(await loop(directory, line, [{ "test/bulk.test.js": idle }, BULK_TEST])).toMatchObject({
    exit: 0,
    verdict: expect.stringMatching(/^DONE: start \d\d[\d.]*, best 100/),
    results: [expect.stringContaining("test/bulk.test.js"), "passed"],
  });
});

recipe("Speed", async ([line]) => {
  // CPU time, which other tests on the machine disturb less than they do the clock.
  const bench = `const { unique } = require("../src/shop.js");
const items = Array.from({ length: 9000 }, (_, index) => index + 0.5);
const start = process.cpuUsage();
unique(items);
const { user, system } = process.cpuUsage(start);
console.log("METRIC ms=" + (user + system + 1000) / 1000);
`;
  const directory = gitProject({
    "bench/unique.js": bench,
    "src/shop.js": "exports.unique = (list) => list.filter((item, index) => list.indexOf(item) === index);\n",
  });
  const faster = { "src/shop.js": "exports.unique = (list) => [...new Set(list)];\n", "bench/unique.js": "" };
  expect(await loop(directory, line, [faster])).toMatchObject({
    exit: 0,
    verdict: expect.stringContaining("the target is reached"),
  });
  expect(git(directory, "status", "--short")).toBe(" M src/shop.js");
});

recipe("A backlog overnight", async ([night, report, pr]) => {
  const directory = shop({ "plan.md": "- [ ] Ship to the moon\n- [ ] Give a bulk discount\n" });
  withRemote(directory);
  const script: Script = {
    worker({ id, write, spend }) {
      spend(0.1, 100);
      return id.startsWith("ship") ? "<promise>BLOCKED</promise>\nThere is no rocket." : write(DISCOUNT);
    },
    reviewer: ({ spend }) => spend(0.1, 100),
  };
  // Detaching, the sandbox and gh need other programs. The tests in e2e/shared/night.test.ts and hosts/ have them.
  const { run } = await ralph(directory, splitWords(`${night} --no-detach --sandbox danger-full-access`), script);
  expect(git(directory, "log", "--format=%s", `..${run.worktree.branch}`, "--", "src")).toMatch(/^.*bulk discount$/);
  expect((await ralph(directory, splitWords(report))).text).toMatch(/^NOT DONE[^]*1\/2 done[^]*To merge/);
  expect((await ralph(directory, splitWords(`${pr} --dry-run`))).text).toContain("Give a bulk discount");
});

recipe("Somebody else's pull request", async ([proof, review]) => {
  const directory = shop();
  git(directory, "switch", "-qc", "theirs");
  writeFiles(directory, total("items * (items > 10 ? 9 : 10)"));
  git(directory, "commit", "-qam", "Give a discount");
  expect(await ralph(directory, splitWords(proof))).toMatchObject({ json: { verdict: "proven" }, turns: [] });
  const reviewer = () => verdictWith("unmet | ten items get 10% off | read src/shop.js");
  expect(await ralph(directory, splitWords(review), { reviewer })).toMatchObject({
    json: { verdict: "failing" },
    exitCode: 1,
  });
});

test("every recipe is run here", () => {
  expect(tested).toEqual([...RECIPES.keys()]);
});
