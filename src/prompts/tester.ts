import { listChecks, listCommands } from "../core/checks.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { listSome } from "../lib/text.ts";
import { BLOCKED_RULE, bullets, code, header, nameTask, paragraphs, section, showAssignment } from "./parts.ts";
import { showSetback } from "./setback.ts";
import { listWorkRules } from "./worker.ts";

export function buildTesterPrompt(run: Run, task: Task): string {
  const commands = listCommands(listChecks(run, task));
  return paragraphs(
    header("tester", nameTask(run, task)),
    "Write the tests for the task below. Do not implement it: another agent will, and may not change your tests.",
    showAssignment(run, task),
    task.files.changed.length > 0 && `An earlier try is in the files; correct it: ${listSome(task.files.changed, 20)}`,
    showSetback(task),
    section(
      "Rules",
      bullets([
        "Test each criterion through the public interface, with exact expected values. Any correct implementation must pass.",
        run.policy.testScope && `Cover ${run.policy.testScope}.`,
        "Put the tests in new test files of their own, named as this project's test runner expects. Add only the set-up that running them needs.",
        commands.length > 0 &&
          `${commands.map(code).join(" or ")} must run them, and must fail now because the feature is missing.`,
        ...listWorkRules(run, task),
        "Nobody can answer questions. End your turn when the tests are written.",
        `${BLOCKED_RULE} The task is then given up.`,
      ]),
    ),
  );
}
