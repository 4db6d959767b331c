import type { Run } from "../core/run.ts";
import { isActive } from "../core/task.ts";
import { oneLine, tail } from "../lib/text.ts";
import type { ActionContext } from "./context.ts";
import type { Workspace } from "./workspace.ts";

/** Makes the slot hold `tree`, set up and ready for its checks. */
export async function readySlot(context: ActionContext, slot: number, tree: string): Promise<void> {
  const { run, workspace, copy, inProject } = context;
  const { setup } = run.settings;
  if (!(await inProject(() => workspace.fillSlot(slot, tree, context.signal))) || !setup) return;
  const { verdict, excerpt } = await context.shell(setup, {
    directory: copy.directory,
    variables: copy.variables(),
    timeoutMs: run.settings.verifyTimeout,
    signal: context.signal,
  });
  if (verdict !== "passed")
    throw new Error(`--setup failed (${oneLine(tail(excerpt, 300), 300)}). Correct the command`);
  // What set-up writes outside ignored folders is not the task's work, and what it writes in them is the user's.
  await copy.snapshot();
  await copy.restore(tree);
  await copy.noteLocalFiles();
}

/** Before the slots of a run that stops are removed: saves the edits in them that no resume would bring back. */
export async function keepUnfinished(run: Run, workspace: Workspace): Promise<void> {
  for (const { id, slot, step, files } of run.tasks.filter(isActive)) {
    if (slot === undefined || !files.base) continue;
    const wasInTurn = (step === "work" || step === "checkpoint") && workspace.isSlotReady(slot);
    const tree = wasInTurn ? (await workspace.openSlot(slot).snapshot()).tree : files.tree;
    if (run.final || tree !== files.tree) await workspace.keepEdits(`Unfinished edits of ${id}`, id, files.base, tree);
  }
}
