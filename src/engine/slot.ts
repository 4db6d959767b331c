import { runConfirming } from "../checks/sharing.ts";
import type { Run } from "../core/run.ts";
import { isActive } from "../core/task.ts";
import { takeTail, toOneLine } from "../lib/text.ts";
import type { ActionContext } from "./context.ts";
import type { Workspace } from "./workspace.ts";

/** Runs --setup in the slot, which holds `tree`. Gives its output if it fails. */
export async function setUpSlot(context: ActionContext, tree: string): Promise<string | undefined> {
  const { run, copy, shell, signal } = context;
  const { setup, verifyTimeout: timeoutMs } = run.settings;
  if (!setup) return undefined;
  const { verdict, excerpt } = await runConfirming(
    context,
    () => shell(setup, { directory: copy.directory, variables: copy.variables(), timeoutMs, signal }),
    (exit) => exit.verdict !== "passed",
  );
  // What set-up writes outside ignored folders is not the task's work.
  await copy.snapshot();
  await copy.restore(tree);
  return verdict === "passed" ? undefined : toOneLine(takeTail(excerpt, 300), 300);
}

/** Makes the slot hold `tree`, set up and ready for its checks. */
export async function makeSlotReady(context: ActionContext, slot: number, tree: string): Promise<void> {
  const { run, workspace, copy, inProject } = context;
  const needsSetup = await inProject(() => workspace.fillSlot(slot, tree, context.signal));
  if (!needsSetup || !run.settings.setup) return;
  const failure = await setUpSlot(context, tree);
  if (failure !== undefined) {
    workspace.giveUpSlot(slot);
    throw new Error(`--setup failed (${failure}). Correct the command`);
  }
  // What set-up writes in ignored folders is the user's.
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
