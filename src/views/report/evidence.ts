// Which of a run's verdicts speak of its files. A task keeps its last verdict whatever became of the files afterwards.
import type { ProbeRun } from "../../checks/probes.ts";
import type { Requirement } from "../../core/review/state.ts";
import { findLastLanded, findLatestTree, findOpenIteration, isDone, type Run } from "../../core/run.ts";
import { isActive, type Task } from "../../core/task.ts";
import { describeNoSandbox, type ProbeRow, toShownProbe } from "../probes.ts";
import type { RequirementRow } from "../requirements.ts";
import { keepPresent } from "../units.ts";

export interface ReportEvidence {
  requirements: RequirementRow[];
  probes: ProbeRow[];
  /** What a reader must know to weigh the requirements and probes. */
  caveats: string[];
}

const OF_LAST_GAIN = "These requirements are those of the last gain. Each gain had a review of its own.";

interface Shown {
  task: Task;
  requirements: Requirement[];
  probes: ProbeRun[];
}

/** Whether the task landed on a reviewer's approval. It did not if review was turned off after a rejection. */
export const wasApproved = ({ step, verdicts }: Task): boolean => step === "done" && verdicts.reviewed;

/** What the reviews of the landed work left open. Later work does not settle that. */
export function listUnverified({ tasks }: Run): { task: Task; requirement: Requirement }[] {
  const all = tasks
    .filter(wasApproved)
    .flatMap((task) => task.review.requirements.map((requirement) => ({ task, requirement })));
  return all.filter(({ requirement }) => requirement.status === "unverified");
}

/** The run is done, and no requirement is left unverified. */
export const isFullyVerified = (run: Run): boolean => isDone(run) && listUnverified(run).length === 0;

export function hasMovedOn(run: Run): boolean {
  return run.undoneTree !== undefined && run.undoneTree !== findLastLanded(run)?.files.tree;
}

/** An undo or a rewind took the story out before the run went on. */
export function wasTakenBack({ iterations, moves }: Run, task: Task): boolean {
  const last = iterations.findLast((iteration) => iteration.task === task.id);
  if (!last) return false;
  const rewind = moves.findLast(({ kind, n }) => kind === "rewind" && n >= last.n);
  return last.undone !== undefined || (rewind?.of !== undefined && rewind.of < last.n);
}

const showWhole = (task: Task): Shown => ({ task, requirements: task.review.requirements, probes: task.review.probes });

/** The stories that landed and still stand. */
function showOfBacklog(run: Run, inPullRequest: boolean): Shown[] {
  const landed = run.tasks.filter((task) => wasApproved(task) && !task.regressed);
  // A pull request holds the work as the run left it.
  if (inPullRequest && run.undoneTree !== undefined) return landed.map(showWhole);
  return hasMovedOn(run) ? [] : landed.filter((task) => !wasTakenBack(run, task)).map(showWhole);
}

/** Of a verdict on earlier files, only the objections stand whose probes have failed again on these. */
function showRepeated(task: Task, tree: string): Shown {
  const probes = task.review.reproductions.filter((probe) => probe.tree === tree);
  const failing = probes.map(toShownProbe).flatMap(({ name, result }) => (result === "failed" ? name : []));
  const requirements = task.review.requirements.filter(
    ({ status, evidence }) => status === "unmet" && evidence.kind === "probe" && failing.includes(evidence.name),
  );
  return { task, requirements, probes };
}

/** A loop's later task may well undo what an earlier one was asked for, so only a verdict on these very files counts. */
function showOfLoop(run: Run, inPullRequest: boolean): Shown[] {
  const tree = findLatestTree(inPullRequest ? { ...run, undoneTree: undefined } : run);
  const active = run.tasks.find(isActive);
  const isMidTurn = active && ["work", "checkpoint"].includes(active.step) && findOpenIteration(run, active);
  if (!tree || isMidTurn) return [];
  if (active?.review.tree === tree) return [showWhole(active)];
  const landed = run.tasks.find((task) => wasApproved(task) && task.files.tree === tree);
  if (landed) return [showWhole(landed)];
  return active ? [showRepeated(active, tree)] : [];
}

export function gatherReportEvidence(run: Run, inPullRequest = false): ReportEvidence {
  const { namesTasks } = run.policy;
  const shown = namesTasks ? showOfBacklog(run, inPullRequest) : showOfLoop(run, inPullRequest);
  const nameStory = ({ id }: Task) => (namesTasks ? { story: id } : {});
  const noSandbox = describeNoSandbox(run);
  const hasEarlierGains = run.metric && shown.length > 0 && run.tasks.filter(wasApproved).length > 1;
  return {
    requirements: shown.flatMap(({ task, requirements }) =>
      requirements.map((each) => ({ ...each, ...nameStory(task) })),
    ),
    probes: shown.flatMap(({ task, probes }) => probes.map((each) => ({ ...toShownProbe(each), ...nameStory(task) }))),
    caveats: keepPresent([noSandbox, hasEarlierGains && OF_LAST_GAIN]),
  };
}
