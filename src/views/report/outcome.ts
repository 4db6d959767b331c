// What of a run can be merged, and where the rest of it is.
import { withoutChangeSummary } from "../../core/change-summary.ts";
import { findBrokenTask } from "../../core/end.ts";
import { findLastLanded, getWorkBranch, isDone, type Run } from "../../core/run.ts";
import type { Task } from "../../core/task.ts";
import type { Total } from "../../formats/total.ts";
import { listSome, pluralize, toOneLine } from "../../lib/text.ts";
import { quoteArgument, type Reader } from "../next.ts";
import { listModelUse } from "../night.ts";
import type { Field } from "../units.ts";
import { hasMovedOn } from "./evidence.ts";
import { type Fate, listLanded, listTasksThatAre, type Whereabouts } from "./fate.ts";

/** `tasks` are some of those that landed. */
function nameWork(run: Run, tasks: readonly Task[]): string {
  const isAll = tasks.length === listLanded(run).length;
  if (run.metric) return `${pluralize(tasks.length, "gain")}${isAll ? "" : ` of ${listLanded(run).length}`}`;
  if (isAll && isDone(run)) return run.policy.namesTasks ? "all of it" : "the change";
  if (isAll && !run.policy.namesTasks) return "the work up to the last hint";
  const names = tasks.map(({ id }) => toOneLine(id, 30));
  return listSome(names, 8);
}

function describePlace(run: Run, total: Total | undefined, fate: Fate): string {
  if (!run.tasks.some(({ commit }) => commit)) return `in ${run.worktree ? "the worktree's" : "your"} files`;
  const place = `committed on ${fate.unmergedOn ?? getWorkBranch(run) ?? "a detached HEAD"}`;
  const commits = total?.unproven?.commits;
  return commits ? `${place} up to ${commits.parent.slice(0, 7)}, after which the commits are unproven` : place;
}

/** What lies in the files besides the work, or in its place. */
function describeFiles(run: Run, fate: Fate): Field {
  const { changedFiles } = fate;
  const isCommittedRewind = listTasksThatAre(run, fate, "taken-out").length > 0;
  if (run.tasks.some(({ commit }) => commit))
    return (
      run.final &&
      hasMovedOn(run) &&
      !isCommittedRewind &&
      "Your files have been rewound since, and the commits have not."
    );
  if (changedFiles.length > 0) return `Changed since, and not checked: ${listSome(changedFiles, 5)}.`;
  return (!run.final || run.status === "cancelled") && !run.policy.makesTries && "Unfinished work may lie beside it.";
}

function describeUnmerged(run: Run, { inPullRequest }: Reader, total: Total | undefined, fate: Fate): Field {
  const tasks = listTasksThatAre(run, fate, "unmerged");
  if (tasks.length === 0) return false;
  const broken = findBrokenTask(run);
  if (broken) return `Do not merge yet: the check of ${toOneLine(broken.id, 60)} fails on the final files.`;
  if (tasks.every(({ files, commit }) => files.changed.length === 0 && !commit))
    return "Nothing to merge: the work changed no file.";
  if (!inPullRequest && !tasks.some(({ commit }) => commit)) {
    if (run.final && hasMovedOn(run)) return "Nothing to merge: the files were rewound, and are not the proven ones.";
    if (fate.isDiscarded) return "Nothing to merge: the change is no longer in your files.";
  }
  const unproven = findLastLanded(run)?.landing.unproven;
  // Each gain passed every check on top of the one before it.
  const isConfirmed = unproven ? unproven.length === 0 : listLanded(run).length === 1 || run.metric !== undefined;
  return toSentences(
    `To merge: ${nameWork(run, tasks)}${inPullRequest ? "" : `, ${describePlace(run, total, fate)}`}.`,
    !isConfirmed && "Each passed when it landed, but they have not been checked together.",
    !inPullRequest && describeFiles(run, fate),
  );
}

const toSentences = (...fields: Field[]): string => fields.filter(Boolean).join(" ");

export function describeMergeState(run: Run, reader: Reader, total: Total | undefined, fate: Fate): string | null {
  if ((reader.inPullRequest && isDone(run)) || run.status === "running" || run.iterations.length === 0) return null;
  if (listLanded(run).length === 0)
    return `Nothing to merge: ${run.metric ? "no try was kept" : "no work has been proven"}.`;
  function describe(whereabouts: Whereabouts, words: string): Field {
    const tasks = listTasksThatAre(run, fate, whereabouts);
    return tasks.length > 0 && `${words}: ${nameWork(run, tasks)}.`;
  }
  return toSentences(
    describe("merged", `Merged into ${fate.mergedInto}`),
    describe("taken-out", "Reverted or rewound since"),
    describe("deleted", "Deleted without a merge"),
    describeUnmerged(run, reader, total, fate),
  );
}

function describeWorktree({ worktree, mode }: Run, end: Total["worktree"]): Field[] {
  if (!worktree) return [];
  const { branch, top } = worktree;
  if (!end) return [`Branch: ${branch}, in the worktree ${top}`];
  return [
    !end.hasCommits && end.leftIn.length === 0 && "Nothing was committed, so the branch was removed.",
    end.leftIn.length > 0 &&
      `The worktree stays, as nothing else has its ${listSome(end.leftIn, 5)}. To drop that and its ignored files: git worktree remove --force ${quoteArgument(top)}`,
    end.kept &&
      `The ${mode === "super" ? "plan" : "story file"}${end.kept.hasMarks ? "" : " with its marks"} and the run's logs: ${end.kept.folder}`,
  ];
}

/** Places on this machine, which mean nothing to a reader elsewhere. */
export function listPlaces(run: Run, total: Total | undefined): Field[] {
  const byProducts = total?.byProducts ?? [];
  return [
    ...describeWorktree(run, total?.worktree),
    byProducts.length > 0 && `Made by checks or hooks, and not part of the work: ${listSome(byProducts, 5)}`,
    run.workdir !== run.directory &&
      run.tasks.length > 0 &&
      `Not in a git repository, so the work is in ${run.workdir}`,
  ];
}

export function listDetails(run: Run, { inPullRequest }: Reader): Field[] {
  const isOneTask = !run.policy.namesTasks && !run.metric;
  const unfinished = isOneTask && !isDone(run) && run.reason !== "blocked" ? run.tasks[0] : undefined;
  return [
    ...listModelUse(run),
    unfinished?.verdicts.findings && `The reviewer wants: ${toOneLine(unfinished.verdicts.findings, 300)}`,
    !inPullRequest &&
      unfinished?.turn.reply &&
      `Last words: "${toOneLine(withoutChangeSummary(unfinished.turn.reply), 200)}"`,
  ];
}
