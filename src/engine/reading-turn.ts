// A turn that must only read, for an agent that nothing keeps from writing. What it writes is taken back.

import type { TurnResult } from "../core/turn-result.ts";
import { listSome } from "../lib/text.ts";
import type { Activity } from "./agent.ts";
import type { ActionContext } from "./context.ts";
import { listPaths } from "./workspace.ts";

const READING_TOOL = /^(read|search|think|fetch)$/;

type Take = (directory: string, listen: (activity: Activity) => void) => Promise<TurnResult>;

/**
 * The reader works in a copy, but may still write to the real files by their path. All that changed there during its
 * turn is put back, but for the user's commits. A person's edit cannot be told from the reader's, so the change is kept as a patch.
 */
async function takeBackReadersWrites(
  context: ActionContext,
  before: { tree: string; head: string; local: Set<string> },
): Promise<void> {
  const { task, workspace, copy, emit } = context;
  const { tree, head } = await copy.snapshot();
  const users = head === before.head ? undefined : await workspace.findUsersCommits(before.head);
  const staying = users?.head ?? before.head;
  const base = await workspace.takeCommitted(before.tree, staying, users?.paths ?? []);
  const changed = listPaths(await workspace.changes(base, tree));
  const local =
    task.slot === undefined ? (await workspace.localChanges()).filter((path) => !before.local.has(path)) : [];
  const say = (text: string): void => emit({ type: "warning", text: `While an agent was only to read, ${text}` });
  if (head !== staying) {
    await workspace.rewind(staying);
    say(`the branch moved to ${head.slice(0, 7)}. It has been put back.`);
  }
  const made = local.filter((path) => !workspace.isUsersLocalFile(path));
  if (made.length > 0) {
    await workspace.setAside("Ignored files made while an agent was only to read", base, made);
    say(`ignored files were made: ${listSome(made)}. They have been moved into the run's record.`);
  }
  if (changed.length === 0) return;
  const patch = await workspace.keepEdits("Edits made while an agent was only to read", "during-review", base, tree);
  await copy.restore(base);
  say(
    `${listSome(changed)} changed, and ${changed.length > 1 ? "have" : "has"} been put back. If that was you, it is in ${patch}`,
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
  if (mayHaveWritten) await takeBackReadersWrites(context, { tree, head, local });
  // The worker must not be sent to the copy.
  const { end } = result;
  return end.ended === "replied" ? { ...result, end: { ...end, text: end.text.replaceAll(scratch, own) } } : result;
}
