import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { takeTail } from "../lib/text.ts";
import { header, nameTask, paragraphs, section, showAssignment } from "./parts.ts";

const LOG_BUDGET = 16_000;

export const showAttemptLog = (task: Task): string => takeTail(task.effort.attemptLog.join("\n\n"), LOG_BUDGET);

export function buildDebuggerPrompt(run: Run, task: Task): string {
  return paragraphs(
    header("debugger", nameTask(run, task)),
    "Other agents keep failing at the task below. Their edits are in the files, and their account (debug.md) follows. Distrust its reasoning: read the code and the tests yourself, and find the assumption that they share and that is wrong. You cannot change files.",
    showAssignment(run, task),
    `# debug.md\n\n${showAttemptLog(task)}`,
    section(
      "Your last plan was rejected",
      task.verdicts.findings && paragraphs(task.effort.fixPlan, `The objection: ${task.verdicts.findings}`),
    ),
    section(
      "Reply with",
      "The root cause, with the file and line that show it. Then a numbered fix plan that a fresh agent can follow without changing any test.",
    ),
  );
}
