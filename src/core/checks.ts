// What is asked of a task's checks.
import type { Run } from "./run.ts";
import type { Task } from "./task.ts";

/** Nobody named the command: it is the project's own, which was detected. */
export function isDetected({ policy, settings }: Run, command: string, task?: Task): boolean {
  return command === policy.suite && !settings.verify.includes(command) && !task?.ownChecks;
}

export function allowsKnownFailures(run: Run, command: string, task?: Task): boolean {
  return run.settings.knownFailures ?? isDetected(run, command, task);
}

/** Tests that are written first are seen to fail before the code exists, so the proof need not show it again. */
export function requiresNewTest({ settings }: Run, task: Task): boolean {
  const isExempt = task.role !== "worker" || task.testsFirst || task.noTestWrites || task.followUp;
  return settings.requireTests === true && !isExempt && task.checks.length > 0;
}

/** Whether a loss of tests sends the work back. */
export const holdsToTests = ({ settings }: Run): boolean => settings.check && !settings.allowTestChanges;
