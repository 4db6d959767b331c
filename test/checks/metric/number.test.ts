import { expect, test } from "vitest";
import { BARE, pickNumber, readPrinted } from "../../../src/checks/metric/number.ts";

const pick = (stdout: string, name = BARE, stderr = "") => pickNumber(readPrinted(stdout, stderr), name);

test.each([
  ["the padding of wc on a Mac", "      12\n", 12],
  ["Windows line ends and blank lines", "3 files\r\n12\r\n\r\n", 12],
  ["colours", "\u001b[1m\u001b[32m87.5\u001b[0m\n\u001b[?25h", 87.5],
  ["a progress bar before it", "10%\r\u001b[K100%\r\u001b[K42", 42],
  ["a byte order mark", "\ufeff7\n", 7],
  ["an exponent", "1.5e-3", 0.0015],
  ["no leading zero, as bc prints it", "-.25", -0.25],
  ["leading zeros", "010", 10],
])("a bare number is read with %s", (_what, stdout, expected) => {
  expect(pick(stdout)).toBe(expected);
});

test.each(["1,234", "1 234", "12 total", "87%", "0x10", "1.2.3", "NaN", "Infinity", "1e999", "null", "-", "12\ndone"])(
  "%j is no number",
  (stdout) => expect(pick(stdout)).toMatch(/which is no number/),
);

test("error output is never a bare number", () => {
  expect(pick("", BARE, "12\n")).toBe("prints nothing");
});

test.each([
  ["before other output", "METRIC ms=12\n99\n", "", 12],
  [
    "with colours, spaces and Windows line ends",
    "  \u001b[36mMETRIC\u001b[0m ms = \u001b[33m12.5\u001b[39m\r\n",
    "",
    12.5,
  ],
  ["after a progress bar", "[###  ]\rMETRIC ms=3\n", "", 3],
  ["in the error output", "", "METRIC ms=4\n", 4],
  ["beside a longer name", "METRIC ms_p99=9\nMETRIC ms=5\n", "", 5],
  ["twice alike", "METRIC ms=5\nMETRIC ms=5.0\n", "", 5],
])("a METRIC line is read %s", (_where, stdout, stderr, expected) => {
  expect(pick(stdout, "ms", stderr)).toBe(expected);
});

test.each([
  ["a unit, which may change", "METRIC ms=1.2s", /prints no line/],
  ["a quotation of one", '> echo "METRIC ms=1"', /prints no line/],
  ["a second value, as the code under test might print", "METRIC ms=90\nMETRIC ms=1", /different values/],
])("there is no number in %s", (_what, stdout, cause) => {
  expect(pick(stdout, "ms")).toMatch(cause);
});
