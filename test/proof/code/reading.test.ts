import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isTestFile, isTestSide } from "../../../src/proof/paths.ts";
import { added, deleted, editor, finds, moved, passes, read } from "./cases.ts";

const one = (name: string, input: number) =>
  `test("${name}", () => {\n  expect(half(${input * 2})).toBe(${input});\n});\n`;
const [A, B] = [one("a", 11), one("b", 13)];
const PATH = "test/half.test.js";
const edit = editor(PATH, `describe("half", () => {\n${A}${B}});\n`);

describe("paths", () => {
  test("knows test files by name and by folder", () => {
    const tests = [
      "src/a.spec.tsx",
      "test/a.mjs",
      "test_a.py",
      "a_test.go",
      "tests/a.rs",
      "src/test/java/A.java",
      "A.Tests/B.cs",
    ];
    const others = [
      "src/latest.js",
      "contest.py",
      "test/a.go",
      "src/lib.rs",
      "test/data.json",
      "node_modules/x/a.test.js",
      "test/fixtures/a.test.js",
      "src/Contest.java",
    ];
    expect([...tests, ...others].filter(isTestFile)).toEqual(tests);
  });

  test("knows what serves only the tests", () => {
    const side = [
      "conftest.py",
      "vitest.setup.ts",
      "src/__mocks__/a.js",
      "pkg/testdata/in.txt",
      "src/snapshots/a.snap",
      "fixtures/people.js",
      "app/fixtures/people.csv",
      "a_test.c",
      "verify.js",
    ];
    const others = [
      "src/a.js",
      "src/fixtures/match.js",
      "setup.py",
      "package.json",
      "node_modules/x/test/a.js",
      "validate.js",
    ];
    expect([...side, ...others].filter((path) => isTestSide(path, ["node verify.js"]))).toEqual(side);
  });
});

describe("successions", () => {
  const cases = {
    "a new title": [edit('"a"', '"c"'), ["half a > half c"]],
    "a new title of the suite": [edit('"half"', '"halves"'), ["half a > halves a", "half b > halves b"]],
    "a renamed file": [moved("test/old.test.js", PATH, A), ["a > a"]],
    "a table": [
      edit(A + B, 'test.each([[22, 11], [26, 13]])("of %i", (n, h) => { expect(half(n)).toBe(h); });'),
      ["half a > half of *", "half b > half of *"],
    ],
    "a duplicate in the same file": [editor(PATH, A + one("same", 11))(one("same", 11), ""), ["same > a"]],
    "a split": [
      editor(PATH, A.replace("});", "  expect(half(26)).toBe(13);\n});"))(
        '"a"',
        '"c"',
        "  expect(half(26))",
        '});\ntest("d", () => {\n  expect(half(26))',
      ),
      ["a > c, d"],
    ],
    "a renamed subtest": [
      editor("a_test.go", 'package a\nfunc TestA(t *testing.T) {\n\tt.Run("x y", func(t *testing.T) { f(t) })\n}\n')(
        "x y",
        "z",
      ),
      ["TestA x y > TestA z"],
    ],
  } satisfies Record<string, [Parameters<typeof read>[0], string[]]>;

  test.each(Object.entries(cases))("follows %s", async (_, [change, expected]) => {
    const { findings, successions } = await read(change);
    const lines = successions.map(
      ({ old, now }) =>
        `${old.titles.join(" ")} > ${now
          .map(({ titles }) => titles.join(" "))
          .sort()
          .join(", ")}`,
    );
    expect({ findings, lines: lines.sort() }).toEqual({ findings: [], lines: expected });
  });

  test("gives none for a test that an easier one replaced", async () => {
    expect((await read(edit(B, one("c", 0)))).successions).toEqual([]);
  });
});

test("says where a finding is, and which run can answer it", async () => {
  const place = { file: PATH, titles: ["half", "b"] };
  const only = async (...pairs: string[]) =>
    (await read(edit(...pairs))).findings.map(({ message: _, ...rest }) => rest);
  expect(await only(B, "")).toEqual([{ kind: "test-gone", ...place, line: 5, answeredBy: "ledger" }]);
  expect(await only("toBe(13)", "toBe(14)")).toEqual([
    { kind: "expectation-changed", ...place, line: 6, answeredBy: "originals" },
  ]);
  expect(await only("toBe(13)", "toBeDefined()")).toEqual([{ kind: "test-weakened", ...place, line: 6 }]);
  expect(await only('test("b"', 'test.fails("b"')).toEqual([{ kind: "test-skipped", ...place, line: 5 }]);
});

describe("snapshots and unknown tests", () => {
  const SNAPSHOT = 'exports[`a 1`] = `\n"eleven"\n`;\n';
  const snapshot = editor("test/__snapshots__/half.test.js.snap", SNAPSHOT);
  const LUA = "it('halves', function() assert.same(11, half(22)) end)";
  finds({
    "an edited snapshot": [snapshot("eleven", "twelve"), "expectation-changed…eleven…twelve"],
    "a deleted snapshot": [deleted(snapshot().path, SNAPSHOT), "expectation-changed…deleted"],
    "a deleted test in another language": [deleted("spec/half_spec.lua", LUA), "test-gone"],
    "a deleted test in an unknown form": [deleted(PATH, 'cases(half, { "even": [22, 11] });'), "test-gone"],
  });
  passes({
    "a new snapshot": snapshot(SNAPSHOT, `${SNAPSHOT}\nexports[\`b 1\`] = \`13\`;\n`),
    "a renamed snapshot": snapshot("a 1", "c 1"),
    "a moved test in another language": [deleted("spec/half_spec.lua", LUA), added("spec/math_spec.lua", LUA)],
  });
});

test("names the tests that it could not read", async () => {
  const { gaps } = await read([editor("test/half_test.c", "int a;")("a", "b"), edit("});\n});", "")]);
  expect(gaps).toEqual([
    "tests in a language that has no grammar (test/half_test.c)",
    `tests that do not parse (${PATH})`,
  ]);
});

test("finds nothing in a blank line at the end of a file, whatever the file holds", async () => {
  const pieces = [
    "test(",
    'it.skip("a", () => {',
    "expect(",
    "assert ",
    "def test_a():\n ",
    "func TestA(t) {\n",
    "#[test] fn a() {",
    "return;",
    "try {",
    "if x {\nt.Fatal(",
    "cases = [",
    "exit(0)",
    "a",
    " ",
    "\n",
    '"é"',
    "}",
    ")",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((chosen) => `${chosen.join("")}\n`);
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom("a.test.js", "test_a.py", "a_test.go", "src/a.rs"),
      texts,
      async (path, before) => {
        expect((await read({ path, before, after: `${before}\n` })).findings).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 150 },
  );
});

test("finds the one test that is gone among many that were renamed", { timeout: 60_000 }, async () => {
  const tests = (prefix: string, count: number) =>
    Array.from({ length: count }, (_, n) => one(`${prefix}${n}`, n + 5)).join("");
  const { findings, successions } = await read({ path: PATH, before: tests("a", 500), after: tests("b", 499) });
  expect({ titles: findings.map(({ titles }) => titles), successions: successions.length }).toEqual({
    titles: [["a499"]],
    successions: 499,
  });
});

test("gets through code that is nested very deeply", async () => {
  const deep = `const list = ${"[".repeat(10_000)}${"]".repeat(10_000)};\n`;
  const { findings } = await read({ path: PATH, before: deep + A + B, after: deep + A });
  expect(findings.map(({ titles }) => titles)).toEqual([["b"]]);
});
