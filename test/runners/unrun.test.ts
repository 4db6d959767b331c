// A list must show when tests did not run: a gap for a runner that stopped, and a failure for a file that did not load.
import { join } from "node:path";
import { expect, test } from "vitest";
import { program } from "../support/programs.ts";
import { runnersPath } from "../support/runners.ts";
import { check, type Files } from "./check.ts";

interface Case {
  files: Files;
  /** Runs every test. */
  whole: string;
  /** Stops at the first failure. */
  stopping: string;
}

const TWO_TESTS = 'it("a", () => { throw new Error("no"); });\nit("b", () => { throw new Error("no"); });';
const inTwoFiles = (text: string): Files => ({ "package.json": "{}", "test/a.test.js": text, "test/b.test.js": text });
const AVA = 'const it = require("ava").serial;\n';
const PYTHON =
  "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.fail()\n    def test_b(self): pass\n";
const GO = { "go.mod": "module shop\ngo 1.19\n" };
const goTests = (first: string): string =>
  `package shop\nimport "testing"\nfunc TestA(t *testing.T) { ${first} }\nfunc TestB(t *testing.T) {}\n`;
const PHP = `<?php class ATest extends PHPUnit\\Framework\\TestCase {
  function testA() { $this->fail(); }
  function testB() { $this->assertTrue(true); }
}`;
const CRATE = { "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n' };
const FAILS_IN_RUST = "#[test] fn a() { panic!() }";
const MINITEST = 'require "minitest/autorun"\ndescribe("a") { it("a") { flunk }; it("b") { flunk } }\n';
const FAIL_FAST_PLUGIN = `module Minitest
  class FailFast < AbstractReporter; def record(result); raise Interrupt unless result.passed?; end; end
  def self.plugin_fast_init(_); reporter << FailFast.new; end
  extensions << "fast"
end`;

const CASES: Case[] = [
  { files: inTwoFiles(TWO_TESTS), whole: "jest -i", stopping: "jest -i --bail" },
  { files: inTwoFiles(TWO_TESTS), whole: "mocha", stopping: "mocha --bail" },
  { files: inTwoFiles(TWO_TESTS), whole: "mocha -p -j 2", stopping: "mocha -p -j 2 --bail" },
  { files: inTwoFiles(TWO_TESTS), whole: "vitest run --globals --bail 9", stopping: "vitest run --globals --bail 1" },
  { files: inTwoFiles(AVA + TWO_TESTS), whole: "ava", stopping: "ava --fail-fast" },
  { files: inTwoFiles(TWO_TESTS), whole: "bun test", stopping: "bun test --bail=2" },
  {
    files: { "test_a.py": PYTHON, "x.ini": "[pytest]\naddopts = -x\n" },
    whole: "pytest --maxfail 2",
    stopping: "pytest -c x.ini",
  },
  { files: { "test_a.py": PYTHON }, whole: "python -m unittest", stopping: "python -m unittest -f" },
  { files: { ...GO, "a_test.go": goTests("t.Fail()") }, whole: "go test ./...", stopping: "go test -failfast ./..." },
  { files: { ...CRATE, "src/lib.rs": FAILS_IN_RUST }, whole: "cargo test --no-fail-fast", stopping: "cargo test" },
  {
    files: { "spec/a_spec.rb": 'describe("a") { it("a") { raise }; it("b") {} }' },
    whole: "rspec",
    stopping: "rspec --fail-fast",
  },
  {
    files: { "a_test.rb": MINITEST, "fast_test.rb": MINITEST + FAIL_FAST_PLUGIN },
    whole: "ruby a_test.rb",
    stopping: "ruby fast_test.rb",
  },
  { files: { "ATest.php": PHP }, whole: "phpunit ATest.php", stopping: "phpunit --stop-on-failure ATest.php" },
  {
    files: { "a.bats": '@test "a" { false; }\n@test "b" { true; }\n' },
    whole: "bats a.bats",
    stopping: "bats --abort a.bats",
  },
  { files: {}, whole: "printf '1..1\\nnot ok 1 - a\\n'; false", stopping: "printf '1..2\\nnot ok 1 - a\\n'; false" },
];

async function run(files: Files | string, command: string) {
  const PATH = `${join(program("bun"), ".bin")}:${runnersPath()}`;
  const { ledger, directory, output } = await check(files, command, { variables: { PATH } });
  const failures = ledger?.tests.filter(({ outcome }) => outcome === "failed") ?? [];
  const seen = {
    hasNamedFailure: failures.some(({ titles }) => titles.length > 0),
    hasUnnamedFailure: failures.some(({ titles }) => titles.length === 0),
    gaps: ledger?.gaps,
  };
  return { seen, directory, output };
}

const STOPPED = [expect.stringContaining("stopped at a failure")];

test.concurrent.each(CASES)("$stopping leaves a gap, and a run to the end leaves none", async (one) => {
  const whole = await run(one.files, one.whole);
  expect(whole.seen, whole.output).toEqual({ hasNamedFailure: true, hasUnnamedFailure: false, gaps: [] });
  const stopping = await run(whole.directory, one.stopping);
  expect(stopping.seen, stopping.output).toMatchObject({ hasNamedFailure: true, gaps: STOPPED });
});

test.concurrent("a panic in a Go test leaves a gap", async () => {
  const { seen, output } = await run({ ...GO, "a_test.go": goTests('panic("no")') }, "go test ./...");
  expect(seen, output).toMatchObject({ hasNamedFailure: true, gaps: STOPPED });
});

test.concurrent("a failure in Cargo's last target leaves no gap", async () => {
  const { seen, output } = await run({ ...CRATE, "src/main.rs": `fn main() {}\n${FAILS_IN_RUST}` }, "cargo test");
  expect(seen, output).toMatchObject({ hasNamedFailure: true, gaps: [] });
});

const RAKEFILE = 'require "rake/testtask"\nRake::TestTask.new { |task| task.pattern = "*_test.rb" }';

test.concurrent.each<[string, Files]>([
  ["bun test", { ...inTwoFiles(TWO_TESTS), "test/b.test.js": 'import "./missing.js";' }],
  ["bun test ./test", { ...inTwoFiles(TWO_TESTS), "test/b.test.js": "it(((" }],
  ["ava", { ...inTwoFiles(AVA + TWO_TESTS), "test/b.test.js": 'require("./missing.js");' }],
  ["python -m unittest", { "test_a.py": PYTHON, "test_b.py": "import missing" }],
  ["rspec", { "spec/a_spec.rb": 'describe("a") { it("a") {} }', "spec/b_spec.rb": 'require "missing"' }],
  ["ruby a_test.rb", { "a_test.rb": `require "missing"\n${MINITEST}` }],
  ["rake test", { Rakefile: RAKEFILE, "a_test.rb": MINITEST, "b_test.rb": 'require "missing"' }],
  ["phpunit .", { "ATest.php": PHP, "BTest.php": "<?php class {" }],
  ["bats .", { "a.bats": '@test "a" { false; }\n', "b.bats": 'load missing\n@test "b" { true; }\n' }],
])("under %s, a file that does not load is a failure without titles", async (command, files) => {
  const { seen, output } = await run(files, command);
  expect(seen, output).toMatchObject({ hasUnnamedFailure: true });
});
