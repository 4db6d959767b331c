import type { ProjectCheck } from "../../checks/project-check.ts";
import type { Check } from "../../checks/result.ts";
import { shortenCommand } from "../../lib/shell-line.ts";
import { takeTail, toOneLine } from "../../lib/text.ts";
import { describeUntested } from "../checks.ts";
import type { Metric } from "../metric.ts";
import { addOnce, type Run, stop } from "../run.ts";
import type { Step } from "../step.ts";
import { sumTimes } from "./check.ts";
import { describeUnchecked } from "./unchecked.ts";

export type BaselineResult =
  | { kind: "started"; projectChecks: ProjectCheck[]; checks: Check[]; warnings: string[]; metric?: Metric }
  /** A check shows less where we run it than in the user's checkout. `detail` has the cause and the remedy. */
  | { kind: "not_started"; detail: string };

const quoteEnd = ({ excerpt }: Check): string => toOneLine(takeTail(excerpt, 200), 200);

function describeStart({ settings }: Run, check: Check): string | undefined {
  if (check.standing === "left-out")
    return `\`${shortenCommand(check.command, 80)}\` fails before any work, so it is left out (${quoteEnd(check)}). To have it mended, name it with --verify.`;
  if (check.standing === "unchecked") {
    const outlook = settings.knownFailures
      ? "With --known-failures the run can end as done without it."
      : "Unless the work mends that, the run will pause when the work is handed in. --known-failures does without the evidence.";
    return `${describeUnchecked(check)}. ${outlook}`;
  }
  return undefined;
}

function markStart(check: ProjectCheck, results: readonly Check[]): ProjectCheck {
  const standing = results.find(({ command }) => command === check.command)?.standing;
  return standing === "unchecked" || standing === "left-out" ? { ...check, atStart: standing } : check;
}

/**
 * The run's first task finds the project's checks and runs them before any model is called. That tells which failures
 * are old, and whether the checks work where we run them.
 */
export const baseline: Step<"baseline", BaselineResult> = {
  doing: "checking",
  onResult(run, _task, result) {
    if (result.kind === "not_started") {
      stop(run, "failed", result.detail, "not_started");
      run.final = true;
      return undefined;
    }
    const { checks, projectChecks, warnings } = result;
    const missing = checks.find(
      ({ command, verdict }) => verdict === "missing" && run.settings.verify.includes(command),
    );
    if (missing) {
      const detail = `the check \`${missing.command}\` cannot run (${quoteEnd(missing)}). Install it, or correct --verify`;
      stop(run, "failed", detail);
      run.final = true;
      return undefined;
    }
    run.baseline = checks;
    run.metric = result.metric;
    run.projectChecks = projectChecks.map((check) => markStart(check, checks));
    if (checks.length > 0) run.checksTookMs = sumTimes(checks);
    const notices = [...warnings, describeUntested(run), ...checks.map((check) => describeStart(run, check))];
    for (const text of notices) if (text) addOnce(run.warnings, text);
    return "taken";
  },
};
