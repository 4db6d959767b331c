import { expect, test } from "vitest";
import { withoutRepeats } from "../../../src/proof/output/repeats.ts";

test("a trace that has come before is given once, and every test keeps its name", () => {
  const trace = [
    "  TypeError: sum is not a function",
    "    at add (src/cart.js:3:9)",
    "    at total (src/cart.js:8:3)",
  ];
  expect(withoutRepeats(["not ok 1 - one", ...trace, "not ok 2 - two", ...trace])).toEqual([
    "not ok 1 - one",
    ...trace,
    "not ok 2 - two",
    "  [the same as above]",
  ]);
});
