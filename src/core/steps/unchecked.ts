// What follows from a claim on which a check gives no evidence: it goes back once, and then a person is needed.
import type { Check } from "../../checks/result.ts";
import { shortenCommand } from "../../lib/shell-line.ts";
import { fenced } from "../../lib/text.ts";
import { attemptLimit, iterationsLeft, pause, type Run } from "../run.ts";
import type { SentBack } from "../step.ts";
import type { Task } from "../task.ts";

/** Room for a whole excerpt. */
const OUTPUT_BUDGET = 7000;

export const USE_TOOLS = "Code in a reply is not in the project: write it to the files with your tools.";

export const describeUnchecked = ({ command, cause }: Check): string =>
  `\`${shortenCommand(command, 80)}\` gives no evidence: it ${cause}`;

export function pauseUnchecked(run: Run, checks: readonly Check[]): void {
  const limit = checks.some(({ verdict }) => verdict === "timeout") ? " with a longer --verify-timeout" : "";
  const remedy = `Mend that and resume${limit}, or resume with --known-failures to do without the evidence`;
  pause(run, "unchecked", `${checks.map(describeUnchecked).join("; ")}. ${remedy}`);
}

/** Gives the setback, or pauses the run. Going on then begins with the checks, and costs no turn. */
export function onUnchecked(run: Run, task: Task, checks: readonly Check[]): SentBack | undefined {
  const hasTurnLeft = iterationsLeft(run) > 0 && task.effort.attempts < attemptLimit(run, task);
  if (task.effort.wasUnchecked || !hasTurnLeft) {
    pauseUnchecked(run, checks);
    return undefined;
  }
  task.effort.wasUnchecked = true;
  const texts = checks.map(
    (check) => `${describeUnchecked(check)}.\n${fenced(check.excerpt || "(no output)", OUTPUT_BUDGET)}`,
  );
  if (task.files.changed.length === 0) texts.push(`No file has changed. ${USE_TOOLS}`);
  return { outcome: "unchecked", summary: checks.map(describeUnchecked).join("; "), text: texts.join("\n\n") };
}
