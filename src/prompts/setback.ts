import { type Check, findFailed } from "../checks/result.ts";
import type { Task } from "../core/task.ts";
import { keepEnds } from "../lib/text.ts";
import { describeCounts } from "../views/units.ts";
import { type PromptPart, paragraphs, section, showOutput } from "./parts.ts";
import { showReproductions } from "./probes.ts";

function describeTotals(checks: readonly Check[]): string {
  const { tests, failing } = findFailed(checks) ?? {};
  if (tests) return `. Tests: ${describeCounts(tests)}`;
  return failing ? `. Tests: ${failing} failed` : "";
}

function explainSetback({ effort: { setback }, verdicts: { findings, lastChecks } }: Task): PromptPart {
  switch (setback?.outcome) {
    case "check_failed":
      return `${setback.summary}${describeTotals(lastChecks)}.\n${showOutput(setback.text)}`;
    case "unchecked":
      return `The work cannot be accepted until every check runs and passes tests. Mend the cause, without weakening a check. If you cannot, say why: the user will be asked.\n${setback.text}`;
    case "refused":
      return `The work was refused:\n${setback.text}`;
    case "needfix":
      if (setback.kind === "reproduction") return `It was not reviewed, because ${setback.summary}.`;
      // The findings have a section of their own, unless a debugger's round has cleared them since.
      return findings === undefined && `A reviewer asked for these fixes:\n${setback.text}`;
    case "commit_rejected":
      return `git refused to commit the work. Mend the cause; do not bypass or change a hook.\n${showOutput(setback.text)}`;
    case "conflict":
      return `Another task's work landed first and conflicts with this one's in the files below. Resolve the conflict markers, keeping both sides' work. A file with no markers, or that is gone, is as the other task left it: make your change again.\n${keepEnds(setback.text, 2000)}`;
    case "timeout":
      if (setback.text) return `It was stopped: ${setback.text}. Its edits are still there. Take another approach.`;
      return "It ran out of time. Its edits are still there. Work in smaller steps, and avoid commands that never exit.";
    case "blocked":
      return "It reported being blocked. The user has since asked you to go on, so see whether the obstacle is still there.";
    default:
      return undefined;
  }
}

/** Why the task is back. A reviewer's findings stay until the next review. */
export function showSetback(task: Task): string {
  return paragraphs(
    section(
      task.effort.attempts > 0 || task.role !== "merger" ? "What came of the last turn" : "What fails",
      explainSetback(task),
    ),
    section("A reviewer asks for these fixes", task.verdicts.findings),
    showReproductions(task.review),
  );
}
