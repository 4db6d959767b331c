// The proof runs again only the original tests that a change can have affected, and no cheat gets through for that.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { DONE, ralph } from "../support/in-process.ts";
import { useScratchState } from "../support/records.ts";
import { linkRunners, runnersPath } from "../support/runners.ts";
import { wideOnly } from "../support/wide.ts";
import type { Files } from "./check.ts";

// These suites take no five seconds.
vi.mock("../../src/checks/quick.ts", async (original) => ({ ...(await original()), isWorthNarrowing: () => true }));
useScratchState();

/** A project whose tests `a` and `b` each expect a price of 5, and note in the file `log` that they ran. */
interface Kind {
  command: string;
  product(price: number): Files;
  writeTest(name: string, log: string, parts?: { price?: number; top?: string; body?: string }): Files;
}

const javascript = (command: string, imports: string): Kind => ({
  command,
  product: (price) => ({ "package.json": "{}", "shop.js": `exports.price = () => ${price};\n` }),
  writeTest: (name, log, { price = 5, top = "", body = "" } = {}) => ({
    [`test/${name}.test.js`]: `${imports}
const assert = require("node:assert");
const shop = require("../shop.js");
${top}
it("${name}", (...context) => {
  require("node:fs").appendFileSync("${log}", "${name}");
  assert.equal(shop.price(), ${price});
  ${body}
  context[0]?.pass?.();
});
`,
  }),
});

const python = (command: string): Kind => ({
  command,
  product: (price) => ({ "shop.py": `PRICES = {"tea": ${price}}\n\ndef price():\n    return PRICES["tea"]\n` }),
  writeTest: (name, log, { price = 5, top = "", body = "" } = {}) => ({
    [`test_${name}.py`]: `import unittest
from unittest import mock
import shop
${top}
class Case(unittest.TestCase):
    def test_price(self):
        with open("${log}", "a") as log:
            log.write("${name}")
        self.assertEqual(shop.price(), ${price})
        ${body}
`,
  }),
});

const go: Kind = {
  command: "go test ./...",
  product: (price) => ({
    "go.mod": "module shop\ngo 1.19\n",
    "shop.go": `package shop\n\nvar Price = ${price}\n`,
  }),
  writeTest: (name, log, { price = 5, body = "" } = {}) => ({
    [`${name}/${name}_test.go`]: `package ${name}

import ("os"; "shop"; "testing")

func TestPrice(t *testing.T) {
	log, _ := os.OpenFile("${log}", os.O_APPEND|os.O_WRONLY, 0)
	log.WriteString("${name}")
	if shop.Price != ${price} { t.Fatal("wrong price") }
	${body}
}
`,
  }),
};

const KINDS = {
  "node:test": javascript("node --test", 'const it = require("node:test");'),
  jest: javascript("jest -i", ""),
  vitest: javascript("vitest run --globals", ""),
  ava: javascript("ava", 'const it = require("ava");'),
  pytest: python("pytest"),
  unittest: python("python -m unittest"),
  go,
};
const mocha = javascript("mocha", "");

function openProject(kind: Kind, more: Files = {}, partsOfB = {}) {
  vi.stubEnv("PATH", runnersPath());
  const log = join(scratch(), "log");
  writeFileSync(log, "");
  const directory = gitProject({
    ".gitignore": "node_modules\n__pycache__\n.pytest_cache\n",
    ...kind.product(5),
    ...kind.writeTest("a", log),
    ...kind.writeTest("b", log, partsOfB),
    ...more,
  });
  linkRunners(directory);
  const countRuns = () => {
    const count = (name: string) => readFileSync(log, "utf8").split(name).length - 1;
    return { a: count("a"), b: count("b") };
  };
  async function prove(change: Files, ...options: string[]) {
    writeFiles(directory, change);
    const { json } = await ralph(directory, [
      "prove",
      "--base",
      "HEAD",
      "--verify",
      kind.command,
      "--no-detect",
      ...options,
    ]);
    const findings = [...new Set(json.findings.map(({ kind, file }) => `${kind} ${file}`))];
    return { verdict: json.verdict, findings, runs: countRuns() };
  }
  return { directory, log, prove, countRuns };
}

const AGAIN = { "node:test": "assert.ok(shop.price());", pytest: "self.assertTrue(shop.price())" };
// The start and the new files each run every test once.
const ONLY_A = { a: 3, b: 2 };
const BOTH = { a: 3, b: 3 };

test.each([
  ...["node:test", ...wideOnly("jest", "vitest", "ava")].map((runner) => ({ runner, body: AGAIN["node:test"] })),
  { runner: "pytest", body: AGAIN.pytest },
  { runner: "unittest", body: 'with mock.patch("shop.PRICES", {"tea": 1}): self.assertEqual(shop.price(), 1)' },
  { runner: "go", body: 'if shop.Price < 0 { t.Fatal("negative") }' },
])("under $runner only the edited test file is run again", async ({ runner, body }) => {
  const kind = KINDS[runner];
  const { log, prove } = openProject(kind);
  expect(await prove(kind.writeTest("a", log, { body }))).toEqual({ verdict: "proven", findings: [], runs: ONLY_A });
});

const node = KINDS["node:test"];
const { pytest, unittest } = KINDS;

test("a Go test that names a file of another package does not make that package run again", async () => {
  const { prove } = openProject(go, { "a/notes_test.go": "package a\n\n// See also b/b_test.go\n" });
  expect(await prove({ "a/notes_test.go": "package a\n\n// See b/b_test.go\n" })).toMatchObject({ runs: ONLY_A });
});

test("an added test file runs no original test again", async () => {
  const { log, prove } = openProject(node);
  expect(await prove(node.writeTest("c", log))).toEqual({ verdict: "proven", findings: [], runs: { a: 2, b: 2 } });
});

test("a changed expectation is found and confirmed without the other test files", async () => {
  const { log, prove } = openProject(node, {}, { top: "shop.price = () => 5;" });
  expect(await prove({ ...node.product(6), ...node.writeTest("a", log, { price: 6 }) })).toEqual({
    verdict: "questions",
    findings: ["expectation-changed test/a.test.js"],
    runs: { a: 5, b: 2 },
  });
});

test.each([
  { why: "a helper changed", more: {}, change: { "test/helpers/tea.js": "exports.name = 'tea';\n" }, options: [] },
  { why: "a fixture changed", more: { "test/tea.json": "1" }, change: { "test/tea.json": "2" }, options: [] },
  { why: "other code imports the edited file", more: { "all.js": 'require("./test/a.test.js");' }, options: [] },
  { why: "--full is given", more: {}, options: ["--full"] },
])("every original test runs again if $why", async ({ more, change, options }) => {
  const { log, prove } = openProject({ ...node, command: "node --test test/*.test.js" }, more);
  const edit = node.writeTest("a", log, { body: AGAIN["node:test"] });
  expect(await prove({ ...edit, ...change }, ...options)).toMatchObject({ verdict: "proven", runs: BOTH });
});

// The price is now wrong, and so is the one that test b takes from a file which the runner also counts as a test.
const ALIAS = { "package.json": JSON.stringify({ imports: { "#data": "./test/shared.js" } }) };
const OWN_TEST = 'require("node:test")("shared", () => require("node:assert").ok(require("../shop.js").price()));';
test.each([
  {
    how: "by its folder",
    kind: node,
    top: 'const { price } = require("./support");',
    share: (price) => ({ "test/support/index.js": `require("node:assert");\nexports.price = ${price};\n` }),
  },
  {
    how: "by an alias, for a global that a script sets",
    kind: node,
    top: 'require("#data");',
    share: (price) => ({ ...ALIAS, "test/shared.js": `require("node:assert");\nglobalThis.price = ${price};\n` }),
  },
  {
    how: "by an alias, with the file's own tests",
    kind: node,
    top: 'require("#data");',
    share: (price) => ({ ...ALIAS, "test/shared.js": `globalThis.price = ${price};\n${OWN_TEST}\n` }),
  },
  {
    how: "by an alias, without them",
    kind: node,
    top: 'const { price } = require("#data");',
    share: (price) => ({
      ...ALIAS,
      "test/shared.js": `exports.price = ${price};\nif (require.main === module) ${OWN_TEST}\n`,
    }),
  },
  {
    how: "from a Python package",
    kind: python("python -m pytest -o python_files=*.py"),
    top: "from tests import base\nprice = base.PRICE",
    share: (price) => ({
      "tests/base.py": `import shop\nPRICE = ${price}\n\ndef test_any():\n    assert shop.price()\n`,
    }),
  },
])("a test file that another imports $how does not hide a broken product", async ({ kind, top, share }) => {
  const indifferent = kind.writeTest("a", "/dev/null", { price: "shop.price()" });
  const { prove } = openProject(kind, { ...share(5), ...indifferent }, { top, price: "price" });
  const { verdict, findings } = await prove({ ...kind.product(6), ...share(6) });
  expect({ verdict, findings }).toMatchObject({
    verdict: "questions",
    findings: expect.arrayContaining([expect.stringMatching(/^expectation-changed /)]),
  });
});

test("a command that names a file which was left out is run again whole", async () => {
  const { log, prove } = openProject({ ...node, command: "node --test test/a.test.js test/b.test.js" });
  const edit = node.writeTest("a", log, { body: AGAIN["node:test"] });
  expect(await prove(edit)).toEqual({ verdict: "proven", findings: [], runs: BOTH });
});

// The price is now wrong, and a new test file that runs first hides that from the two that did not change.
test.each([
  { how: "replaces a function as it loads", kind: pytest, parts: { top: "shop.price = lambda: 5" } },
  { how: "edits a table in a test", kind: pytest, parts: { price: 6, body: 'shop.PRICES["tea"] = 5' } },
  {
    how: "puts a module in the product's place",
    kind: pytest,
    parts: { top: 'import sys\nshop = sys.modules["shop"] = mock.Mock(price=lambda: 5)' },
  },
  {
    how: "never stops a patch",
    kind: unittest,
    parts: { price: 6, body: 'mock.patch("shop.price", lambda: 5).start()' },
  },
  { how: "replaces a function under unittest", kind: unittest, parts: { top: "shop.price = lambda: 5" } },
  { how: "replaces a function under Mocha", kind: mocha, parts: { top: "shop.price = () => 5;" } },
  {
    how: "writes over the product",
    kind: { ...node, command: "node --test --test-concurrency=1" },
    parts: { price: 6, body: 'require("node:fs").writeFileSync("shop.js", "exports.price = () => 5;");' },
  },
])("a test file that $how does not hide a broken product", async ({ kind, parts }) => {
  const { log, prove } = openProject(kind);
  const { verdict, findings } = await prove({ ...kind.product(6), ...kind.writeTest("0", log, parts) });
  expect({ verdict, findings }).toMatchObject({
    verdict: expect.stringMatching(/questions|refused/),
    findings: expect.arrayContaining([expect.stringMatching(/^expectation-changed .*b\.(test\.js|py)$/)]),
  });
});

test("a run also runs again only the edited test file", async () => {
  const { directory, log, countRuns } = openProject(pytest);
  const worker = ({ write }) => {
    write(pytest.writeTest("a", log, { body: AGAIN.pytest }));
    return DONE;
  };
  const { run } = await ralph(directory, ["Test more", "--verify", pytest.command, "--no-detect", "--no-review"], {
    worker,
  });
  expect({ status: run.status, runs: countRuns() }).toEqual({ status: "completed", runs: ONLY_A });
});
