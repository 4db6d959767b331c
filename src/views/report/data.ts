// A run's report as data. Every rendering shows this, and `report --json` gives it as `summary`.

import { type Change, sumChanges } from "../../core/change.ts";
import { countIterations, countLanded, type Iteration, isDone, type Run } from "../../core/run.ts";
import type { Score } from "../../core/score.ts";
import type { Task } from "../../core/task.ts";
import { addUsage, NO_USAGE, type Usage } from "../../core/turn.ts";
import type { Kept } from "../../formats/kept.ts";
import type { Dependency, Total } from "../../formats/total.ts";
import { groupBy } from "../../lib/collections.ts";
import { pluralize, takeHead, toOneLine } from "../../lib/text.ts";
import { describeScore, findBestIteration, scoreStart } from "../best.ts";
import { cleanTexts } from "../inert.ts";
import { type ClimbRow, listClimbs } from "../ladder.ts";
import { type MetricReport, toMetricReport } from "../metric.ts";
import { listNextSteps, type NextStep, type Reader } from "../next.ts";
import { describeTasksDone } from "../progress.ts";
import { countTests, describeTestCounts, listLatestChecks } from "../proof.ts";
import { countRequirements } from "../requirements.ts";
import { describeChangeSize, describeSpending, type Field, formatDuration, keepPresent } from "../units.ts";
import {
  describeIterationResult,
  describeTaskResult,
  describeVerdict,
  makeVerdict,
  nameTaskState,
  type TaskState,
  type Verdict,
} from "../verdict.ts";
import { type Attention, listAttention } from "./attention.ts";
import { gatherReportEvidence, type ReportEvidence } from "./evidence.ts";
import { type Fate, hasChangedSince, isGone, UNTOUCHED, type Whereabouts } from "./fate.ts";
import { type KeptRow, listKept } from "./kept.ts";
import { describeMergeState, listDetails, listPlaces } from "./outcome.ts";
import { describeSubject, type Subject } from "./subject.ts";
import { listSummaries, type SummaryRow, sortAsAsked } from "./summaries.ts";

const REQUEST_LIMIT = 20_000;

export interface TaskRow extends Usage {
  id: string;
  title: string;
  /** `ruled` has passed with a change to the tests. `lost` was given up or blocked, or no longer passes. */
  standing: "clean" | "ruled" | "lost" | "open";
  /** The words with which `result` opens. */
  state: TaskState;
  result: string;
  iterations: number[];
}

export interface IterationRow extends Usage {
  n: number;
  task: string;
  standing: "passed" | "refused" | "failed" | "open";
  result: string;
  score: Score | null;
}

/** No text in a report holds a secret or a control character. Each rendering must still escape its own markup. */
export interface Report extends ReportEvidence {
  runId: string;
  startedAt: string;
  isDone: boolean;
  verdict: string;
  /** The words with which `verdict` opens. */
  verdictWord: Verdict["word"];
  /** What there is to merge, and what has been merged, taken out or deleted since. */
  toMerge: string | null;
  fate: Fate;
  /** The issue's title, the backlog's name, or the first line of the request. */
  title: string;
  /** The user's own words. Null for a backlog. */
  request: string | null;
  issue: string | null;
  figures: string[];
  /** What changed and why, as the workers tell it. */
  summaries: SummaryRow[];
  /** Empty for a loop. */
  tasks: TaskRow[];
  iterations: IterationRow[];
  /** Null unless a number is the goal. */
  metric: MetricReport | null;
  start: Score | null;
  /** The number of the best iteration, or 0 for the start. */
  best: number | null;
  /** The tests before and after, and the best iteration. */
  proof: string[];
  /** For each check, the files that its latest result is about. */
  checked: ({ command: string } & Subject)[];
  /** The work to merge. In a loop that has none, all that has changed. */
  files: Change[];
  /** The edits of the task that was still at work. They are not among `files`. */
  unproven: { task: string; files: Change[] } | null;
  dependencies: Dependency[];
  attention: Attention[];
  /** Each rung of the ladder that a failure took. `attention` has them in words. */
  failures: ClimbRow[];
  /** What was saved before something was destroyed, and what could not be. */
  kept: KeptRow[];
  details: string[];
  places: string[];
  next: NextStep[];
}

export interface ReportOptions extends Reader {
  total: Total | undefined;
  fate?: Fate | undefined;
  kept?: readonly Kept[];
  mask(text: string): string;
}

function findTaskStanding({ step, regressed, proof }: Task): TaskRow["standing"] {
  if (step === "failed" || step === "blocked" || regressed) return "lost";
  if (step !== "done") return "open";
  return proof.findings.length > 0 ? "ruled" : "clean";
}

const SINCE: Record<Whereabouts, string> = {
  merged: ", merged",
  unmerged: "",
  "taken-out": ", taken out since",
  deleted: ", deleted since",
};

function listTaskRows(run: Run, { commits }: Fate): TaskRow[] {
  const byTask = groupBy(run.iterations, ({ task }) => task);
  return sortAsAsked(run.tasks).map((task) => {
    const own = byTask.get(task.id) ?? [];
    const standing = findTaskStanding(task);
    const ruling = run.settings.allowTestChanges ? ", with changes to tests" : ", with a ruling";
    return {
      id: task.id,
      title: task.title,
      standing,
      state: nameTaskState(task),
      result: describeTaskResult(task) + (standing === "ruled" ? ruling : "") + SINCE[commits[task.id] ?? "unmerged"],
      iterations: own.map(({ n }) => n),
      ...own.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    };
  });
}

function findIterationStanding({ outcome = "continued" }: Iteration): IterationRow["standing"] {
  if (outcome === "passed" || outcome === "refused") return outcome;
  return outcome === "continued" || outcome === "interrupted" ? "open" : "failed";
}

function listIterationRows(run: Run): IterationRow[] {
  return run.iterations.map((iteration) => {
    const { n, task, usage } = iteration;
    // A try is judged by its measured number, and not by a score of its checks.
    const score = run.metric ? null : (iteration.score ?? null);
    const standing = findIterationStanding(iteration);
    return { n, task, standing, result: describeIterationResult(iteration, run), score, ...usage };
  });
}

function describeBest(run: Run): Field {
  if (run.metric) return undefined;
  const best = findBestIteration(run);
  if (!best || (isDone(run) && run.iterations.filter(({ score }) => score).length < 2)) return undefined;
  return `Best iteration: ${best.n === 0 ? "the start" : `#${best.n}`} (${describeScore(best.score)})`;
}

function describeTests(run: Run, findSubject: (tree: string) => Subject): Field {
  const counts = countTests(run);
  if (!counts) return undefined;
  const { name, isCurrent } = findSubject(counts.tree);
  const label = keepPresent(["Tests", counts.ofTask && `of ${toOneLine(counts.ofTask, 30)}`, !isCurrent && name]);
  return describeTestCounts(counts.tests, label.join(" "));
}

function showRequest(run: Run): string | null {
  if (run.mode === "stories") return null;
  const hints = run.policy.namesTasks ? [] : run.tasks.filter(({ followUp }) => followUp).reverse();
  return takeHead([run.request, ...hints.map(({ text }) => `Then: ${text}`)].join("\n\n"), REQUEST_LIMIT);
}

/** Drops the requirements and probes of work that the user has since removed. */
function keepStanding(run: Run, evidence: ReportEvidence, fate: Fate): ReportEvidence {
  const stands = ({ story = run.tasks[0]?.id ?? "" }: { story?: string | undefined }): boolean =>
    !isGone(fate, story) && !(fate.isDiscarded && !run.tasks.some(({ commit }) => commit));
  return { ...evidence, requirements: evidence.requirements.filter(stands), probes: evidence.probes.filter(stands) };
}

export function buildReport(run: Run, { total, fate = UNTOUCHED, kept = [], mask, ...reader }: ReportOptions): Report {
  const { namesTasks } = run.policy;
  const firstLine = /\S.*/.exec(mask(takeHead(run.request, REQUEST_LIMIT)))?.[0].replace(/^#+ /, "");
  const evidence = keepStanding(run, gatherReportEvidence(run, reader.inPullRequest), fate);
  const findSubject = (tree: string): Subject => describeSubject(run, total, tree, hasChangedSince(fate));
  const report: Report = {
    runId: run.id,
    startedAt: new Date(run.startedAt).toISOString(),
    isDone: isDone(run),
    verdict: describeVerdict(run),
    verdictWord: makeVerdict(run).word,
    toMerge: describeMergeState(run, reader, total, fate),
    fate,
    title: toOneLine(run.issue?.title ?? run.modeData.projectName ?? firstLine ?? "", 200),
    request: showRequest(run),
    issue: run.issue?.url ?? null,
    figures: keepPresent([
      namesTasks && run.tasks.length > 0 && describeTasksDone(run),
      run.metric
        ? `${countLanded(run)} of ${pluralize(countIterations(run), "try", "tries")} kept`
        : pluralize(countIterations(run), "iteration"),
      formatDuration(run.elapsedMs),
      describeSpending(run),
      total && describeChangeSize(sumChanges(total.changes)),
    ]),
    summaries: listSummaries(run, reader.inPullRequest),
    ...evidence,
    tasks: namesTasks ? listTaskRows(run, fate) : [],
    iterations: listIterationRows(run),
    metric: toMetricReport(run),
    start: (!run.metric && scoreStart(run)) || null,
    best: findBestIteration(run)?.n ?? null,
    proof: keepPresent([describeTests(run, findSubject), describeBest(run)]),
    checked: listLatestChecks(run).map(({ command, tree }) => ({ command, ...findSubject(tree) })),
    files: total?.changes ?? [],
    unproven: total?.unproven ? { task: total.unproven.task, files: total.unproven.changes } : null,
    dependencies: total?.dependencies ?? [],
    attention: listAttention(run, total, evidence),
    failures: listClimbs(run),
    kept: reader.inPullRequest ? [] : listKept(run, kept),
    details: keepPresent(listDetails(run, reader)),
    places: keepPresent(listPlaces(run, total)),
    next: listNextSteps(run, reader, total, fate),
  };
  return cleanTexts(report, mask);
}

/** Later stories are held to an earlier one's checks, and not to its requirements. */
export function headRequirements({ requirements, tasks }: Report): string {
  return `${countRequirements(requirements)}${tasks.length > 1 ? ", each when its story was reviewed" : ""}`;
}

/** At most `limit` of the rows, in their order. Those that need no look are the first to go. */
export function pickNotableTasks(tasks: readonly TaskRow[], limit: number): TaskRow[] {
  const rank = ({ standing }: TaskRow): number => ["lost", "ruled", "open", "clean"].indexOf(standing);
  const kept = new Set(tasks.toSorted((a, b) => rank(a) - rank(b)).slice(0, limit));
  return tasks.filter((task) => kept.has(task));
}

/** Iterations in a row that came out alike, as one row each. */
export function joinLikeIterations(rows: readonly IterationRow[]): (Usage & { span: string; result: string })[] {
  const groups: { result: string; members: IterationRow[] }[] = [];
  for (const row of rows) {
    const result = row.score && row.standing !== "passed" ? `${row.result} (${describeScore(row.score)})` : row.result;
    const last = groups.at(-1);
    if (last?.result === result) last.members.push(row);
    else groups.push({ result, members: [row] });
  }
  return groups.map(({ result, members }) => ({
    span: members.length > 1 ? `${members[0]?.n}-${members.at(-1)?.n}` : `${members[0]?.n}`,
    result,
    ...members.reduce<Usage>(addUsage, NO_USAGE),
  }));
}
