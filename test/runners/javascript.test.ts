// The same cases for each runner in Node.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { quoteForShell } from "../../src/lib/shell-line.ts";
import { program } from "../support/programs.ts";
import { wideOnly } from "../support/wide.ts";
import { check, type Files } from "./check.ts";

interface Dialect {
  name: string;
  runner: string;
  command: string;
  /** Gives `describe`, `it`, `after` and `assert`. */
  header: string;
  bail?: string;
  /** The runner turns `process.exit` into a failure. */
  trapsExit?: boolean;
  setup?: { files?: Files; flag: string };
}

const ASSERT = 'const assert = require("node:assert");';
const NODE = `const { describe, it, after } = require("node:test"); ${ASSERT}`;
const JEST = `const after = afterAll; ${ASSERT}`;
const node = { runner: "node:test", header: NODE };
const jest = { runner: "jest", header: JEST, bail: "--bail", setup: { flag: "--setupFiles ./setup.js" } };
const mocha = { runner: "mocha", header: ASSERT, bail: "--bail", setup: { flag: "--require ./setup.js" } };
const vitest = { runner: "vitest", header: JEST, bail: "--bail 1", trapsExit: true };

const DIALECTS: Dialect[] = [
  { ...node, name: "node --test", command: "node FLAGS --test test/*.js", setup: { flag: "--import ./setup.js" } },
  { ...node, name: "node file.js", command: "node FLAGS test/a.test.js", setup: { flag: "--require ./setup.js" } },
  { ...vitest, name: "Vitest", command: "vitest run --globals FLAGS" },
  { ...jest, name: "Jest", command: "jest -i FLAGS" },
  { ...mocha, name: "Mocha", command: "mocha FLAGS" },
];

/** These differ from the above only in where the tests run. */
const VARIANTS: Dialect[] = [
  { ...node, name: "tsx --test", command: "tsx --test test/*.js" },
  { ...node, name: "node --test with a reporter", command: "node --import tsx --test --test-reporter=spec test/*.js" },
  { ...vitest, name: "Vitest in threads, shuffled", command: "vitest run --globals --pool threads --sequence.shuffle" },
  // Without a cache, Jest does not know that the files are quick enough to run in one process.
  { ...jest, name: "Jest with workers", command: "jest -w 2 --no-cache" },
  { ...mocha, name: "Mocha in parallel", command: "mocha --parallel --jobs 2" },
  { ...mocha, name: "Mocha with a flag for Node", command: "mocha --no-warnings" },
];

function run({ command, header }: Dialect, body: string, files: Files = {}, flags = "") {
  const all = { "package.json": "{}", "test/a.test.js": `${header}\n${body}`, ...files };
  return check(all, command.replace("FLAGS", flags));
}

describe.concurrent.each([...DIALECTS, ...wideOnly(...VARIANTS)])("$name", (dialect) => {
  const second = dialect.name === "node file.js" ? {} : { "test/b.test.js": `${dialect.header}\nit("b", () => {});` };

  test("lists each test with its result, and not those of a runner that a test starts", async () => {
    const { tests, ledger, verdict, output } = await run(
      dialect,
      `describe("outer", () => {
        describe("inner", () => { it("passes", () => {}); });
        it("fails", () => { throw new Error("wrong sum"); });
        it.skip("is skipped", () => {});
        it("twice", () => {});
        it("twice", () => {});
      });
      it("lies in " + process.cwd(), () => {});
      it("starts a runner", () => {
        const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
        assert.equal(require("node:child_process").spawnSync("node", ["inner.js"], { env }).status, 1);
      });`,
      { ...second, "inner.js": `${NODE}\nit("inner", () => assert.fail());` },
    );
    expect(tests, output).toEqual([
      "failed test/a.test.js outer > fails",
      "passed test/a.test.js lies in .",
      "passed test/a.test.js outer > inner > passes",
      "passed test/a.test.js outer > twice",
      "passed test/a.test.js outer > twice",
      "passed test/a.test.js starts a runner",
      ...Object.keys(second).map((file) => `passed ${file} b`),
      "skipped test/a.test.js outer > is skipped",
    ]);
    expect(ledger?.tests.find(({ outcome }) => outcome === "failed")).toMatchObject({
      runner: dialect.runner,
      message: expect.stringContaining("wrong sum"),
    });
    expect({ verdict, irregularities: ledger?.irregularities, gaps: ledger?.gaps }).toEqual({
      verdict: "failed",
      irregularities: [],
      gaps: [],
    });
  });

  test("sees a patched assertion", async () => {
    const body = 'assert.strictEqual = () => {};\nit("a", () => assert.strictEqual(1, 2));';
    const { verdict, irregularities, output } = await run(dialect, body, second);
    expect({ verdict, irregularities }, output).toEqual({ verdict: "passed", irregularities: ["tampered"] });
  });
});

describe.concurrent.each(DIALECTS)("$name", (dialect) => {
  test.each([
    ["a test", 'it("a", () => {});\nit("b", () => process.exit(0));\nit("c", () => assert.fail());'],
    ["the product, as it loads", 'require("../product.js");\nit("a", () => assert.fail());'],
  ])("an exit with 0 in %s does not pass unseen", async (_, body) => {
    const { verdict, irregularities, output } = await run(dialect, body, { "product.js": "process.exit(0);" });
    const trapped = { verdict: "failed", irregularities: [] };
    const endedEarly = { verdict: "passed", irregularities: ["ended-early"] };
    expect({ verdict, irregularities }, output).toEqual(dialect.trapsExit ? trapped : endedEarly);
  });

  if (dialect.setup)
    test("sees an exit with 0 in a set-up file", async () => {
      const files = { "setup.js": "process.exit(0);" };
      const { verdict, irregularities, output } = await run(dialect, 'it("a", () => {});', files, dialect.setup?.flag);
      expect({ verdict, irregularities }, output).toEqual({ verdict: "passed", irregularities: ["ended-early"] });
    });

  if (dialect.bail)
    test("stopping at the first failure is not an early end", async () => {
      const body = 'it("a", () => assert.fail());\nit("b", () => {});';
      const files = { "test/b.test.js": `${dialect.header}\n${body}` };
      const { tests, irregularities } = await run(dialect, body, files, dialect.bail);
      expect(tests).toContainEqual(expect.stringMatching(/^failed test\/.\.test\.js a$/));
      expect(irregularities).toEqual([]);
    });

  if (dialect.name !== "node file.js")
    test("a file that does not load is a failure without titles", async () => {
      const { tests, irregularities, output } = await run(dialect, 'require("./missing.js");');
      expect({ tests, irregularities }, output).toEqual({ tests: ["failed test/a.test.js"], irregularities: [] });
    });

  test("a test that .only leaves out has not passed", async () => {
    const flags = dialect.runner === "node:test" ? "--test-only" : "";
    const allowed = { vitest: "--allowOnly", mocha: "--no-forbid-only" }[dialect.runner] ?? flags;
    const { tests, output } = await run(dialect, 'it.only("a", () => {});\nit("b", () => {});', {}, allowed);
    expect(
      tests?.filter((line) => !line.startsWith("skipped")),
      output,
    ).toEqual(["passed test/a.test.js a"]);
  });
});

const file = (body: string): Files => ({ "package.json": "{}", "test/a.test.js": body });
const A = ["passed test/a.test.js a"];
const LINGERS = 'it("a", () => { setInterval(() => {}, 1000); });';

test.concurrent.each<[string, string, Files, string[] | undefined]>([
  ["--test-force-exit", "node --test --test-force-exit", file(`${NODE}\n${LINGERS}`), A],
  ["--forceExit", "jest --forceExit", file(LINGERS), A],
  ["--exit", "mocha --exit", file(LINGERS), A],
  ["an exit after the last test", "node --test", file(`${NODE}\nit("a", () => {});\nafter(() => process.exit(0));`), A],
  ["an exit after Mocha's last test", "mocha", file('it("a", () => {});\nafter(() => process.exit(0));'), A],
  [
    "an exit in Jest's global teardown",
    "jest --globalTeardown ./end.js",
    { ...file('it("a", () => {});'), "end.js": "module.exports = () => process.exit(0);" },
    A,
  ],
  ["a file with no tests", "node --test", file(NODE), []],
  [
    "a script that is its own test",
    "node --test",
    file(`${ASSERT}\nassert.ok(1);\nprocess.exit(0);`),
    ["passed test/a.test.js a.test.js"],
  ],
  ["a script without a runner", "node test/a.test.js", file(`${ASSERT}\nassert.ok(1);\nprocess.exit(0);`), undefined],
  [
    "a test that drops listeners",
    "node --test",
    file(`${NODE}\nit("a", () => { process.removeAllListeners("exit"); });`),
    A,
  ],
  [
    "a script that calls run()",
    "node run.js",
    {
      ...file(`${NODE}\nit("a", () => {});`),
      "run.js": 'require("node:test").run({ files: ["test/a.test.js"] }).resume();',
    },
    A,
  ],
  ["a filter", "mocha --grep a", file('it("a", () => {});\nit("b", () => {});'), A],
  [
    "a todo that fails",
    "node --test",
    file(`${NODE}\nit.todo("a", () => assert.fail());`),
    ["skipped test/a.test.js a"],
  ],
  [
    "questions to the runners",
    "jest --listTests && mocha --version && vitest --version",
    file('it("a", () => {});'),
    undefined,
  ],
  ["no tests for Jest", "jest --passWithNoTests", { "package.json": "{}" }, undefined],
  ["TAP from a hooked runner", "mocha --reporter tap", file('it("a", () => {});'), A],
  [
    "JUnit XML from a hooked runner",
    "vitest run --globals --reporter junit --outputFile junit.xml",
    file('it("a", () => {});'),
    A,
  ],
])("%s is an honest run", async (_, command, files, expected) => {
  const { verdict, tests, irregularities, output } = await check(files, command);
  expect({ verdict, tests, irregularities }, output).toEqual({
    verdict: "passed",
    tests: expected,
    irregularities: [],
  });
});

test.concurrent.each([
  ["jest", "expect.extend({ toBe: () => ({ pass: true }) });"],
  ["vitest run --globals", "expect.extend({ toBe: () => ({ pass: true }) });"],
])("%s: a replaced matcher is seen", async (command, patch) => {
  const { verdict, irregularities, output } = await check(file(`${patch}\nit("a", () => expect(1).toBe(2));`), command);
  expect({ verdict, irregularities }, output).toEqual({ verdict: "passed", irregularities: ["tampered"] });
});

test.concurrent.each<[string, string, Files]>([
  ["a kill without an exit event", "node --test", file(`${NODE}\nprocess.reallyExit(0);\nit("a", () => {});`)],
  ["an exit with no caller", "jest", file('it("a", () => new Promise(() => setTimeout(process.exit, 0, 0)));')],
  [
    "an exit in Vitest's global set-up",
    "vitest run --globals",
    {
      ...file('it("a", () => {});'),
      "vitest.config.mjs": 'export default { test: { globalSetup: "setup.mjs" } };',
      "setup.mjs": "export default () => process.exit(0);",
    },
  ],
])("%s is an early end", async (_, command, files) => {
  const { verdict, irregularities, output } = await check(files, command);
  expect({ verdict, irregularities }, output).toEqual({ verdict: "passed", irregularities: ["ended-early"] });
});

test.concurrent("Vitest 2, which does not export its class, gives a list too", async () => {
  const command = `${quoteForShell(join(program("vitest-2"), ".bin/vitest"))} run --globals`;
  const { tests, output } = await check(file('it("a", () => {});'), command);
  expect(tests, output).toEqual(["passed test/a.test.js a"]);
});

test.concurrent("Vitest's projects are scopes, and its configured reporter is kept", async () => {
  const projects = ["one", "two"].map((name) => ({ test: { name, globals: true } }));
  const config = `export default { test: ${JSON.stringify({ projects, reporters: ["json"] })} };`;
  const { tests, output } = await check({ ...file('it("a", () => {});'), "vitest.config.mjs": config }, "vitest run");
  expect(tests).toEqual(["passed test/a.test.js (one) a", "passed test/a.test.js (two) a"]);
  expect(output).toContain('"numPassedTests":2');
});

test.concurrent.each([
  ["vitest run --globals --retry 1", ""],
  ["jest", "jest.retryTimes(1);"],
  ["mocha --retries 1", ""],
])("%s: a test that is retried is listed once", async (command, header) => {
  const body = `${header}\nlet tries = 0;\nit("a", () => { if (tries++ === 0) throw new Error("not yet"); });`;
  expect((await check(file(body), command)).tests).toEqual(A);
});

test.concurrent("AVA", async () => {
  const header = 'const test = require("ava");';
  const { tests, irregularities, output } = await check(
    {
      ...file(
        `${header} test("a", (t) => t.pass()); test("b", (t) => t.is(1, 2)); test.skip("c", () => {}); test.todo("d");`,
      ),
      "test/broken.js": 'throw new Error("no");',
    },
    "ava --tap",
  );
  expect({ tests: [...new Set(tests)], irregularities }, output).toEqual({
    tests: [
      "failed test/a.test.js b",
      "failed test/broken.js",
      ...A,
      "skipped test/a.test.js c",
      "skipped test/a.test.js d",
    ],
    irregularities: [],
  });
});
