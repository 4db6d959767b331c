// How the checks stood on one state of the files, so that states can be compared.
import * as z from "zod";
import { type Check, countsSchema } from "../checks/result.ts";

export const scoreSchema = z.object({
  checks: z.number(),
  passedChecks: z.number(),
  /** Absent if no check listed its tests. */
  tests: countsSchema.optional(),
  /** The failures that the output names, for checks without such a list. */
  failing: z.number().optional(),
});
export type Score = z.infer<typeof scoreSchema>;

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

export function scoreChecks(checks: readonly Check[]): Score {
  const lists = checks.flatMap(({ tests }) => tests ?? []);
  const failing = checks.flatMap(({ failing }) => failing ?? []);
  const total = (outcome: "passed" | "failed" | "skipped"): number => sum(lists.map((counts) => counts[outcome]));
  return {
    checks: checks.length,
    passedChecks: checks.filter(({ verdict }) => verdict === "passed").length,
    ...(lists.length > 0 && { tests: { passed: total("passed"), failed: total("failed"), skipped: total("skipped") } }),
    ...(failing.length > 0 && { failing: sum(failing) }),
  };
}

/** A failing check that names no failure counts as worse than any number of them. */
function countFailures({ tests, failing, checks, passedChecks }: Score): number {
  const named = tests?.failed ?? failing;
  if (named !== undefined) return named;
  return checks === passedChecks ? 0 : Number.MAX_SAFE_INTEGER;
}

/**
 * Above 0 if `a` is better. Passing tests count first: fewer failures may only mean that tests were removed, or that
 * a file does not load.
 */
export function compareScores(a: Score, b: Score): number {
  const byTests = (a.tests?.passed ?? 0) - (b.tests?.passed ?? 0);
  const byChecks = a.passedChecks - b.passedChecks;
  return byTests || byChecks || countFailures(b) - countFailures(a);
}
