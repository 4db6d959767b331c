import { expect, test } from "vitest";
import { describeProgress } from "../../src/views/progress.ts";
import { begin } from "../core/play.ts";

test.each([
  ["passed", false],
  ["failed", true],
  ["unchecked", true],
  ["left-out", false],
])("a check that was %s at the start shows as failing: %s", (standing, isShown) => {
  const run = { ...begin("loop"), baseline: [{ command: "a check", standing }] };
  expect(describeProgress(run, 0).includes("check failing")).toBe(isShown);
});
