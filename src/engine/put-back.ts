import type { Finding } from "../core/guard/index.ts";
import { isMadeByCheck, pathMatcher } from "../core/rules.ts";
import { someOf } from "../core/text.ts";
import type { ActionContext } from "./context.ts";
import type { Change } from "./ports.ts";

/** A fresh context never saw the locked tests otherwise. */
async function tamperedTests({ run, task, workspace }: ActionContext, tree: string): Promise<string[]> {
  const locked = new Set(task.stage === "code" ? run.tasks.flatMap((other) => other.locked) : []);
  if (locked.size === 0) return [];
  const changed = (await workspace.changes(task.lockTree ?? task.base, tree)).map(({ path }) => path);
  return changed.filter((path) => locked.has(path) && !task.conflicts.includes(path));
}

/** No commit would record that the user's untracked files went, so they would just be lost. */
async function deletedUntracked({ run, task, workspace }: ActionContext, changes: Change[]): Promise<string[]> {
  const deleted = changes.filter(({ path, status }) => status === "deleted" && !isMadeByCheck(run, path));
  if (!run.settings.commit || deleted.length === 0) return [];
  const untracked = new Set(await workspace.untracked(task.base, task.baseHead || undefined));
  return deleted.map(({ path }) => path).filter((path) => untracked.has(path));
}

/** Puts back the files that the agent could not. Gives the snapshot after that, and the rules that were broken. */
export async function putBack(context: ActionContext): Promise<{ tree: string; findings: Finding[] }> {
  const { run, task, workspace } = context;
  const { tree: found } = await workspace.snapshot(task.slot);
  const changes = await workspace.changes(task.base, found);
  const isProtected = pathMatcher(run.settings.protect);
  // These are mostly secrets, such as .env, so the way back must not be shown in a prompt.
  const secrets = changes.map(({ path }) => path).filter((path) => isProtected(path) && workspace.wasIgnored(path));
  const [tests, lost] = await Promise.all([tamperedTests(context, found), deletedUntracked(context, changes)]);

  const withTests = await workspace.take(found, task.lockTree ?? task.base, tests);
  const tree = await workspace.take(withTests, task.base, [...secrets, ...lost]);
  await workspace.restore(tree, task.slot);
  const text = `${task.id} deleted ${someOf(lost)}, which git does not track, so Ralph put it back.`;
  if (lost.length > 0) context.emit({ type: "warning", text });

  const findings = (paths: string[], problem: string, advice: string): Finding[] =>
    paths.map((path) => ({ path, problem, remedy: `It has been put back. ${advice}` }));
  return {
    tree,
    findings: [
      ...findings(tests, "changed a locked test", "Change the code, not this test."),
      ...findings(secrets, "changed a protected file", "Leave it alone."),
    ],
  };
}
