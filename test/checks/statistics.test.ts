import { expect, test } from "vitest";
import { MACHINES, RULES, simulate } from "../../bench/gains.ts";
import { findCriticalT } from "../../src/checks/metric/statistics.ts";

test.each([
  [1.96, 4, 2.776],
  [1.96, 9, 2.262],
  [3.2905, 8, 5.041],
  [3.2905, 60, 3.46],
])("the value of t that is as rare as z = %d, with %d degrees of freedom, is the tables' %d", (z, freedom, t) => {
  expect(Math.abs(findCriticalT(z, freedom) / t - 1)).toBeLessThan(0.01);
});

test.each(["no drift", "drift"])("with %s and little noise the rule meets its goals", async (name) => {
  const { idleKept, gainsKept, perTry, covered } = await simulate(RULES.ours, MACHINES[name], 0.2);
  expect(idleKept).toBeLessThanOrEqual(0.002);
  expect(gainsKept).toBeGreaterThanOrEqual(0.95);
  expect(perTry).toBeLessThanOrEqual(8);
  expect(covered).toBeGreaterThanOrEqual(0.93);
});
