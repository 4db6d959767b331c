// The one form of a check's result, from the test runner to the report.
import * as z from "zod";
import type { Ledger } from "../proof/ledger.ts";

const texts = z.array(z.string()).default([]);

export const countsSchema = z.object({ passed: z.number(), failed: z.number(), skipped: z.number() });
export type Counts = z.infer<typeof countsSchema>;

/** How a command line ended, and what its output says. */
const exitSchema = z.object({
  command: z.string(),
  verdict: z.enum(["passed", "failed", "timeout", "missing"]),
  excerpt: z.string(),
  failing: z.number().optional(),
  files: texts,
  fingerprint: z.string(),
  category: z.string(),
});
export type CommandExit = z.infer<typeof exitSchema>;

const runSchema = exitSchema.extend({
  /** The snapshot that the command ran on. */
  tree: z.string(),
  tookMs: z.number(),
  /** Absent if the command gave no list of its tests. */
  tests: countsSchema.optional(),
  /** The command ran without the `CI=1` that we otherwise set, because tests fail under it. */
  withoutCi: z.boolean().optional(),
});

/** One run of one check. */
export interface CheckRun extends z.infer<typeof runSchema> {
  /** Undefined if the tests are unknown. */
  ledger?: Ledger | undefined;
  /** Whatever the exit code, the command did not examine these files. */
  blind?: "cache" | "checkout" | undefined;
}

/**
 * A run, with what it shows. Only the checker makes one, and only a stored run is parsed into one: the brand keeps
 * other code from writing a pass.
 */
export const checkSchema = runSchema
  .extend({
    /** Names the stored list of its tests. */
    id: z.string(),
    /** A command that the user named counts as tests. */
    kind: z.enum(["tests", "types", "lint"]),
    /**
     * `known`: only tests fail that failed at the start, and others pass. `unchecked`: it gave no evidence, for the
     * `cause`. `left-out`: a type or lint check that failed at the start, or tests that never worked without the
     * variables of the user's command.
     */
    standing: z.enum(["passed", "known", "failed", "unchecked", "left-out"]),
    /** Reads after "it ". */
    cause: z.string().optional(),
    /** The first few names. `tests` has the count. */
    knownFailures: texts,
    /** Tests that failed, and passed when they were run again. */
    flaky: texts,
  })
  .brand<"Check">();
export type Check = z.infer<typeof checkSchema>;

export const givesEvidence = ({ standing }: Check): boolean => standing === "passed" || standing === "known";

/** Whether the proof can hold the run against others. One that passes no test still has a list that tells why. */
export const isComparable = (check: Check): boolean =>
  givesEvidence(check) || (check.standing === "unchecked" && check.tests !== undefined && check.verdict !== "timeout");

export const findFailed = (checks: readonly Check[]): Check | undefined =>
  checks.find(({ standing }) => standing === "failed");

/** The check, once it has turned out that its result cannot be relied on. */
export const markUnchecked = (check: Check, cause: string): Check => ({ ...check, standing: "unchecked", cause });

/** The results, once the proof has found that it needs these commands in a copy, and that they do not work there. */
export function markNotInCopy(checks: readonly Check[], commands: readonly string[]): Check[] {
  const cause = "does not work in a copy of the project, so the original tests could not be run on the new code";
  return checks.map((check) =>
    commands.includes(check.command) && givesEvidence(check) ? markUnchecked(check, cause) : check,
  );
}

/** For the JSON output: why a failure does not count as one. */
export function describeExcuse({ standing, verdict }: Check): "known" | "unproven" | null {
  if (standing === "known") return "known";
  const isSetAside = standing === "unchecked" || standing === "left-out";
  return isSetAside && verdict === "failed" ? "unproven" : null;
}
