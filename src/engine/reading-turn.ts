// A turn that must only read, for an agent that nothing keeps from writing. What it writes is taken back.

import type { TurnResult } from "../core/turn-result.ts";
import { someOf } from "../lib/text.ts";
import type { Activity } from "./agent.ts";
import type { ActionContext } from "./context.ts";
import { pathsOf } from "./workspace.ts";

const READING_TOOL = /^(read|search|think|fetch)$/;

type Take = (directory: string, listen: (activity: Activity) => void) => Promise<TurnResult>;

/**
 * The reader works in a copy, but may still write to the real files by their path. All that changed there during its
 * turn is put back. A person's edit cannot be told from the reader's, so the change is kept as a patch.
 */
async function putBack(
  context: ActionContext,
  before: { tree: string; head: string; local: Set<string> },
): Promise<void> {
  const { task, workspace, copy, store, emit } = context;
  const { tree, head } = await copy.snapshot();
  const changed = pathsOf(await workspace.changes(before.tree, tree));
  const local =
    task.slot === undefined ? (await workspace.localChanges()).filter((path) => !before.local.has(path)) : [];
  const say = (text: string): void => emit({ type: "warning", text: `While an agent was only to read, ${text}` });
  if (head !== before.head) {
    await workspace.rewind(before.head);
    say(`the branch moved to ${head.slice(0, 7)}. It has been put back.`);
  }
  const made = local.filter((path) => !workspace.isUsersLocalFile(path));
  if (made.length > 0)
    say(`ignored files were made. They have been moved to ${someOf(await workspace.setAside(before.tree, made))}`);
  if (changed.length === 0) return;
  const patch = store.keep("edited/during-review.patch", await workspace.patch(before.tree, tree));
  await copy.restore(before.tree);
  say(
    `${someOf(changed)} changed, and ${changed.length > 1 ? "have" : "has"} been put back. If that was you, it is in ${patch}`,
  );
}

/** Takes the turn in a scratch copy, unless `directory` is one already. */
export async function withoutWrites(context: ActionContext, directory: string, take: Take): Promise<TurnResult> {
  const { task, workspace, copy, inProject } = context;
  const own = copy.directory;
  const { tree, head } = await copy.snapshot();
  const local = new Set(await copy.localChanges());
  if (task.slot === undefined) await workspace.noteStaged(task.files.changed);
  const scratch = directory === own ? (await inProject(() => copy.copyToScratch(tree, "review"))).directory : directory;
  let mayHaveWritten = false;
  const result = await take(scratch, (activity) => {
    mayHaveWritten ||= activity.kind === "tool" && !READING_TOOL.test(activity.name);
  });
  if (mayHaveWritten) await putBack(context, { tree, head, local });
  // The worker must not be sent to the copy.
  const { end } = result;
  return end.ended === "replied" ? { ...result, end: { ...end, text: end.text.replaceAll(scratch, own) } } : result;
}
