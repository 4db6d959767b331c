// What is asked of a task's checks.
import type { Check } from "../checks/result.ts";
import type { WantedCheck } from "../checks/standing.ts";
import { allowsDone, type CheckVerdict, decideVerdict } from "../checks/verdict.ts";
import { listWanted } from "../checks/wanted.ts";
import { listSome } from "../lib/text.ts";
import { listLandedChecks, type Run } from "./run.ts";
import type { Task } from "./task.ts";

function listFor({ settings }: Run, named: readonly string[], project: Run["projectChecks"]): WantedCheck[] {
  return settings.check ? listWanted(named, settings.detect ? project : [], settings.knownFailures) : [];
}

/** The checks that are run before any work. A story's own is about work that is yet to be done. */
export const listStartChecks = (run: Run, project = run.projectChecks): WantedCheck[] =>
  listFor(run, run.settings.verify, project);

export function listChecks(run: Run, task: Task): WantedCheck[] {
  const all = listFor(run, task.checks, task.projectChecks ?? run.projectChecks);
  if (task.stage !== "tests") return all;
  // New tests must be seen to fail, and a type error or another suite's failure does not show that.
  return all.filter(({ command, kind }) => (task.ownChecks ? task.checks.includes(command) : kind === "tests"));
}

/** The checks that must give evidence on the final files. */
export const listFinalChecks = (run: Run): WantedCheck[] => listFor(run, listLandedChecks(run), run.projectChecks);

export const listCommands = (checks: readonly { command: string }[]): string[] => checks.map(({ command }) => command);

/** A notice for work that no check would test, unless it adds one itself. */
export function describeUntested(run: Run): string | undefined {
  const untested = run.tasks.filter(
    (task) => task.role === "worker" && !listChecks(run, task).some(({ kind }) => kind === "tests"),
  );
  if (untested.length === 0 || !run.settings.check || !run.settings.detect) return undefined;
  const which = run.policy.namesTasks ? listSome(untested.map(({ id }) => id)) : "the work";
  return `No test command was found, so ${which} will not be tested unless tests are added. Name one with --verify.`;
}

/** What the results show of the task's present files. */
export const judgeTask = (run: Run, task: Task, results: readonly Check[]): CheckVerdict =>
  decideVerdict(listCommands(listChecks(run, task)), results, task.files.tree);

/** Only `--known-failures`, given by the user, lets work be done without a check's evidence. */
export const isEnough = ({ settings }: Run, verdict: CheckVerdict): boolean =>
  allowsDone(verdict, settings.knownFailures === true);

/** Tests that are written first are seen to fail before the code exists, so the proof need not show it again. */
export function requiresNewTest({ settings }: Run, task: Task): boolean {
  const isExempt = task.role !== "worker" || task.testsFirst || task.noTestWrites || task.followUp;
  return settings.requireTests === true && !isExempt && settings.check;
}

/** Whether a loss of tests sends the work back. */
export const holdsToTests = ({ settings }: Run): boolean => settings.check && !settings.allowTestChanges;
