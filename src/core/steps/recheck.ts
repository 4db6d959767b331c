import type { Check } from "../../checks/result.ts";
import { decideVerdict } from "../../checks/verdict.ts";
import { isEnough, listCommands, listFinalChecks } from "../checks.ts";
import { findBrokenTask } from "../end.ts";
import type { Run } from "../run.ts";
import type { Step } from "../step.ts";
import type { Task } from "../task.ts";
import { pauseUnchecked } from "./unchecked.ts";

export interface Rechecked {
  kind: "rechecked";
  /** The final files, and each check's result on them. */
  tree: string;
  checks: Check[];
}

function blameTasks(run: Run, last: Task, failing: readonly string[]): void {
  for (const task of run.tasks.filter(({ step }) => step === "done"))
    task.regressed = failing.find(
      (command) => task.checks.includes(command) && !task.landing.inherited.includes(command),
    );
  for (const earlier of run.unconfirmed)
    earlier.regressed = failing.find((command) => earlier.checks.includes(command));
  // The project's own checks belong to no task, and one that two tasks share may count as inherited for both.
  if (!findBrokenTask(run)) last.regressed = failing[0];
}

/** The last task to land has the checks run that have not given evidence on the final files. It stays done meanwhile. */
export const recheck: Step<"recheck", Rechecked> = {
  doing: "checking",
  onResult(run, last, { checks, tree }) {
    const verdict = decideVerdict(listCommands(listFinalChecks(run)), checks, tree);
    run.finalChecks = checks;
    if (verdict.kind === "failing" || isEnough(run, verdict)) {
      last.landing.unproven = [];
      blameTasks(run, last, listCommands(checks.filter(({ standing }) => standing === "failed")));
    } else if (verdict.kind === "unchecked") pauseUnchecked(run, verdict.checks);
    return undefined;
  },
};
