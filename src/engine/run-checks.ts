// The checker, as a task uses it.
import { type Checker, createChecker, type RunRequest } from "../checks/checker.ts";
import { findChecks } from "../checks/find/index.ts";
import { describeFailure, type JudgeRequest, judge } from "../checks/judge.ts";
import type { ProjectCheck } from "../checks/project-check.ts";
import type { Check, CheckRun } from "../checks/result.ts";
import type { WantedCheck } from "../checks/standing.ts";
import { listChecks, listCommands } from "../core/checks.ts";
import type { Run } from "../core/run.ts";
import { union } from "../core/task.ts";
import { shortenCommand } from "../lib/shell-line.ts";
import { listFailures } from "../proof/names.ts";
import type { ActionContext } from "./context.ts";

/** Whether the run fails with the same words as at the start, where the command ran alone. */
function failsAsAtStart({ run, store }: ActionContext, now: CheckRun): boolean {
  const start = run.baseline?.find(({ command }) => command === now.command);
  if (start?.verdict !== now.verdict) return false;
  const failures = listFailures(now).map(describeFailure);
  if (failures.length === 0) return start.fingerprint === now.fingerprint;
  const old = new Set(listFailures(store.testRuns.load(start.id) ?? start).map(describeFailure));
  return failures.every((failure) => old.has(failure));
}

export function openChecker(context: ActionContext, shell = context.testShell): Checker {
  const { run, copy, workspace, store, openSite, signal, sharing, inProject, emit } = context;
  const withoutCi = listCommands(run.baseline?.filter((check) => check.withoutCi) ?? []);
  const ports = { copy, snapshots: workspace, shell, sharing, store: store.testRuns, openSite, signal };
  return createChecker(
    {
      ...ports,
      // Copies are made one at a time, as they share the project's repository.
      async copyToScratch(tree, overlay) {
        const scratch = await inProject(() => copy.copyToScratch(tree, "check", { overlay, signal }));
        return { ...scratch, renew: (next, local) => inProject(() => scratch.renew(next, local)) };
      },
      isOldFailure: (result) => failsAsAtStart(context, result),
      onClash(command) {
        const text = `\`${shortenCommand(command, 80)}\` failed beside other commands and passed alone, so it was run alone from then on. It may need a fixed port or a shared file.`;
        emit({ type: "warning", text });
      },
      timeoutMs: run.settings.verifyTimeout,
    },
    withoutCi,
  );
}

/** The project's own checks, as the working copy has them now. */
export async function detectChecks(
  { run, copy, openSite }: ActionContext,
  named: readonly string[],
): Promise<ProjectCheck[]> {
  if (!run.settings.check || !run.settings.detect) return [];
  return findChecks(await openSite(copy.directory), named, run.projectChecks);
}

/**
 * What a check is held against: the start of the run, and the snapshot `since` which no test may have begun to fail.
 * So a story cannot break a test that an earlier one mended, nor inherit one that an earlier one broke.
 */
export function findStarts(
  { baseline, base, settings }: Run,
  { command }: WantedCheck,
  since: string | undefined,
): Pick<JudgeRequest, "starts" | "isStartWitnessed"> {
  const atStart = baseline?.find((check) => check.command === command);
  // With --known-failures, a start that could list no tests is run again once the dependencies are there.
  const isStartWitnessed = atStart !== undefined && (atStart.tests !== undefined || !settings.knownFailures);
  const starts = union([atStart?.tree ?? base ?? "", since ?? ""]).filter(Boolean);
  return { starts, isStartWitnessed };
}

/** Runs the task's checks in order, up to the first that fails. */
export async function runChecks(
  context: ActionContext,
  place: Pick<RunRequest, "tree" | "where" | "overlay">,
): Promise<Check[]> {
  const { run, task } = context;
  const checker = openChecker(context);
  const checks: Check[] = [];
  for (const wanted of listChecks(run, task)) {
    const check = await judge(checker, { ...wanted, ...place, ...findStarts(run, wanted, task.files.base) });
    // Locked tests are the task, so a failure that may be theirs is a failure.
    const mayBeLocked = task.testsFirst && check.standing === "unchecked" && check.verdict === "failed" && !check.tests;
    checks.push(mayBeLocked ? { ...check, standing: "failed" } : check);
    if (checks.at(-1)?.standing === "failed") break;
  }
  return checks;
}
