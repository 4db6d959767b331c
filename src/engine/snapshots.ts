import type { Result } from "../core/events.ts";
import type { Stat } from "../core/run.ts";
import { oneLine, tail } from "../core/text.ts";
import type { Job } from "./job.ts";
import { commitKey, discard } from "./land.ts";
import type { Change } from "./ports.ts";

export function statOf(changes: readonly Change[]): Stat {
  const sum = (key: "added" | "removed"): number => changes.reduce((total, change) => total + change[key], 0);
  return { files: changes.length, added: sum("added"), removed: sum("removed") };
}

async function prepareSlot(job: Job, slot: number): Promise<Result> {
  const { run, task, workspace, signal } = job;
  const start = task.tree || (await job.inProject(() => workspace.snapshot())).tree;
  const { setup, verifyTimeout: timeoutMs } = run.settings;
  if ((await job.inProject(() => workspace.isolate(slot, start))) && setup) {
    const { verdict, excerpt } = await job.shell(setup, { directory: workspace.directory(slot), timeoutMs, signal });
    if (verdict !== "passed")
      throw new Error(`--setup failed (${oneLine(tail(excerpt, 300), 300)}). Correct the command`);
    // What set-up writes outside ignored folders is not the task's work.
    await workspace.snapshot(slot);
    await workspace.restore(start, slot);
  }
  return { kind: "prepared", base: task.base || start, tree: start, baseHead: "", head: "" };
}

/** Finds out where a task starts from; after a stop, where it goes on from. */
export async function prepare(job: Job): Promise<Result> {
  const { run, task, workspace } = job;
  const commit =
    task.step === "land" && run.settings.commit ? await workspace.findCommit(commitKey(run, task)) : undefined;
  if (commit) return { kind: "landed", commit };
  if (!run.base) await job.inProject(() => workspace.watch(run.settings.protect));
  if (task.slot !== undefined) return prepareSlot(job, task.slot);

  const { tree, head } = await workspace.snapshot();
  // A crash came between taking the edits out and saying so.
  if (task.step === "discard" && tree === task.base) return discard({ ...job, task: { ...task, baseHead: head } });
  let base = task.base || tree;
  if (run.policy.stuck === "give_up" && task.tree && tree !== task.tree) {
    // What the user changed during the stop is theirs: never committed, and never taken out with the task's edits.
    const merged = await workspace.merge(task.tree, base, tree);
    base = await workspace.take(merged.tree, base, merged.conflicts);
  }
  return { kind: "prepared", base, tree, baseHead: task.base && head === task.head ? task.baseHead : head, head };
}

export async function checkpoint({ task, workspace }: Job): Promise<Result> {
  const { tree, head } = await workspace.snapshot(task.slot);
  const changes = await workspace.changes(task.tree, tree);
  return { kind: "checkpointed", tree, head, stat: statOf(changes), changed: changes.map(({ path }) => path) };
}
