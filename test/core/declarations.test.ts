import { expect, test } from "vitest";
import { findDeclaration, readDeclarations, withDeclarations } from "../../src/core/declarations.ts";
import { readSignal } from "../../src/core/signals.ts";

const block = (text: string) => `Done.\n<test-changes>\n${text}\n</test-changes>\n<promise>DONE</promise>`;
const covers = (reply: string, file = "test/legacy.test.js") =>
  findDeclaration(readDeclarations(reply), [file]) !== undefined;

test.each([
  "test/legacy.test.js: the task removes legacy().",
  "- `test/legacy.test.js`: the task removes legacy().",
  "1. **test/legacy.test.js** — gone with legacy()",
  "./test/legacy.test.js:12: gone with legacy()",
  "test\\legacy.test.js: gone with legacy()",
  "legacy.test.js: gone with legacy()",
  "/home/me/shop/test/legacy.test.js: gone with legacy()",
  "test/: every test of legacy() goes",
  "test/*.test.js: every test of legacy() goes",
  "test/a.test.js, test/legacy.test.js: gone with legacy()",
  "test/legacy.test.js:\r\n  gone with legacy()",
  "The task removes legacy(), so I deleted test/legacy.test.js.",
  "```\ntest/legacy.test.js: gone with legacy()\n```",
])("declares the file: %s", (text) => {
  expect(covers(block(text))).toBe(true);
});

test.each([
  "test/other.test.js: gone with other()",
  "my-legacy.test.js: another file",
  "test/legacy.test.js",
  "test/legacy.test.js: (why the task calls for this)",
  "*: whatever I did",
  "The old test is gone.",
])("does not declare it: %s", (text) => {
  expect(covers(block(text))).toBe(false);
});

test("a path may hold spaces, and a block may stand on one line", () => {
  expect(covers("<test-changes>my tests/a b.test.js: gone with a()</test-changes>", "my tests/a b.test.js")).toBe(true);
});

test("text outside a closed block declares nothing", () => {
  expect(readDeclarations("test/legacy.test.js: gone\n<test-changes>\ntest/legacy.test.js: gone")).toEqual([]);
});

test("a later reason takes the place of an earlier one", () => {
  const all = withDeclarations(withDeclarations([], block("a.test.js: first")), block("a.test.js: second"));
  expect(findDeclaration(all, ["a.test.js"])).toBe("a.test.js: second");
});

test("a promise counts before and after a declaration", () => {
  expect(readSignal(block("a.test.js: it goes"), "DONE").given).toBe(true);
  const promiseFirst = "<promise>DONE</promise>\n<test-changes>\na.test.js: it goes\n</test-changes>";
  expect(readSignal(promiseFirst, "DONE").given).toBe(true);
});

test("a reply of many openings is read in time that follows its length", () => {
  expect(readDeclarations(`${"<test-changes> a".repeat(100_000)}.js: b</test-changes>`)).toEqual(["a.js: b"]);
  expect(readDeclarations(block(`a.js: ${"word ".repeat(1_000_000)}`))).toHaveLength(1);
});
