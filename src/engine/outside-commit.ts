// The user's own files that no commit holds: untracked and ignored ones.
import { belongsToProject, listReferringWords } from "../checks/by-products.ts";
import { listSome } from "../lib/text.ts";
import type { ActionContext } from "./context.ts";

/** The untracked files that the task began with, of those that pass the test. None in a run without commits. */
export async function listUntrackedFiles(
  { run, task: { files }, workspace }: ActionContext,
  test: (path: string) => boolean,
): Promise<string[]> {
  if (!run.settings.commit) return [];
  return workspace.uncommitted(files.base, (await workspace.paths(files.base)).filter(test), files.baseHead);
}

/** Says if the change has come to use source of the user's that a clone lacks. Only they can decide to commit that. */
export async function warnOfUncommittedSource(context: ActionContext): Promise<void> {
  const { task, workspace, emit } = context;
  const isSource = (path: string): boolean => belongsToProject(path, new Set());
  const theirs = [...workspace.usersLocalFiles().filter(isSource), ...(await listUntrackedFiles(context, isSource))];
  if (theirs.length === 0) return;
  const names = theirs.flatMap(listReferringWords);
  const before = await workspace.mentioned(task.files.base, names);
  const now = await workspace.mentioned(task.files.tree, names);
  const used = theirs.filter((path) => listReferringWords(path).some((name) => now.has(name) && !before.has(name)));
  const text = `${task.id} uses ${listSome(used)}, which is yours and in no commit. A clone lacks it until you add it.`;
  if (used.length > 0) emit({ type: "warning", text });
}
