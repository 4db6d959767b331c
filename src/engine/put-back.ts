import { without } from "../core/task.ts";
import { listSome } from "../lib/text.ts";
import type { Breach } from "../prompts/refusal.ts";
import type { ActionContext } from "./context.ts";
import { type Change, listPaths } from "./workspace.ts";

export const describePutBack = (paths: readonly string[]): string =>
  `Put back ${listSome(paths, 10)}, which git ignores and a turn had removed.`;

/**
 * After any turn, however it ended: puts back the protected files that git could not, and says which. The changed
 * versions are kept, in case a person made them. They are mostly secrets, so no prompt may show them.
 */
export function putBackProtected({ task, copy, store, emit }: ActionContext): string[] {
  if (task.stale) return [];
  const { changed, wiped } = copy.putBackLocalFiles();
  const paths = listPaths(changed);
  const saved = changed.flatMap(({ path, found }) =>
    found ? store.keep(`edited/${path.replace(/[^\w.-]/g, "_").slice(-80)}`, found) : [],
  );
  const where = saved.length > 0 ? ` The change is in ${listSome(saved)}` : "";
  if (paths.length > 0)
    emit({ type: "warning", text: `Put back ${listSome(paths)}, protected and yet changed.${where}` });
  if (wiped.length > 0 && task.slot === undefined) emit({ type: "warning", text: describePutBack(wiped) });
  return paths;
}

/** The locked tests that have changed. We put them back, as an agent in a fresh context never saw how they were. */
async function listTamperedTests({ run, task, workspace }: ActionContext, tree: string): Promise<string[]> {
  const locked = new Set(task.stage === "code" ? run.tasks.flatMap((other) => other.files.locked) : []);
  if (locked.size === 0) return [];
  const changed = listPaths(await workspace.changes(task.files.lockTree ?? task.files.base, tree));
  return changed.filter((path) => locked.has(path) && !task.files.conflicts.includes(path));
}

/** The user's uncommitted work that a `git clean` or `git checkout` has wiped. No commit would record that it went. */
async function listWipedWork(
  { run, task, workspace }: ActionContext,
  tree: string,
  changes: Change[],
): Promise<string[]> {
  if (!run.policy.ownsCheckout || changes.length === 0) return [];
  const head = task.files.baseHead || undefined;
  // Without commits, what earlier tasks made is uncommitted too, and later ones may well remove it.
  const earlier = run.settings.commit
    ? []
    : run.tasks.flatMap(({ step, files }) => (step === "done" ? files.changed : []));
  const changed = without(listPaths(changes), [...task.files.committed, ...task.files.buried, ...earlier]);
  const touched = await workspace.uncommitted(task.files.base, changed, head);
  return without(touched, await workspace.uncommitted(tree, touched, head));
}

/** If the agent wipes a file again after we put it back, that stands. But a run that commits never deletes untracked files. */
function withoutDeliberate({ run, task, emit }: ActionContext, wiped: string[], changes: Change[]): string[] {
  const deleted = changes.flatMap(({ path, status }) => (status === "deleted" && run.settings.commit ? path : []));
  const again = new Set(without(task.files.rescued, deleted));
  const meant = wiped.filter((path) => again.has(path));
  const text = `${task.id} removed your uncommitted work in ${listSome(meant)} again, so that stands. \`ralph-loop diff\` shows it.`;
  if (meant.length > 0) emit({ type: "warning", text });
  return without(wiped, meant);
}

/** Puts back the files that the agent could not. Gives the snapshot after that, and the rules that were broken. */
export async function putBack(
  context: ActionContext,
): Promise<{ tree: string; breaches: Breach[]; rescued: string[] }> {
  const { task, workspace, copy } = context;
  const protectedFiles = putBackProtected(context);
  const { tree: found } = await copy.snapshot();
  const changes = await workspace.changes(task.files.base, found);
  const [tests, wiped] = await Promise.all([listTamperedTests(context, found), listWipedWork(context, found, changes)]);
  const lost = withoutDeliberate(context, wiped, changes);

  const withTests = await workspace.take(found, task.files.lockTree ?? task.files.base, tests);
  const tree = await workspace.take(withTests, task.files.base, lost);
  await copy.restore(tree);
  const text = `${task.id} wiped your uncommitted work in ${listSome(lost)}, so Ralph put it back.`;
  if (lost.length > 0) context.emit({ type: "warning", text });

  const toBreaches = (paths: string[], problem: string, advice: string): Breach[] =>
    paths.map((path) => ({ path, problem, remedy: `It has been put back. ${advice}` }));
  return {
    tree,
    rescued: lost,
    breaches: [
      ...toBreaches(tests, "changed a locked test", "Change the code, not this test."),
      ...toBreaches(protectedFiles, "changed a protected file", "Leave it alone."),
    ],
  };
}
