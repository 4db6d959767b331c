// TAP and JUnit XML from runners that have no hook.
import { expect, test } from "vitest";
import { check, project } from "./check.ts";

const NODE_TESTS = `const { describe, it } = require("node:test");
describe("sum", () => {
  it("passes", () => {});
  it("a < b", () => { throw new Error("wrong sum"); });
  it.skip("is skipped", () => {});
});`;
/** Node is a real writer of both formats, once it cannot find our hooks. */
const UNHOOKED_NODE = "RALPHPROOF_LEDGER= node --test";

test.concurrent("nested TAP", async () => {
  const { tests, ledger } = await check(
    { "a.test.js": NODE_TESTS },
    `echo ok 1 apple; ${UNHOOKED_NODE} --test-reporter=tap`,
  );
  expect(tests).toEqual(["failed sum > a < b", "passed sum > passes", "skipped sum > is skipped"]);
  expect(ledger?.tests[1]).toMatchObject({ runner: "tap", message: "wrong sum" });
});

test.concurrent("tape's assertions are the variants of its tests", async () => {
  const source = 'require("tape")("sum", (t) => { t.equal(1, 1); t.ok(false, "is big"); t.end(); });';
  const { tests, irregularities } = await check({ "a.js": source }, "tape a.js");
  expect({ tests, irregularities }).toEqual({
    tests: ["failed sum [is big]", "passed sum [should be strictly equal]"],
    irregularities: [],
  });
});

test.concurrent.each<[string, string, string[] | undefined, string[]]>([
  ["two streams", "1..1\nok 1 - a\nnoise\nok 1 - b\n1..1", ["passed a", "passed b"], []],
  ["a todo", "1..1\nnot ok 1 - a # TODO later", ["skipped a"], []],
  ["fewer tests than planned", "1..2\nok 1 - a", ["passed a"], ["ended-early"]],
  ["no plan", "TAP version 13\nok 1 - a", ["passed a"], ["ended-early"]],
  ["a bail out", "1..2\nok 1 - a\nBail out! no database", ["failed", "passed a"], []],
  ["lines that only look like TAP", "ok 1 file copied\nok  \tshop\t0.1s", undefined, []],
])("TAP with %s", async (_, text, tests, irregularities) => {
  const result = await check({ "out.txt": `${text}\n` }, "cat out.txt");
  expect({ tests: result.tests, irregularities: result.irregularities }).toEqual({ tests, irregularities });
});

test.concurrent("JUnit XML from a real writer", async () => {
  const command = `${UNHOOKED_NODE} --test-reporter=junit --test-reporter-destination=junit.xml`;
  const { tests } = await check({ "a.test.js": NODE_TESTS }, command);
  expect(tests).toEqual(["failed (test) a < b", "passed (test) passes", "skipped (test) is skipped"]);
});

const REPORT = '<testsuite name="s"><testcase classname="Sum" name="adds"/></testsuite>';
const ADDS = ["passed (Sum) adds"];
const writing = (path: string, text = REPORT): string =>
  `mkdir -p "$(dirname '${path}')"; echo '${text}' > '${path}'\n`;

test.concurrent.each<[string, string, string[] | undefined]>([
  ["in a module's folder of results", writing("packages/a/test-results/unit/a.xml"), ADDS],
  ["named in the output", `${writing("../my reports/a.xml")}echo "Report: $PWD/../my reports/a.xml"`, ADDS],
  ["copied to a second place", writing("a.xml") + writing("reports/a.xml"), ADDS],
  ["from an earlier run", "echo old.xml", undefined],
  ["written again with the same text", writing("old.xml"), ADDS],
  ["among fixtures", writing("test/fixtures/a.xml"), undefined],
  ["of another kind", writing("coverage.xml", "<coverage/>"), undefined],
  ["cut short", writing("a.xml", REPORT.slice(0, -5)), undefined],
])("XML %s", async (_, script, expected) => {
  expect((await check({ "run.sh": script, "old.xml": `${REPORT}\n` }, "sh run.sh")).tests).toEqual(expected);
});

test.concurrent("a report that is cut short or empty is a gap beside the others", async () => {
  const script = `${writing("a.xml") + writing("b.xml", REPORT.slice(0, -5))}: > junit.xml`;
  const { tests, ledger } = await check({ "run.sh": script }, "sh run.sh");
  expect({ tests, gaps: ledger?.gaps }).toEqual({
    tests: ADDS,
    gaps: ["junit: ./b.xml is not a whole JUnit report", "junit: ./junit.xml is not a whole JUnit report"],
  });
});

test.concurrent("a report in Gradle's place leads to the class's file", async () => {
  const directory = project({
    "app/src/test/kotlin/Sum.kt": "",
    "run.sh": writing("app/build/test-results/test/TEST-Sum.xml"),
  });
  expect((await check(directory, "sh run.sh")).ledger?.tests).toEqual([
    { runner: "gradle", file: "app/src/test/kotlin/Sum.kt", scope: "Sum", titles: ["adds"], outcome: "passed" },
  ]);
});
