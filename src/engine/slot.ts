import { oneLine, tail } from "../lib/text.ts";
import type { ActionContext } from "./context.ts";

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
