import { replaceFile } from "../adapters/files.ts";
import { tryLock } from "../adapters/store/lock.ts";
import { isLive, loadRun, lockFolder, reportFile, runKeys } from "../adapters/store/runs.ts";
import { openStore } from "../adapters/store/store.ts";
import { apply } from "../core/apply.ts";
import { InputError } from "../core/errors.ts";
import type { Event } from "../core/events.ts";
import { type Iteration, latestTree, type Run } from "../core/run.ts";
import { oneLine, printable, someOf } from "../core/text.ts";
import { statOf } from "../engine/snapshots.ts";
import { requireRun } from "../runner/find.ts";
import { lockedWorkspaceOf, workspaceOf } from "../runner/open.ts";
import { totalOf } from "../runner/total.ts";
import { report } from "../views/report.ts";
import { changeSize } from "../views/units.ts";
import type { Handler, Reply } from "./command.ts";

const DIFF_LIMIT = 64 << 20;

function iterationOf(run: Run, typed: string): Iteration & { after: string } {
  const finished = run.iterations.flatMap(({ after, ...iteration }) => (after ? [{ ...iteration, after }] : []));
  const found = finished.find(({ n }) => `${n}` === typed.replace(/^#/, ""));
  if (found) return found;
  const range =
    finished.length > 0 ? `Give a number from ${finished[0]?.n} to ${finished.at(-1)?.n}.` : "It has none yet.";
  throw new InputError(`${typed ? `The run has no iteration "${oneLine(typed, 20)}".` : "Which iteration?"} ${range}`);
}

export const diff: Handler = async ({ text, options }, host) => {
  const run = await requireRun(host, options.run);
  const { before, after } = text ? iterationOf(run, text) : { before: run.base, after: latestTree(run) };
  const workspace = before && after ? await workspaceOf(run) : undefined;
  const patch = (await workspace?.diff(before ?? "", after ?? "", DIFF_LIMIT)) ?? "";
  const files = (await workspace?.changes(before ?? "", after ?? "")) ?? [];
  return { text: printable(patch) || "No changes.", json: { runId: run.id, files, diff: patch } };
};

async function takeBack(run: Run, typed: string): Promise<Reply> {
  const iteration = iterationOf(run, typed);
  const { n, undone } = iteration;
  const workspace = await lockedWorkspaceOf(run);
  const { tree } = await workspace.snapshot();
  const { before, after } = undone ?? iteration;
  const merged = await workspace.merge(after, tree, before);
  if (merged.conflicts.length > 0) {
    const text = `Nothing was changed: later edits conflict with ${undone ? "bringing" : "taking"} back #${n}, in ${someOf(merged.conflicts, 10)}. See \`ralph-loop diff ${n}\` and edit by hand.`;
    return { text: printable(text), json: { n, conflicts: merged.conflicts }, exitCode: 1 };
  }
  const changes = await workspace.changes(tree, merged.tree);
  const json = { n, undone: !undone, files: changes };
  if (changes.length === 0 && !undone)
    return { text: `Nothing of #${n} is in the files, so nothing was changed.`, json: { ...json, undone: false } };

  await workspace.restore(merged.tree);
  const event: Event = {
    type: "undo",
    n,
    tree: merged.tree,
    undone: undone ? undefined : { before: tree, after: merged.tree },
  };
  const next = apply(run, event, Date.now());
  openStore(run).save(next, event);
  replaceFile(reportFile(run), `${report(next, "shell", await totalOf(run, workspace, merged.tree))}\n`);
  const size = changeSize(statOf(changes));
  const story = run.mode !== "loop" && run.tasks.find(({ id, step }) => id === iteration.task && step === "done");
  const marked = story ? ` ${oneLine(story.id, 60)} stays marked done, and any commit of it stays too.` : "";
  return {
    text: undone
      ? `Brought #${n} back (${size}).`
      : `Took back #${n} (${size}).${marked} \`ralph-loop undo ${n}\` again brings it back.`,
    json,
  };
}

export const undo: Handler = async ({ text, options }, host) => {
  const run = await requireRun(host, options.run);
  const release = runKeys(run.directory).some(isLive) ? undefined : tryLock(lockFolder(run));
  if (!release) throw new InputError("A run is working in this folder. Stop it first with `ralph-loop pause`.");
  try {
    return await takeBack(loadRun(run), text);
  } finally {
    release();
  }
};
