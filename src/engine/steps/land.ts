import { runConfirming } from "../../checks/sharing.ts";
import type { Obstacle } from "../../core/events.ts";
import { getCommit } from "../../core/head.ts";
import { isSummaryOutdated, type Run } from "../../core/run.ts";
import { type LandResult, landNotes } from "../../core/steps/land.ts";
import { type Task, union } from "../../core/task.ts";
import { nameBuild, writeTrailer } from "../../formats/builds.ts";
import { listSome, takeTail, toOneLine } from "../../lib/text.ts";
import { explainRefusal } from "../../prompts/refusal.ts";
import { withoutReferences } from "../../views/inert.ts";
import { type ActionContext, repairModeFiles } from "../context.ts";
import { findMovedHead } from "../head.ts";
import { findLeakedSecrets } from "../leaked-secrets.ts";
import { type Clearance, clear, clearText, type Objections } from "../outgoing.ts";
import { gatherSecrets } from "../outgoing-secrets.ts";
import { warnOfUncommittedSource } from "../outside-commit.ts";
import { type CommitRefusal, type CommitWords, listPaths } from "../workspace.ts";
import { takeInWritesOn } from "../writes.ts";

type Result = LandResult | Obstacle;

/** A hook's output without times and folders, which differ between two runs of it that say the same. */
const extractGist = (output: string): string => output.replace(/[^\n]*[\\/]|\d+/g, "");

const MISSING_PROGRAM = /(command|executable)\b.{0,80}\bnot found/i;

/** Whether the hook objects to the change, so that an agent can satisfy it. */
async function isAboutTheChange({ task, workspace, sharing, signal }: ActionContext, output: string): Promise<boolean> {
  const namesIt = task.files.changed.some((path) => output.includes(path));
  if (!namesIt && MISSING_PROGRAM.test(output)) return false;
  // With nothing staged a hook skips its checks of files, so its words may differ where its objection is the same.
  const { result: withoutIt } = await sharing.runAlone(() => workspace.hookRefusal(task.files.base, signal), signal);
  return withoutIt === undefined || (namesIt && extractGist(withoutIt) !== extractGist(output));
}

async function onRefusedCommit(context: ActionContext, { aboutFiles, output }: CommitRefusal): Promise<Result> {
  if (aboutFiles && !context.signal.aborted && (await isAboutTheChange(context, output)))
    return { kind: "commit_rejected", output: takeTail(output, 4000) };
  // Tables of hooks pad their lines with dots.
  const said = toOneLine(takeTail(output.replace(/\.{4,}/g, "..."), 600), 600);
  return { kind: "needs_person", detail: `git refused the commit of ${context.task.id}: ${said}` };
}

/** The worker's title, or the start of the task's text. That comes masked, as it may be cut in the middle of a secret. */
function chooseSubject(run: Run, task: Task, maskedText: string): string {
  const title = !isSummaryOutdated(run, task) && task.changeSummary?.title;
  return title ? withoutReferences(title) : toOneLine(/\S.*/.exec(maskedText)?.[0] ?? "", 80);
}

export async function clearCommit(
  context: ActionContext,
  parent: string,
  staged: string,
): Promise<Clearance<CommitWords>> {
  const { run, task, workspace } = context;
  await context.secrets.refresh();
  const secrets = gatherSecrets(context.secrets, run, [task]);
  const isStory = run.policy.namesTasks && !task.followUp;
  const title = isStory ? task.title : chooseSubject(run, task, clearText(secrets, task.text));
  const words = { id: clearText(secrets, run.policy.namesTasks ? task.id : ""), title: clearText(secrets, title) };
  const files = await workspace.listVersions(parent, staged);
  return clear(secrets, { files, published: parent ? [parent] : [], contents: workspace }, words);
}

/** The inspection had passed, so the secret has become known since, or lies in the user's own edits to a file. */
async function onLeak(context: ActionContext, { leaks }: Objections): Promise<Result> {
  const breaches = await findLeakedSecrets(context, context.task.files.tree);
  if (breaches.length > 0) return { kind: "commit_rejected", output: explainRefusal(breaches, [], "") };
  const found = listSome(leaks.map(({ path, source }) => `${path} holds ${source}`));
  return {
    kind: "needs_person",
    detail: `${context.task.id} cannot be committed: ${found}. Take that out, then resume`,
    isOwn: true,
  };
}

/** Commits the project's files, which are those of the task. `touched` gains the paths that hooks rewrite. */
async function commit(context: ActionContext, head: string, touched: Set<string>): Promise<Result> {
  const { run, task, workspace, signal, emit } = context;
  const { base, tree } = task.files;
  const exactly = landNotes.get(task).hookRewrote;
  const request = { base, tree, head, key: writeTrailer(nameBuild(run.id, task.id), task.storyKey), exactly, signal };
  // A hook may run the tests.
  const result = await runConfirming(
    context,
    () => workspace.commit({ ...request, clear: (staged) => clearCommit(context, getCommit(head), staged) }),
    ({ refusal }) => refusal?.aboutFiles === true,
  );
  if (result.objections) return onLeak(context, result.objections);
  const { tree: found, changed } = await takeInWritesOn(context, workspace, tree);
  // Beside a slot's work the project is the user's, who may have saved any other file meanwhile.
  const byHooks = task.slot === undefined ? changed : changed.filter((path) => touched.has(path));
  const rewritten = union(result.rewritten, byHooks);
  for (const path of rewritten) touched.add(path);
  if (rewritten.length > 0 && !exactly) {
    if (result.commit) await workspace.rewind(head);
    return { kind: "hook_rewrote", tree: await workspace.take(tree, found, rewritten) };
  }
  if (result.refusal) return onRefusedCommit(context, result.refusal);

  // These hooks write something new each time. They passed what was checked and reviewed, and that is what lands.
  const kept = await workspace.take(found, tree, result.rewritten);
  await workspace.restore(kept);
  if (rewritten.length > 0) {
    const text = `A commit hook rewrites ${listSome(rewritten)} each time. ${task.id} was committed as it was checked.`;
    emit({ type: "warning", text });
  }
  if (result.left.length > 0) {
    const text = `${task.id} changed ${listSome(result.left)}, which git does not track, so its commit is without that change.`;
    emit({ type: "warning", text });
  }
  await warnOfUncommittedSource(context);
  return { kind: "landed", commit: result.commit, changedSince: kept !== tree };
}

async function landInPlace(context: ActionContext): Promise<Result> {
  const { run, task, workspace } = context;
  const { tree, head } = await workspace.snapshot();
  if (tree !== task.files.tree) return { kind: "drifted" };
  if (!run.policy.ownsCheckout) return { kind: "landed" };
  if (run.settings.commit || head !== task.files.baseHead) await workspace.rewind(task.files.baseHead);
  return run.settings.commit ? commit(context, task.files.baseHead, new Set()) : { kind: "landed" };
}

async function landFromSlot(context: ActionContext, slot: number): Promise<Result> {
  const { run, task, workspace, copy } = context;
  const { tree, head } = await workspace.snapshot();
  // After a crash the project may hold the change already.
  if (tree !== task.files.base && tree !== task.files.tree) return { kind: "drifted" };
  await Promise.all([workspace.noteModes(), run.settings.commit && workspace.noteStaged([])]);
  await workspace.restore(task.files.tree);
  // Before the commit, whose hooks may need them.
  await workspace.takeDependencies(slot, task.files.base, task.files.tree);
  if (!run.settings.commit) return { kind: "landed" };
  const touched = new Set(listPaths(await workspace.changes(task.files.base, task.files.tree)));
  let result: Result | undefined;
  try {
    result = await commit(context, head, touched);
    return result;
  } finally {
    if (result?.kind !== "landed") {
      const { tree: found } = await workspace.snapshot();
      await workspace.restore(await workspace.take(found, task.files.base, [...touched]));
    }
    if (result?.kind === "hook_rewrote") await copy.restore(result.tree);
  }
}

async function landUnlessMoved(context: ActionContext): Promise<Result> {
  const moved = await findMovedHead(context);
  if (moved) return moved;
  const { slot } = context.task;
  return slot === undefined ? landInPlace(context) : landFromSlot(context, slot);
}

export function land(context: ActionContext): Promise<Result> {
  return context.inProject(() => landUnlessMoved(context)).finally(() => repairModeFiles(context));
}
