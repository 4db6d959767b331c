import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createSummary } from "../../../src/proof/output/summary.ts";

const fixture = (name: string) => readFileSync(new URL(`../../fixtures/output/${name}.txt`, import.meta.url), "utf8");
const noise = (lines: number) => Array.from({ length: lines }, (_, index) => `loading module ${index}\n`).join("");

function summaryOf(...chunks: string[]) {
  const summary = createSummary();
  for (const chunk of chunks) summary.push(chunk);
  return summary.finish();
}

/** Each was captured three times: twice as it was, and once with another wrong result. */
const RUNNERS = [
  ["node-tap", "/project/test/add.test.js", "-1 !== 5"],
  ["node-spec", "test/add.test.js", "-1 !== 5"],
  ["vitest", "test/add.test.js", "expected -1 to be 5"],
  ["jest", "test/add.test.js", "Received: -1"],
  ["mocha", "test/add.test.js", "-1 !== 5"],
  ["pytest", "tests/test_calc.py", "assert -1 == 5"],
  ["go", "calc_test.go", "got -1, want 5"],
  ["cargo", "tests/add.rs", "left: -1"],
];

test.each(RUNNERS)("reads the failures of %s", (name, file) => {
  expect(summaryOf(fixture(name))).toMatchObject({ category: "test_failure", failing: 2, files: [file] });
});

test.each(RUNNERS)("tells the same failure of %s from a changed one", (name) => {
  const [first, again, changed] = [name, `${name}.again`, `${name}.changed`].map(fixture);
  expect(again).not.toBe(first);
  expect(summaryOf(again!).fingerprint).toBe(summaryOf(first!).fingerprint);
  expect(summaryOf(changed!).fingerprint).not.toBe(summaryOf(first!).fingerprint);
});

test.each(RUNNERS)("finds the error of %s between a banner and a trailer", (name, _, error) => {
  const { excerpt } = summaryOf(noise(500), fixture(name), noise(500), "the end");
  expect(excerpt).toContain(error);
  expect(excerpt).toMatch(/the end$/);
  expect(excerpt.length).toBeLessThanOrEqual(6000);
});

test.each([
  ["tsc", "type_error", undefined],
  ["eslint", "lint_error", undefined],
  ["biome", "lint_error", undefined],
  ["vite", "build_error", undefined],
  ["esbuild", "build_error", undefined],
  ["go-build", "build_error", undefined],
  ["cargo-build", "build_error", undefined],
  ["unittest", "test_failure", 2],
  ["vitest-colour", "test_failure", 2],
  ["vitest-timeout", "timeout", 1],
])("takes %s for a %s", (name, category, failing) => {
  const summary = summaryOf(fixture(name));
  expect({ category: summary.category, failing: summary.failing }).toEqual({ category, failing });
});

test("does not go by bare words", () => {
  expect(summaryOf("> vitest && eslint && tsc --build\nno timeout set\n").category).toBe("unknown");
  expect(summaryOf().category).toBe("unknown");
});

test("adds up several runners", () => {
  expect(summaryOf(fixture("jest"), fixture("pytest"))).toMatchObject({
    failing: 4,
    files: ["test/add.test.js", "tests/test_calc.py"],
  });
});

test("keeps a short output whole, without control characters", () => {
  expect(summaryOf("\x1b[3", "1mred\x1b[0m\x07\r\n\n  next\n").excerpt).toBe("red\n\n  next");
});

test("ignores order, times, process ids, ports and temporary paths", () => {
  const run = (n: number) => [
    `2025-01-0${n}T10:00:0${n}.123Z pid ${n}1 on localhost:400${n}`,
    `Error: no /tmp/run-${n}x/a (${n}.5s)`,
  ];
  expect(summaryOf(run(1).join("\n")).fingerprint).toBe(summaryOf(run(2).reverse().join("\n")).fingerprint);
});

test("sees that one of two like errors was mended", () => {
  const error = (line: number) => `a.ts(${line},1): error TS2304: Cannot find name 'x'.\n`;
  expect(summaryOf(error(1), error(2)).fingerprint).not.toBe(summaryOf(error(1)).fingerprint);
  expect(summaryOf(error(2)).fingerprint).toBe(summaryOf(error(1)).fingerprint);
});

test("prefers a runner's report to errors that passing tests log", () => {
  const logged = noise(500).replaceAll("loading", "error in");
  expect(summaryOf(logged, fixture("jest"), noise(500)).excerpt).toContain("Received: -1");
});

/** Each layout of a problem in line `n` of a file, as the tool prints it. */
const LAYOUTS: Record<string, (file: string, n: number, rule: number, message: string) => string> = {
  ruff: (file, n, rule, message) => `F40${rule} ${message}\n --> ${file}.py:${n}:1\n  |\n${n} | import os\n  | ^^\n\n`,
  rustc: (file, n, rule, message) => `error[E030${rule}]: ${message}\n --> ${file}.rs:${n}:1\n  |\nhelp: mend it\n\n`,
  tsc: (file, n, rule, message) => `${file}.ts(${n},1): error TS230${rule}: ${message}\n`,
  mypy: (file, n, rule, message) =>
    `${file}.py:${n}: error: ${message}  [rule-${rule}]\n${file}.py:${n}: note: See it\n`,
  eslint: (file, n, rule, message) => `\n/project/${file}.js\n  ${n}:1  error  ${message}  rule-${rule}\n`,
  go: (file, n, _, message) => `./${file}.go:${n}:1: ${message}\n`,
  gcc: (file, n, _, message) => `${file}.c: In function ‘f’:\n${file}.c:${n}:1: error: ${message}\n  ${n} | f();\n`,
  javac: (file, n, _, message) => `${file}.java:${n}: error: ${message}\nint a = b;\n        ^\n`,
  maven: (file, n, _, message) => `[ERROR] /project/${file}.java:[${n},1] ${message}\n`,
  shellcheck: (file, n, rule, message) =>
    `\nIn ${file}.sh line ${n}:\necho $a\n     ^-- SC200${rule} (info): ${message}\n`,
};
const MESSAGES = ["the name `NAME` is never used", "no way leads to NAME", "a value is missing for 'NAME'"];

/** 282 problems in 7 files. The third kind comes once, in the middle. */
function listProblems(layout: (typeof LAYOUTS)[string]): string {
  const problems = Array.from({ length: 282 }, (_, n) => {
    const rule = n === 140 ? 2 : n % 2;
    return layout(`part${n % 7}`, n + 1, rule, MESSAGES[rule].replace("NAME", `item${n}`));
  });
  return `${problems.join("")}Found 282 errors.\n`;
}

test.each(Object.keys(LAYOUTS))("counts the problems that %s lists, and shows one of each kind", (tool) => {
  const { excerpt } = summaryOf(listProblems(LAYOUTS[tool]));
  expect(excerpt).toMatch(/^\[A sample of 282 problems, of 3 kinds, in 7 files\.[^]*\nFound 282 errors\.$/);
  expect(excerpt.match(/^\d+(?=× )/gm)).toEqual(["140", "141", "1"]);
  expect(excerpt).toMatch(/^1× .*part0\.\w+\D+141.*a value is missing for 'item140'/m);
  expect(excerpt.length).toBeLessThanOrEqual(6000);
});

test("shows each wording, in whole lines, where it does not know the layout", () => {
  const output = listProblems((file, n, _, message) => `${file} at ${n} >> ${message}\n`);
  const { excerpt } = summaryOf(output);
  expect(excerpt).toMatch(/a value is missing for 'item140'[^]*Found 282 errors\.$/);
  expect(excerpt.split("\n").filter((line) => !output.split("\n").includes(line) && line !== "[…]")).toEqual([]);
});

test("a linter's warnings crowd out neither a failing test nor the error of a later step", () => {
  const warnings = listProblems((file, n, _, message) => `${file}.c:${n}:1: warning: ${message}\n`);
  expect(summaryOf(warnings, fixture("jest")).excerpt).toContain("Received: -1");
  expect(summaryOf(warnings, "ld: error: no main\n", noise(500)).excerpt).toContain("ld: error: no main");
});

test("finds a failure in the middle of 200 MB", () => {
  const filler = Array(1000).fill(noise(5000));
  const summary = summaryOf(...filler, fixture("go"), ...filler);
  expect(summary).toMatchObject({ category: "test_failure", failing: 2 });
  expect(summary.excerpt).toContain("got -1, want 5");
});

test("takes one line that is longer than any string can be", () => {
  const { excerpt } = summaryOf(...Array(600).fill("x".repeat(1_000_000)), "😀 the end");
  expect(excerpt).toMatch(/😀 the end$/);
  expect(excerpt.length).toBeLessThanOrEqual(6000);
});

test("gives a bounded, well-formed excerpt however the output is cut into chunks", () => {
  const piece = fc.tuple(fc.constantFrom("😀", "a", "\n", "Error: x\n", "FAIL 😀", "ok 1\n", "\x00"), fc.nat(900));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), fc.nat(5000), (pieces, cut) => {
      const text = pieces.map(([part, count]) => part.repeat(count)).join("");
      const summary = summaryOf(text.slice(0, cut), text.slice(cut));
      expect(summary.excerpt.length).toBeLessThanOrEqual(6000);
      expect(summary.excerpt).not.toMatch(/\p{Cs}|[^\P{Cc}\n]/u);
      expect(summary).toEqual(summaryOf(text));
    }),
    { seed: 1, numRuns: 60 },
  );
});
