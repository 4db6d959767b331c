// A task as the proof sees it.
import { landedChecks } from "../core/run.ts";
import { union } from "../core/task.ts";
import type { Claim, Project, TestRun } from "../proof/project.ts";
import { type Reading, read } from "../proof/prove.ts";
import type { ActionContext } from "./context.ts";
import { runIn } from "./run-in.ts";

/** By workspace and slot. `prove` follows `inspect` on the same files, so it need not parse them again. */
const lastReadings = new WeakMap<object, Map<number | undefined, { key: string; reading: Reading }>>();

export function projectOf(context: ActionContext): Project {
  const { run, workspace, copy, store, signal, inProject } = context;
  async function inCopy(tree: string, command: string): Promise<TestRun> {
    const scratch = await inProject(() => copy.copyToScratch(tree, "proof"));
    const result = await runIn(context, scratch, command);
    signal.throwIfAborted();
    return result;
  }
  return {
    snapshots: workspace,
    runs: { ...store.testRuns, inCopy },
    editedDependencies: () => copy.editedDependencies(run.startedAt),
  };
}

/** The checks of tasks that have landed are run again at the end, so they must stay whole too. */
export function claimOf({ run, task }: ActionContext, tree: string): Claim {
  return { before: task.files.base, after: tree, commands: union(task.checks, landedChecks(run)) };
}

export async function readAnew(context: ActionContext, claim: Claim): Promise<Reading> {
  const reading = await read(projectOf(context), claim);
  const bySlot = lastReadings.get(context.workspace) ?? new Map();
  lastReadings.set(context.workspace, bySlot.set(context.task.slot, { key: JSON.stringify(claim), reading }));
  return reading;
}

export async function readingOf(context: ActionContext, claim: Claim): Promise<Reading> {
  const last = lastReadings.get(context.workspace)?.get(context.task.slot);
  return last?.key === JSON.stringify(claim) ? last.reading : readAnew(context, claim);
}
