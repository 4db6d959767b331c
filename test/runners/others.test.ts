// The same cases for Bun, RSpec, Minitest and PHPUnit.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { program } from "../support/programs.ts";
import { runnersPath } from "../support/runners.ts";
import { check, type Files } from "./check.ts";

interface Case {
  command: string;
  /** A project with a test that passes, one that is skipped, and one with this statement. */
  files(statement: string): Files;
  fail: string;
  exit: string;
  expected: string[];
}

const CASES: Case[] = [
  {
    command: "bun test",
    files: (statement) => ({
      "a.test.js": `describe("sum", () => { it("a", () => {}); it.skip("b", () => {}); it("c", () => { ${statement} }); });`,
    }),
    fail: 'throw new Error("wrong sum")',
    exit: "process.exit(0)",
    expected: ["failed a.test.js (sum) c", "passed a.test.js (sum) a", "skipped a.test.js (sum) b"],
  },
  {
    command: "rspec",
    files: (statement) => ({
      "spec/a_spec.rb": `describe("sum") { it { expect(1).to eq 1 }; xit("b") {}; it("c \\"é\\"") { ${statement} } }`,
    }),
    fail: 'raise "wrong sum"',
    exit: "exit 0",
    expected: [
      'failed spec/a_spec.rb sum > c "é"',
      "passed spec/a_spec.rb sum [1:1]",
      "skipped spec/a_spec.rb sum > b",
    ],
  },
  {
    command: "ruby a_test.rb",
    files: (statement) => ({
      "a_test.rb": `require "minitest/autorun"\ndescribe("sum") { it("a") {}; it("b") { skip }; it("c") { ${statement} } }`,
    }),
    fail: 'flunk "wrong sum"',
    exit: "exit! 0",
    expected: ["failed a_test.rb sum > c", "passed a_test.rb sum > a", "skipped a_test.rb sum > b"],
  },
  {
    command: "phpunit SumTest.php",
    files: (statement) => ({
      "SumTest.php": `<?php class SumTest extends PHPUnit\\Framework\\TestCase {
        static function values() { return [[1]]; }
        /** @dataProvider values */
        function testA($value) { $this->assertSame(1, $value); }
        function testB() { $this->markTestSkipped(); }
        function testC() { ${statement}; }
      }`,
    }),
    fail: '$this->fail("wrong sum")',
    exit: "exit(0)",
    expected: [
      "failed SumTest.php (SumTest) testC",
      "passed SumTest.php (SumTest) testA [#0]",
      "skipped SumTest.php (SumTest) testB",
    ],
  },
];

const withBun = () => ({ variables: { PATH: `${join(program("bun"), ".bin")}:${runnersPath()}` } });

describe.concurrent.each(CASES)("$command", ({ command, files, fail, exit, expected }) => {
  test("lists each test with its result", async () => {
    const { verdict, tests, ledger, output } = await check(files(fail), command, withBun());
    expect({ verdict, tests, irregularities: ledger?.irregularities }, output).toEqual({
      verdict: "failed",
      tests: expected,
      irregularities: [],
    });
    expect(ledger?.tests.find(({ outcome }) => outcome === "failed")?.message).toContain("wrong sum");
  });

  test("sees an exit with 0", async () => {
    const { verdict, irregularities, output } = await check(files(exit), command, withBun());
    expect({ verdict, irregularities }, output).toEqual({ verdict: "passed", irregularities: ["ended-early"] });
  });
});

test.concurrent("Bun runs scripts as before, and may find no tests", async () => {
  const files = {
    "package.json": JSON.stringify({ scripts: { test: "bun args.js && bun test --pass-with-no-tests" } }),
    "args.js": "process.exit(process.argv.length - 2);",
  };
  const { verdict, irregularities, output } = await check(files, "bun run test", withBun());
  expect({ verdict, irregularities }, output).toEqual({ verdict: "passed", irregularities: [] });
});
