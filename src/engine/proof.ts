// A task as the proof sees it.
import { listChecks, listCommands } from "../core/checks.ts";
import { listLandedChecks } from "../core/run.ts";
import { union } from "../core/task.ts";
import type { Claim, ProjectToProve } from "../proof/project.ts";
import { type Reading, read } from "../proof/prove.ts";
import type { ActionContext } from "./context.ts";
import { openChecker } from "./run-checks.ts";

export function openProject(context: ActionContext): ProjectToProve {
  const { run, workspace, copy } = context;
  return {
    snapshots: workspace,
    runs: openChecker(context).forProof,
    editedDependencies: () => copy.editedDependencies(run.startedAt),
  };
}

/** The checks of tasks that have landed are run again at the end, so they must stay whole too. */
export function makeClaim({ run, task }: ActionContext, tree: string): Claim {
  const own = listCommands(listChecks(run, { ...task, stage: "code" }));
  return { before: task.files.base, after: tree, commands: union(own, listLandedChecks(run)) };
}

export async function readAnew(context: ActionContext, claim: Claim): Promise<Reading> {
  const reading = await read(openProject(context), claim);
  context.readings.set(context.copy.directory, { key: JSON.stringify(claim), reading });
  return reading;
}

export async function recallOrRead(context: ActionContext, claim: Claim): Promise<Reading> {
  const last = context.readings.get(context.copy.directory);
  return last?.key === JSON.stringify(claim) ? last.reading : readAnew(context, claim);
}
