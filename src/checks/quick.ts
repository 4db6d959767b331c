// The proof takes two short cuts, and neither is worth its small risk for a quick check.
import type { Check } from "./result.ts";

const QUICK_MS = 5000;

/** Whether to run the checks on the base even if no test changed. */
export const areQuick = (checks: readonly Check[]): boolean =>
  checks.reduce((sum, check) => sum + check.tookMs, 0) < QUICK_MS;

/** Whether to run again only those original tests that a change can have affected. */
export const isWorthNarrowing = (check: Check): boolean => !areQuick([check]);
