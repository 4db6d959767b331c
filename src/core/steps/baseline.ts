import { oneLine, tail } from "../../lib/text.ts";
import { allowsKnownFailures, isDetected } from "../checks.ts";
import { list, type Run, stop } from "../run.ts";
import type { Step } from "../step.ts";
import { type Check, without } from "../task.ts";
import type { CheckResult } from "./check.ts";

/** The commands that are run before any work. */
export function baselineCommands({ settings: { verify, setup, parallel }, policy: { suite } }: Run): string[] {
  // A pass in a slot that was set up says nothing of the project itself, where the merger works.
  const comparable = !setup || parallel === 1;
  return verify.length === 0 && suite && comparable ? [suite] : verify;
}

const said = ({ excerpt }: Check): string => oneLine(tail(excerpt, 200), 200);

/** Nobody asked for the project's own test command, so the run goes on without it if it cannot run. */
function onDetected(run: Run, check: Check): void {
  const { command, verdict, tests } = check;
  const name = `\`${oneLine(command, 80)}\``;
  // Tests that are written first cannot do without their command, which may be part of what is to be built.
  const checked = run.tasks.filter((task) => !task.testsFirst && isDetected(run, command, task));
  if (verdict === "missing" || verdict === "timeout") {
    for (const task of checked) task.checks = without(task.checks, [command]);
    const cause = verdict === "missing" ? `cannot run (${said(check)})` : "takes longer than --verify-timeout";
    list(run.warnings, `${name} ${cause}, so it is not among the checks.`);
  } else if (verdict === "failed" && !tests && allowsKnownFailures(run, command))
    list(run.warnings, `${name} fails before any work, and lists no tests. Until it passes, it proves nothing.`);
}

/** The run's first task runs the checks once before any work, so that one which cannot run costs no turn. */
export const baseline: Step<"baseline", CheckResult> = {
  doing: "checking",
  isSkipped: (run, task) => Boolean(run.baseline || task.slot) || baselineCommands(run).length === 0,
  onResult(run, { files }, { checks, tree, tookMs }) {
    files.tree = tree;
    run.checksTookMs = tookMs;
    const missing = checks.find(({ verdict }) => verdict === "missing");
    if (run.settings.verify.length === 0) {
      for (const check of checks) onDetected(run, check);
    } else if (missing) {
      stop(
        run,
        "failed",
        `the check \`${missing.command}\` cannot run (${said(missing)}). Install it, or correct --verify`,
      );
      run.final = run.iterations.length === 0;
      return undefined;
    }
    run.baseline = checks;
    if (run.base === files.base) run.base = tree;
    files.base = tree;
    return "taken";
  },
};
