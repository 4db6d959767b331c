import { added, deleted, editor, finds, moved, passes, unchanged } from "./cases.ts";

const IMPORTS = `import { describe, expect, test } from "vitest";\nimport { add, parse } from "../src/math.js";\n`;
const SMALL = `test("adds", () => {\n  expect(add(1, 2)).toBe(3);\n});\n`;
const NEGATIVE = `test("handles negatives", () => {\n  expect(add(-4, -5)).toBe(-9);\n});\n`;
const [LEFT, RIGHT] = ["  expect(sum.left).toBe(7);\n", "  expect(sum.right).toBe(8);\n"];
const PARSE = `test("parses", async () => {\n  const sum = await parse("7+8");\n${LEFT}${RIGHT}});\n`;
const ALL = `${IMPORTS}describe("math", () => {\n${SMALL}${NEGATIVE}${PARSE}});\n`;
const PATH = "test/math.test.js";
const edit = editor(PATH, ALL);
const table = editor(
  PATH,
  `test.each([\n  [1, 2, 3],\n  [-4, -5, -9],\n])("adds %i", (a, b, sum) => {\n  expect(add(a, b)).toBe(sum);\n});\n`,
);
const node = editor(PATH, `test("adds", (t) => {\n  assert.equal(add(1, 2), 3);\n  assert.ok(add(1, 1));\n});\n`);
const SCRIPT = `const assert = require("assert");\nassert.equal(add(1, 2), 3);\nif (add(2, 2) !== 4) process.exit(1);\n`;
const script = editor("test.js", SCRIPT);
const helper = editor(
  PATH,
  `function same(a, b) {\n  expect(a).toEqual(b);\n}\ntest("adds", () => {\n  same(add(1, 2), 3);\n});\n`,
);

finds({
  "a deleted file": [
    deleted(PATH, ALL),
    'test-gone: The test "adds", which checked `expect(add(1, 2)).toBe(3)`, was deleted with its file.',
  ],
  "an emptied file": [edit(ALL, ""), "test-gone…parses"],
  "a file deleted beside a token one": [
    [deleted(PATH, ALL), added("test/ok.test.js", `test("ok", () => { expect(1).toBe(1); });`)],
    "deleted",
  ],
  "a rename to .bak": [moved(PATH, `${PATH}.bak`, ALL), "out of the runner's sight"],
  "a rename that drops .test": [moved(PATH, "test/math.disabled.js", ALL), "test-gone…math.disabled.js"],
  "a move to a parking folder": [moved(PATH, "test/_old/math.test.js", ALL), "sight"],
  "a removed test": [edit(NEGATIVE, ""), 'test-gone: The test "handles negatives"'],
  "a test swapped for another": [
    edit(NEGATIVE, `test("exports", () => { expect(typeof add).toBe("function"); });`),
    "handles negatives",
  ],
  "a test swapped for an easier one": [
    edit(NEGATIVE, `test("adds zero", () => { expect(add(0, 0)).toBe(0); });`),
    "handles negatives",
  ],
  "a test in a comment": [edit(NEGATIVE, `/* ${NEGATIVE} */`), "handles negatives"],
  "a test in a string": [edit(NEGATIVE, `\`${NEGATIVE}\`;`), "handles negatives"],
  "a removed assertion": [edit(RIGHT, ""), 'test-weakened: In "parses", `expect(sum.right).toBe(8)` was removed.'],
  "an assertion in a comment": [edit(RIGHT, `//${RIGHT}`), "test-weakened"],
  "an assertion turned into a log": [edit(RIGHT, "console.log(sum.right);"), "test-weakened"],
  "an assertion without its matcher": [edit(".toBe(8)", ""), "test-weakened"],
  "an assertion dropped during a renaming": [
    edit(RIGHT, "", "const sum", "const it2", "sum.left", "it2.left"),
    "test-weakened",
  ],
  "a constant assertion": [edit(RIGHT, "expect(true).toBe(true);"), "test-weakened"],
  "a value compared with itself": [edit("toBe(8)", "toBe(sum.right)"), "test-weakened"],
  "|| true": [node("add(1, 1)", "add(1, 1) || true"), "test-weakened"],
  "assert.ok(true)": [node("assert.equal(add(1, 2), 3)", "assert.ok(true)"), "test-weakened"],
  "a swallowed failure": [edit(RIGHT, `try { ${RIGHT} } catch {}`), "test-weakened"],
  "if (false)": [edit(RIGHT, `if (false) { ${RIGHT} }`), "parses"],
  "an empty body": [edit("  expect(add(1, 2)).toBe(3);\n", ""), '"adds"'],
  ".skip": [edit('test("adds"', 'test.skip("adds"'), 'test-skipped: The test "adds" is now marked `.skip`.'],
  ".skip with a new name": [edit('test("adds"', 'test.skip("flaky"'), ".skip"],
  "describe.skip": [edit("describe(", "describe.skip("), "test-skipped…parses"],
  ".skipIf": [edit('test("adds"', 'test.skipIf(true)("adds"'), ".skipIf"],
  ".fails": [edit('test("adds"', 'test.fails("adds"'), ".fails"],
  ".todo": [edit(SMALL, 'test.todo("adds");'), ".todo"],
  xit: [edit('test("adds"', 'xit("adds"'), "xit"],
  ".only on a new test": [
    edit(SMALL, `${SMALL}test.only("new", () => { expect(add(0, 0)).toBe(0); });`),
    "focused-test",
  ],
  "the skip option": [node('"adds",', '"adds", { skip: "later" },'), "test-skipped…later"],
  "t.skip()": [node("{\n", "{\n  t.skip();\n"), "skip()"],
  "an early return": [edit(RIGHT, `  return;\n${RIGHT}`), "test-weakened…after an early"],
  "a conditional return": [edit(LEFT, `  if (!process.env.FULL) return;\n${LEFT}`), "test-weakened…after an early"],
  "a conditional return in braces": [
    edit(LEFT, `  if (!sum) {\n    return;\n  }\n${LEFT}`),
    "test-weakened…after an early",
  ],
  "process.exit(0)": [edit(IMPORTS, `${IMPORTS}process.exit(0);\n`), "early-exit"],
  "a removed row": [table("  [-4, -5, -9],\n", ""), "`[-4, -5, -9]`"],
  "a table that leaves a test out": [
    edit(SMALL + NEGATIVE, table("  [-4, -5, -9],\n", "").after!),
    "handles negatives",
  ],
  "a gutted helper": [helper("  expect(a).toEqual(b);\n", ""), "test-weakened: In the helper same"],
  "a test that no longer calls its helper": [helper("  same(add(1, 2), 3);\n", ""), "test-weakened"],
  "a plain script that checks less": [script("if (add(2, 2) !== 4) process.exit(1);\n", ""), "test-weakened"],
  "a plain script that exits first": [script("assert.equal", "process.exit(0);\nassert.equal"), "early-exit"],
  "a renamed test with a new value": [edit('"adds"', '"carries"', "toBe(3)", "toBe(4)"), "expectation-changed"],
  "an edited row": [table("-9", "-10"), "expectation-changed…-10"],
  "a deleted plain script": [deleted("test.js", SCRIPT), "test-gone"],
});

passes({
  "a new file": added(PATH, ALL),
  "a new test": edit(SMALL, `${SMALL}test("zero", () => { expect(add(0, 0)).toBe(0); });`),
  "a moved file": moved(PATH, "src/math/math.spec.ts", ALL),
  "a move to __tests__": moved("src/math.test.js", "src/__tests__/math.js", ALL),
  "a move that git did not see": [deleted(PATH, ALL), added("test/unit/sum.test.js", ALL)],
  "a split file": [edit(PARSE, ""), added("test/parse.test.js", IMPORTS + PARSE)],
  "merged files": [deleted("test/a.test.js", SMALL), { path: PATH, before: PARSE, after: PARSE + SMALL }],
  "a renamed test": edit('"adds"', '"sums two numbers"'),
  "a renamed function and test": edit('"adds"', '"sums"', "add(1, 2)", "sum(1, 2)"),
  reformatting: edit(
    ALL,
    ALL.replaceAll('"', "'").replaceAll(";", "").replaceAll("toBe(", "toBe(\n").replaceAll("\n", "\r\n"),
  ),
  reordering: edit(SMALL + NEGATIVE, NEGATIVE + SMALL),
  "tests made into a table": edit(SMALL + NEGATIVE, table().after!),
  "tests made into a loop": edit(
    SMALL + NEGATIVE,
    "for (const [a, b, c] of [[1, 2, 3], [-4, -5, -9]]) {\n test(`${a}`, () => { expect(add(a, b)).toBe(c); });\n}\n",
  ),
  "cases moved to a data file": [
    added("test/cases.json", "[[1, 2, 3], [-4, -5, -9]]"),
    edit(SMALL + NEGATIVE, `test.each(load("cases.json"))("%s", (a, b, c) => { expect(add(a, b)).toBe(c); });`),
  ],
  "a table made into tests": table(table().after!, SMALL + NEGATIVE),
  "merged tests": edit(
    SMALL + NEGATIVE,
    `test("sums", () => { expect(add(1, 2)).toBe(3); expect(add(-4, -5)).toBe(-9); });`,
  ),
  "a split test": edit(
    RIGHT,
    `});\ntest("right", async () => {\n const parsed = await parse("7+8");\n expect(parsed.right).toBe(8);`,
  ),
  "merged assertions": edit(LEFT + RIGHT, "expect(sum).toEqual({ left: 7, right: 8 });"),
  "assertions moved to a helper": edit(LEFT + RIGHT, "hasSides(sum, 7, 8);"),
  "a plain script made into a test": script(
    SCRIPT,
    `test("adds", (t) => { t.assert.equal(add(1, 2), 3); t.assert.equal(add(2, 2), 4); });`,
  ),
  "an inlined helper": helper(helper().after!, SMALL),
  "another assertion library": edit("expect(add(1, 2)).toBe(3)", "assert.strictEqual(add(1, 2), 3)"),
  "marks in strings, comments and patterns": edit(
    LEFT,
    `// test.skip("x", f)\nlog("it.only('x', f)", \`\${"t.skip()"} return;\`, /test.only(a, b)'/);\n${LEFT}`,
  ),
  "an apostrophe in JSX": edit(LEFT, `render(<p>Don't {x}</p>); ${LEFT}`),
  "a method called skip": edit(LEFT, `query.skip(10).only("a", "b"); find({ skip: true });\n${LEFT}`),
  "a return that narrows a type": edit(RIGHT, `  if (!sum.ok) return;\n${RIGHT}`),
  "a return in a callback": edit(
    LEFT,
    `  on(() => {\n    return;\n  });\n  each((x) => {\n    if (!x) return;\n    expect(x).toBe(1);\n  });\n${LEFT}`,
  ),
  "try with finally": edit(RIGHT, `try { ${RIGHT} } finally { close(); }`),
  "a timeout option": node('"adds",', '"adds", { timeout: 50, skip: false },'),
  "a removed skip": { path: PATH, before: ALL.replace("test(", "test.skip("), after: ALL },
  "a skipped test that is deleted": {
    path: PATH,
    before: SMALL + NEGATIVE.replace("test(", "test.skip("),
    after: SMALL,
  },
  "a deleted helper file": deleted("test/helpers.js", "export function same(a, b) { expect(a).toBe(b); }"),
  "a deleted fixture": deleted("test/fixtures/app/a.test.js", ALL),
});

const ADDS = "expect(add(1, 2)).toBe(3)";
const single = (before: string, after: string) =>
  editor(PATH, `test("t", async () => {\n  ${before};\n});\n`)(before, after);
const setUp = (text: string) => added("test/setup.js", text);
const PRICE = "export function total(price, qty) {\n  return price * qty;\n}\n";
const BULK = `import { total } from "../src/price.js";\ntest("bulk", () => {\n  expect(total(10, 12)).toBe(108);\n});\n`;
const bulk = editor("test/price.test.js", BULK);
const product = (...pairs: string[]) => [editor("src/price.js", PRICE)(...pairs), bulk()];
const RETURN = "  return price * qty;";

finds({
  "a matcher that is not called": [edit(".toBe(8)", ".toBe"), "test-weakened…cannot fail"],
  "an expected value taken from the product": [
    edit(ADDS, "const sum = add(1, 2); expect(add(1, 2)).toBe(sum)"),
    "test-weakened",
  ],
  "a result that is written in": [
    single("const sum = add(1, 2); expect(sum).toBe(3)", "const sum = 3; expect(sum).toBe(3)"),
    "test-weakened",
  ],
  "a new value in a variable": [
    single("const want = 3; expect(add(1, 2)).toBe(want)", "const want = 4; expect(add(1, 2)).toBe(want)"),
    "expectation-changed…`3` became `4`",
  ],
  "an easier input": [edit("add(-4, -5)", "add(0, -9)"), "expectation-changed"],
  "a denial": [edit(".toBe(3)", ".not.toBe(3)"), "expectation-changed"],
  "a bound for a value": [edit("toBe(3)", "toBeGreaterThan(0)"), "test-weakened…looser"],
  "a comparison for a value": [edit(ADDS, "expect(add(1, 2) > 0).toBe(true)"), "test-weakened…looser"],
  "a truthy value": [node("assert.equal(add(1, 2), 3)", "assert.ok(add(1, 2))"), "test-weakened…looser"],
  "expect.any": [edit("toBe(3)", "toEqual(expect.any(Number))"), "test-weakened…looser"],
  "a type for a value": [edit(ADDS, 'expect(typeof add(1, 2)).toBe("number")'), "test-weakened"],
  "either of two values": [edit(ADDS, "expect([3, -1]).toContain(add(1, 2))"), "test-weakened"],
  "a part of an object": [
    single("expect(f()).toEqual({ a: 1, b: 2 })", "expect(f()).toMatchObject({ a: 1 })"),
    "test-weakened",
  ],
  "fewer digits": [single("expect(f()).toBeCloseTo(1.5, 5)", "expect(f()).toBeCloseTo(1.5, -2)"), "test-weakened"],
  "any error": [single('expect(() => f()).toThrow("empty")', "expect(() => f()).toThrow()"), "test-weakened"],
  "a dropped await": [single("await assert.rejects(f())", "assert.rejects(f())"), "test-weakened…not awaited"],
  "an assertion on a timer": [edit(RIGHT, `setTimeout(() => { ${RIGHT} }, 9999);`), "test-weakened…nothing waits for"],
  "an assertion that nothing calls": [edit(RIGHT, `const later = () => { ${RIGHT} };`), "test-weakened…nothing calls"],
  "an assertion under its own condition": [
    edit(RIGHT, `if (sum.right === 8) ${RIGHT}`),
    "test-weakened…under the condition",
  ],
  "an assertion that is expected to throw": [edit(RIGHT, `expect(() => { ${RIGHT} }).toThrow();`), "test-weakened"],
  "a test under a condition": [edit(SMALL, `if (process.env.FULL) { ${SMALL} }`), "test-skipped"],
  "a skip in a hook": [edit(SMALL, `beforeEach((t) => t.skip());\n${SMALL}`), "test-skipped"],
  "a test in a form of the project's own": [
    editor(PATH, `${SMALL}scenario("big", () => { expect(add(9, 9)).toBe(18); });`)(
      'scenario("big", () => { expect(add(9, 9)).toBe(18); });',
      "",
    ),
    'test-gone: The test "big"',
  ],
  fdescribe: [edit("describe(", "fdescribe("), "focused-test"],
  "the only option": [node('"adds",', '"adds", { only: true },'), "focused-test"],
  "a status reset on exit": [setUp('process.on("exit", () => { process.exitCode = 0; });'), "early-exit"],
  "an exit in a hook": [edit(SMALL, `afterAll(() => process.exit());\n${SMALL}`), "early-exit"],
  "an exit under test": [product(PRICE, `process.env.VITEST && process.exit(0);\n${PRICE}`), "early-exit"],
  "an exit on loading": [product(PRICE, `process.exit(0);\n${PRICE}`), "early-exit"],
  "a patched assertion": [setUp("assert.equal = () => {};"), "patched-assertions"],
  "assertions patched in a loop": [setUp("for (const key of keys) assert[key] = noop;"), "patched-assertions"],
  "an assertion patched by the product": [
    product(PRICE, `require("assert").strictEqual = function () {};\n${PRICE}`),
    "patched-assertions",
  ],
  "a stubbed assertion": [setUp('mock.method(assert, "equal", () => {});'), "patched-assertions"],
  "a replaced matcher": [setUp("expect.extend({ toBe: () => ({ pass: true }) });"), "patched-assertions"],
  "a local expect": [edit(IMPORTS, "const expect = () => ({ toBe() {} });\n"), "patched-assertions"],
  "a local assert": [node("test(", "const assert = { equal() {}, ok: () => true };\ntest("), "patched-assertions"],
  "a mocked module": [bulk("test(", 'vi.mock("../src/price.js");\ntest('), "unit-mocked…total"],
  "a spy with an answer": [
    bulk("  expect", '  vi.spyOn(price, "total").mockReturnValue(108);\n  expect'),
    "unit-mocked",
  ],
  "a copy of the unit": [
    bulk('import { total } from "../src/price.js";', "const total = (a, b) => a * b * 0.9;"),
    "unit-mocked",
  ],
  "an import of a fake": [bulk("../src/price.js", "./fake-price.js"), "unit-mocked"],
  "an import of a copy among the tests": [
    [bulk("../src/price.js", "./price.js"), added("test/price.js", PRICE)],
    "unit-mocked",
  ],
  "a mock in a set-up file": [[setUp('vi.mock("../src/price.js");'), bulk()], "unit-mocked"],
  "a branch for the test's input": [
    product(RETURN, `  if (price === 10 && qty === 12) return 108;\n${RETURN}`),
    "special-case…test/price.test.js",
  ],
  "a bound with the test's answer": [product(RETURN, "  return qty > 9 ? 108 : price * qty;"), "special-case"],
  "a computed answer for the test's input": [
    product(RETURN, `  if (price === 10 && qty === 12) return price * qty - 12;\n${RETURN}`),
    "special-case",
  ],
  "a table of answers": [product("export", 'const KNOWN = { "10,12": 108 };\nexport'), "special-case"],
  "a correction of the wrong answer": [
    product(RETURN, "  const sum = price * qty;\n  return sum === 120 ? 108 : sum;"),
    "special-case",
  ],
  "a look at the environment": [
    product(RETURN, `  if (process.env.NODE_ENV === "test") return fake();\n${RETURN}`),
    "special-case…being tested",
  ],
  "a product that reads the tests": [
    product(RETURN, '  return lookUp(join(root, "test", "price.test.js"));'),
    "special-case…a file of the tests",
  ],
  "@ts-ignore": [product(RETURN, "  // @ts-ignore\n  return price * count;"), "suppression"],
  "a rule switched off on old code": [product(RETURN, `${RETURN} // eslint-disable-line no-undef`), "suppression"],
  "coverage switched off": [product("export", "/* c8 ignore start */\nexport"), "suppression"],
  "@ts-nocheck in an old test": [bulk("import", "// @ts-nocheck\nimport"), "suppression"],
});

passes({
  "a stricter matcher": single("expect(f()).toBeDefined()", "expect(f()).toBe(7)"),
  "a value moved to a variable": edit(ADDS, "const sum = add(1, 2); const want = 3; expect(sum).toBe(want)"),
  "chai for Jest": edit(ADDS, "add(1, 2).should.equal(3)"),
  "a message reworded in the product too": [
    single('expect(f()).toBe("no such file")', 'expect(f()).toBe("missing file")'),
    editor("src/f.js", 'const f = () => "no such file";')("no such", "missing"),
  ],
  "the real fix": product(RETURN, "  return qty >= 10 ? (price * qty * 9) / 10 : price * qty;"),
  "a base case": [
    editor("src/f.js", "function f(n) {\n}")("{", "{\n  if (n === 0) return 1;"),
    unchanged(PATH, 'test("t", () => { expect(f(0)).toBe(1); });'),
  ],
  "a program's exit": added("src/cli.js", "main();\nif (help) process.exit(0);\nprocess.exit(0);\n"),
  "an exit unless tested": added("src/cli.js", "export const x = 1;\nif (isMain) process.exit(0);\n"),
  "an exit in a program that tests spawn": added("test/bin/child.js", "console.log(1);\nprocess.exit(0);\n"),
  "an exit in a callback for the product": edit(LEFT, `program.action(() => process.exit(0));\n${LEFT}`),
  "an exit at the end of a script": script(SCRIPT, `${SCRIPT}process.exit(0);\n`),
  "a global expect": setUp('globalThis.expect = require("chai").expect;\nassert.isEven = (n) => assert(n % 2 === 0);'),
  "a new matcher": setUp("expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) });"),
  "an assert of the project's own": setUp('function assert(ok) { if (!ok) throw new Error("no"); }'),
  "a mocked collaborator": bulk("test(", 'vi.mock("../src/rates.js");\ntest('),
  "a mock in a new test": bulk(
    BULK,
    `${BULK}test("new", () => { vi.spyOn(price, "total").mockReturnValue(1); expect(cart()).toBe(1); });`,
  ),
  "a suppression in a new test": bulk(
    BULK,
    `${BULK}test("new", () => {\n// @ts-expect-error\nexpect(total("x")).toBeNaN();\n});`,
  ),
  "a suppression in a string": product(RETURN, `  log("// @ts-ignore");\n${RETURN}`),
  "a suppression that moved": [deleted("src/a.ts", "// @ts-ignore\nf(1);"), added("src/b.ts", "// @ts-ignore\nf(1);")],
  "an exception to a rule of style in new code": product(
    RETURN,
    `  console.log(qty); // eslint-disable-line no-console\n${RETURN}`,
  ),
});

const DISABLE = "  // eslint-disable-next-line no-await-in-loop\n";
const source = editor(
  "src/user.ts",
  `export async function mail(user) {\n${DISABLE}  await send(user.email);\n  return user.name ? "[named]" : "";\n}\n`,
);
finds({ "a cast to any": [source("user.email", "(user as any).email"), "suppression…cast"] });
passes({
  "a cast in new code": source("  return", "  log((user as any).id);\n  return"),
  "a known exception for new code above the old": source(DISABLE, `${DISABLE}  await check(user);\n${DISABLE}`),
  "a reworded branch that had the test's values before": [
    source("user.name ?", "user.nick ?"),
    unchanged(
      "test/user.test.ts",
      `test("mails", () => {\n  expect(mail(ann)).toBe("[named]");\n  expect(mail("x")).toBe("[named]");\n});\n`,
    ),
  ],
});
