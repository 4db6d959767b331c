// What follows from a claim on which a check gives no evidence: it goes back once, and then a person is needed.
import type { Check } from "../../checks/result.ts";
import { shortenCommand } from "../../lib/shell-line.ts";
import { toFencedBlock } from "../../lib/text.ts";
import { climb } from "../ladder.ts";
import { countIterationsLeft, getAttemptLimit, pause, type Run } from "../run.ts";
import type { SentBack } from "../step.ts";
import type { Task } from "../task.ts";

/** Room for a whole excerpt. */
const OUTPUT_BUDGET = 7000;

export const USE_TOOLS = "Code in a reply is not in the project: write it to the files with your tools.";

export const describeUnchecked = ({ command, cause }: Check): string =>
  `\`${shortenCommand(command, 80)}\` gives no evidence: it ${cause}`;

function describeWithRemedy(checks: readonly Check[]): string {
  const limit = checks.some(({ verdict }) => verdict === "timeout") ? " with a longer --verify-timeout" : "";
  const remedy = `Mend that and resume${limit}, or resume with --known-failures to do without the evidence`;
  return `${checks.map(describeUnchecked).join("; ")}. ${remedy}`;
}

export function pauseUnchecked(run: Run, checks: readonly Check[]): void {
  pause(run, "unchecked", describeWithRemedy(checks));
}

/** Every task must pass this check, and it gave no evidence before any of them began. */
function stopsEveryTask({ baseline = [], projectChecks, settings }: Run, { command }: Check): boolean {
  const isCommon = settings.verify.includes(command) || projectChecks.some((check) => check.command === command);
  return isCommon && baseline.some((check) => check.command === command && check.standing === "unchecked");
}

/**
 * Gives the setback, or calls for a person. Other stories are built first, where they can be. If the run pauses here,
 * going on begins with the checks, and costs no turn.
 */
export function onUnchecked(run: Run, task: Task, checks: readonly Check[]): SentBack | undefined {
  const hasTurnLeft = countIterationsLeft(run) > 0 && task.effort.attempts < getAttemptLimit(run, task);
  const isSilentForAll = checks.some((check) => stopsEveryTask(run, check));
  // A try is dropped, so no person is needed for a check that it has silenced itself.
  const isTrysFault = run.policy.makesTries && !isSilentForAll;
  if (!isTrysFault && (task.effort.wasUnchecked || !hasTurnLeft)) {
    if (isSilentForAll) pauseUnchecked(run, checks);
    else climb(run, task, { kind: "unchecked", message: describeWithRemedy(checks) });
    return undefined;
  }
  task.effort.wasUnchecked = true;
  const texts = checks.map(
    (check) => `${describeUnchecked(check)}.\n${toFencedBlock(check.excerpt || "(no output)", OUTPUT_BUDGET)}`,
  );
  if (task.files.changed.length === 0) texts.push(`No file has changed. ${USE_TOOLS}`);
  return { outcome: "unchecked", summary: checks.map(describeUnchecked).join("; "), text: texts.join("\n\n") };
}
