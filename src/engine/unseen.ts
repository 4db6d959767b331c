// A check can pass thanks to files that no reviewer sees and no commit holds. So where the work has left such files,
// the checks are run once more, in a copy without them.
import { isOutput, isSource, listReferringWords } from "../checks/by-products.ts";
import { type Check, givesEvidence, markUnchecked } from "../checks/result.ts";
import { listChecks } from "../core/checks.ts";
import { type Setback, union, without } from "../core/task.ts";
import { FILE_SIZE_LIMIT_TEXT } from "../lib/file-size.ts";
import { isEnvFile } from "../lib/secret-files.ts";
import { listSome } from "../lib/text.ts";
import { explainUnseen } from "../prompts/unseen.ts";
import type { ActionContext } from "./context.ts";
import { openChecker, runChecks } from "./run-checks.ts";
import { listPaths } from "./workspace.ts";

/** Either the work goes back, or by-products turn out to be `needed` and become part of it. Empty if all is well. */
interface Unseen {
  refusal?: Setback;
  needed?: string[];
  /** The results, if one of them cannot be relied on. */
  checks?: Check[];
}

function refuse(problem: string, paths: readonly string[], text: string): Unseen {
  return { refusal: { outcome: "refused", summary: `${problem} (${listSome(paths, 2)})`, text } };
}

function refuseIgnoredSource(source: readonly string[], large: readonly string[]): Unseen {
  return source.length > 0 ? refuse("wrote source that git ignores", source, explainUnseen({ source, large })) : {};
}

/** New ignored source files that the project's files name. The project needs these even if no check does. */
async function listMentionedSource(
  { task, workspace, copy }: ActionContext,
  local: readonly string[],
): Promise<string[]> {
  const source = local.filter((path) => isSource(path) && !copy.isUsersLocalFile(path));
  if (source.length === 0) return [];
  const mentioned = await workspace.mentioned(task.files.tree, source.flatMap(listReferringWords));
  return source.filter((path) => listReferringWords(path).some((name) => mentioned.has(name)));
}

/** Those of the files that the checks do not make by themselves in a clean copy of `tree`. */
async function findUngenerated(context: ActionContext, tree: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const checker = openChecker(context);
  const scratch = await checker.ports.copyToScratch(tree, []);
  for (const { command } of listChecks(context.run, context.task)) await checker.runIn(scratch, { tree, command });
  return without(paths, await scratch.findWritten(paths));
}

/** The first check that gave evidence in the working copy, and does not in a scratch copy. */
function findLostEvidence(here: readonly Check[], inCopy: readonly Check[]): Check | undefined {
  const gaveEvidence = new Set(here.filter(givesEvidence).map(({ command }) => command));
  return inCopy.find(
    (check) => check.standing === "failed" || (gaveEvidence.has(check.command) && !givesEvidence(check)),
  );
}

/** A file that has outgrown the size limit looks deleted in the snapshot, so a commit would delete it. */
async function listOutgrownFiles({ task, workspace }: ActionContext, large: readonly string[]): Promise<string[]> {
  const changes = large.length > 0 ? await workspace.changes(task.files.base, task.files.tree) : [];
  return changes.flatMap(({ path, status }) => (status === "deleted" && large.includes(path) ? path : []));
}

/** The checks have passed on the task's files. `written` are the local files that had changed before they ran. */
export async function examineUnseen(
  context: ActionContext,
  written: readonly string[],
  checks: readonly Check[],
): Promise<Unseen> {
  const { run, task, workspace, copy } = context;
  const large = copy.newLargeFiles();
  const outgrown = await listOutgrownFiles(context, large);
  if (outgrown.length > 0)
    return refuse(`left a changed file over ${FILE_SIZE_LIMIT_TEXT}`, outgrown, explainUnseen({ outgrown }));
  // A new .env is set-up, like installed dependencies, and must never be committed.
  const isSetUp = (path: string): boolean => isEnvFile(path) && !copy.isUsersLocalFile(path);
  const local = written.filter((path) => !isSetUp(path));

  if (checks.length === 0) return refuseIgnoredSource(await listMentionedSource(context, local), large);

  const landing = run.settings.commit
    ? await copy.asCommitted(task.files.base, task.files.tree, task.files.baseHead)
    : task.files.tree;
  if (local.length === 0 && landing === task.files.tree) return {};
  const withoutLocal = { tree: landing, where: "copy", overlay: written.filter(isSetUp) } as const;
  const failed = findLostEvidence(checks, await runChecks(context, withoutLocal));
  if (!failed) {
    const mentioned = await listMentionedSource(context, local);
    return refuseIgnoredSource(await findUngenerated(context, landing, mentioned), large);
  }

  const byProducts = new Set(copy.byProducts());
  const needed = local.filter((path) => byProducts.has(path));
  const uncommitted = listPaths(await workspace.changes(landing, task.files.tree));
  const withLocal = { tree: task.files.tree, where: "copy", overlay: written } as const;
  const passesWith = !findLostEvidence(checks, await runChecks(context, withLocal));
  if (passesWith && needed.length > 0) return { needed };
  // The checks do not work in a copy at all. Their own output is no fault of the worker's, and no proof either.
  if (!passesWith && uncommitted.length === 0 && local.every(isOutput)) {
    const cause = "passes here and fails in a copy, so it may rest on files that would not be kept";
    return { checks: checks.map((check) => (check.command === failed.command ? markUnchecked(check, cause) : check)) };
  }
  const problem = passesWith
    ? "passes only with files that would not be kept"
    : "left files that may be needed and would not be kept";
  return refuse(problem, union(local, uncommitted), explainUnseen({ local, large, uncommitted, failed, passesWith }));
}
