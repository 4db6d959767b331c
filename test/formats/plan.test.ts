import { expect, test } from "vitest";
import { isTestCommand } from "../../src/formats/plan.ts";

const KNOWN = ["./check.sh --all && echo ok"];

test.each([
  "npm test",
  "npm test -- test/auth.test.js",
  "node --test test/*.test.mjs",
  "npx vitest run src/a.test.ts",
  "uv run pytest -q tests/test_a.py::test_b -k auth",
  "go test ./... -run TestAuth",
  "cargo test --test auth",
  KNOWN[0],
])("a planner may name `%s`", (command) => {
  expect(isTestCommand(command, KNOWN)).toBe(true);
});

test.each([
  "npm publish",
  "npm test && rm -r src",
  "npm test $(id)",
  "npm test\nid",
  "pytest --basetemp=src",
  "go test -exec rm ./...",
  "make test SHELL=./evil",
  "node --test ../other/a.js",
  "node --test /etc/a.js",
  "pytestx",
  `${KNOWN[0]}; id`,
])("a planner may not name `%s`", (command) => {
  expect(isTestCommand(command, KNOWN)).toBe(false);
});
