// What of a run can be merged, and where the rest of it is.
import { withoutChangeSummary } from "../../core/change-summary.ts";
import { brokenTask } from "../../core/end.ts";
import { isDone, lastLanded, type Run, workBranchOf } from "../../core/run.ts";
import type { Total } from "../../formats/total.ts";
import { oneLine, someOf } from "../../lib/text.ts";
import { argument, type Reader } from "../next.ts";
import { modelLines } from "../night.ts";
import type { Field } from "../units.ts";

export function toMerge(run: Run, { inPullRequest }: Reader): string | null {
  if (inPullRequest && isDone(run)) return null;
  const landed = run.tasks.filter(({ step, files }) => step === "done" && files.base !== "");
  if (run.status === "running" || run.iterations.length === 0) return null;
  if (landed.length === 0) return "Nothing to merge: no work has been proven.";
  const broken = brokenTask(run);
  if (broken) return `Do not merge yet: the check of ${oneLine(broken.id, 60)} fails on the final files.`;
  if (landed.every(({ files, commit }) => files.changed.length === 0 && !commit))
    return "Nothing to merge: the work changed no file.";
  const names = landed.map(({ id }) => oneLine(id, 30));
  const all = run.policy.namesTasks ? "all of it" : "the change";
  const part = run.policy.namesTasks ? someOf(names, 8) : "the work up to the last hint";
  const branch = workBranchOf(run);
  const isCommitted = landed.some(({ commit }) => commit);
  const place = isCommitted
    ? `committed on ${branch ?? "a detached HEAD"}`
    : `in ${run.worktree ? "the worktree's" : "your"} files`;
  const unproven = lastLanded(run)?.landing.unproven;
  const isConfirmed = unproven ? unproven.length === 0 : landed.length === 1;
  const doubt = isConfirmed ? "" : " Each passed when it landed, but they have not been checked together.";
  const mixed = !isCommitted && (!run.final || run.status === "cancelled") ? " Unfinished work may lie beside it." : "";
  return `To merge: ${isDone(run) ? all : part}${inPullRequest ? "" : `, ${place}`}.${doubt}${mixed}`;
}

function worktreeLines({ worktree, mode }: Run, end: Total["worktree"]): Field[] {
  if (!worktree) return [];
  const { branch, top } = worktree;
  if (!end) return [`Branch: ${branch}, in the worktree ${top}`];
  return [
    !end.hasCommits && end.leftIn.length === 0 && "Nothing was committed, so the branch was removed.",
    end.leftIn.length > 0 &&
      `The worktree stays, as nothing else has its ${someOf(end.leftIn, 5)}. To drop that and its ignored files: git worktree remove --force ${argument(top)}`,
    end.kept &&
      `The ${mode === "super" ? "plan" : "story file"}${end.kept.hasMarks ? "" : " with its marks"} and the run's logs: ${end.kept.folder}`,
  ];
}

/** Places on this machine, which mean nothing to a reader elsewhere. */
export function placeLines(run: Run, total: Total | undefined): Field[] {
  const byProducts = total?.byProducts ?? [];
  return [
    ...worktreeLines(run, total?.worktree),
    byProducts.length > 0 && `Made by checks or hooks, and not part of the work: ${someOf(byProducts, 5)}`,
    run.workdir !== run.directory &&
      run.tasks.length > 0 &&
      `Not in a git repository, so the work is in ${run.workdir}`,
  ];
}

export function detailLines(run: Run, { inPullRequest }: Reader): Field[] {
  const unfinished = !run.policy.namesTasks && !isDone(run) && run.reason !== "blocked" ? run.tasks[0] : undefined;
  return [
    ...modelLines(run),
    unfinished?.verdicts.findings && `The reviewer wants: ${oneLine(unfinished.verdicts.findings, 300)}`,
    !inPullRequest &&
      unfinished?.turn.reply &&
      `Last words: "${oneLine(withoutChangeSummary(unfinished.turn.reply), 200)}"`,
  ];
}
