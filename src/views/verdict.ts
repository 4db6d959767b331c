// How a run, a task or an iteration came out, in words and as an exit code.

import { type Check, givesEvidence } from "../checks/result.ts";
import { listCommands, listFinalChecks } from "../core/checks.ts";
import { needsNoJudge } from "../core/merging.ts";
import { type Iteration, isDone, type Reason, type Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { listSome, pluralize, toOneLine } from "../lib/text.ts";
import { describeCheck } from "./change-proof.ts";
import { describeNumbers, describeTry } from "./metric.ts";
import { spellStoryFile } from "./progress.ts";
import { listLatestChecks, quoteCommand } from "./proof.ts";
import { listUnverified, wasApproved } from "./report/evidence.ts";

export interface Verdict {
  word: "DONE" | "NOT DONE" | "NOT STARTED" | "NOTHING TO DO" | "PLANNED" | "RUNNING";
  /** A limit on the word, such as "1 requirement not verified". */
  caveat?: string | false;
  detail: string;
}

/** A task that is `landed` has passed, but its check fails on later files. */
export type TaskState = "passed" | "landed" | "given up" | "set aside" | "blocked" | "not started" | "unfinished";

/** A lead-in for the reasons whose detail is somebody else's words. */
const LABELS: Partial<Record<Reason, string>> = { blocked: "blocked", provider: "provider error", crashed: "crashed" };

function describeReviews(run: Run): string {
  const { settings } = run;
  const tasks = run.tasks.filter((task) => !needsNoJudge(run, task));
  if (tasks.every(({ files }) => files.base === "")) return "the stories had landed in an earlier run";
  const unseen = tasks.filter(({ verdicts }) => !verdicts.reviewed);
  const isOverridden = tasks.some((task) => wasApproved(task) && task.review.isOverridden);
  if (unseen.length === 0)
    return isOverridden ? "the reviewer's last objections did not block" : "the reviewer approved";
  if (unseen.length < tasks.length)
    return `the reviewer approved all but ${listSome(unseen.map(({ id }) => id))}, which it did not see`;
  const isUnchanged = tasks.every(({ files }) => files.changed.length === 0);
  return settings.review && isUnchanged ? "nothing changed, so there was no review" : "review was off";
}

/** The results that "done" rests on. */
function listFinalResults(run: Run): Check[] {
  const commands = new Set(listCommands(listFinalChecks(run)));
  return listLatestChecks(run).filter(({ command }) => commands.has(command));
}

/** The checks that did not simply pass come first. */
function describeChecks(checks: readonly Check[]): string[] {
  const passed = checks.filter(({ standing }) => standing === "passed").map(({ command }) => quoteCommand(command));
  const others = checks.filter(({ standing }) => standing !== "passed").map(describeCheck);
  return passed.length > 0 ? [...others, `${listSome(passed)} passed`] : others;
}

function describeUntested(run: Run, checks: readonly Check[]): string | false {
  const tests = listCommands(checks.filter((check) => check.kind === "tests" && givesEvidence(check)));
  if (tests.length === 0) return "not tested";
  // The project's own tests cover every story. One story's check covers no other.
  if (run.projectChecks.some(({ command }) => tests.includes(command))) return false;
  const untested = run.tasks.filter(({ checks, role }) => checks.length === 0 && role === "worker");
  return untested.length > 0 && `${listSome(untested.map(({ id }) => id))} not tested`;
}

function describeDone(run: Run): Verdict {
  const checks = listFinalResults(run);
  const ruled = run.tasks.flatMap(({ proof }) => proof.findings.filter(({ accepted }) => accepted)).length;
  const parts = [
    describeUntested(run, checks),
    ...describeChecks(checks),
    describeReviews(run),
    ruled > 0 && `${pluralize(ruled, "change to the tests was", "changes to the tests were")} declared and accepted`,
    checks.length === 0 && "no check was run",
  ];
  const unverified = listUnverified(run);
  const caveat = unverified.length > 0 && `${pluralize(unverified.length, "requirement")} not verified`;
  return { word: "DONE", caveat, detail: `${parts.filter(Boolean).join("; ")}.` };
}

function describeStop({ status, reason, detail }: Run): string {
  const label = reason && LABELS[reason];
  const cause = label ? `${label}: ${detail}` : (detail ?? reason);
  const isStatusShown = ["paused", "cancelled", "failed"].includes(status);
  const words = [isStatusShown && status, cause].filter(Boolean).join(", ");
  return `${words.replace(/\.$/, "")}.`;
}

function describeEnd(run: Run): Verdict {
  if (run.status === "running") return { word: "RUNNING", detail: "" };
  if (isDone(run)) {
    if (run.tasks.length > 0) return describeDone(run);
    if (run.modeData.planOnly) return { word: "PLANNED", detail: spellStoryFile(run) };
    return { word: "NOTHING TO DO", detail: `${spellStoryFile(run)} has no pending story.` };
  }
  if (run.reason === "not_started") return { word: "NOT STARTED", detail: `${run.detail}.` };
  return { word: "NOT DONE", detail: describeStop(run) };
}

/** With a number as the goal, the numbers open the detail. */
export function makeVerdict(run: Run): Verdict {
  const { metric } = run;
  const end = describeEnd(run);
  if (!metric) return end;
  const numbers = describeNumbers(run, metric);
  if (end.word === "RUNNING") return { ...end, detail: `${numbers}.` };
  if (end.word === "NOTHING TO DO") return { ...end, detail: `${numbers}; ${metric.ending} already.` };
  const ending = isDone(run) ? `; ${metric.ending}` : "";
  return { ...end, detail: `${numbers}${ending}; ${end.detail}` };
}

/** The report's first line. */
export function describeVerdict(run: Run): string {
  const { word, caveat, detail } = makeVerdict(run);
  const lead = caveat ? `${word}, ${caveat}` : word;
  return detail ? `${lead}: ${detail}` : `${lead}.`;
}

export function describeIterationResult(iteration: Iteration, run: Run): string {
  const { outcome, kind, summary, stat, undone } = iteration;
  if (run.metric && outcome) return toOneLine(describeTry(run.metric, iteration), 300) + (undone ? " (undone)" : "");
  const change = stat?.files ? `${pluralize(stat.files, "file")} changed` : "no changes";
  const words = {
    passed: run.settings.review && run.status !== "completed" ? "approved" : "accepted",
    continued: change,
    check_failed: "check failing",
    unchecked: summary,
    refused: `refused: ${summary}`,
    needfix: kind === "reproduction" ? summary : "reviewer asked for fixes",
    no_gain: summary,
    conflict: summary,
    commit_rejected: summary,
    timeout: `${summary.replace(/^turn /, "")}, ${change}`,
    interrupted: `cut short, ${change}`,
    blocked: "blocked",
    open: run.status === "running" ? "under way" : "said done; stopped before the verdict",
  }[outcome ?? "open"];
  return toOneLine(words, 300) + (undone ? " (undone)" : "");
}

export function nameTaskState({ step, regressed, setAside }: Task): TaskState {
  if (regressed) return "landed";
  if (step === "done") return "passed";
  if (step === "failed") return setAside ? "set aside" : "given up";
  if (step === "blocked") return "blocked";
  return step === "waiting" ? "not started" : "unfinished";
}

/** The task's state, and then its commit or what went wrong. */
export function describeTaskResult(task: Task): string {
  const state = nameTaskState(task);
  if (task.regressed) return `${state}, but now fails \`${toOneLine(task.regressed, 50)}\``;
  if (task.step === "done" && task.commit) return `${state} (${task.commit.slice(0, 7)})`;
  return task.step === "failed" || task.step === "blocked" ? `${state}: ${task.cause}` : state;
}

const EXIT_CODES: Record<Run["status"], number> = {
  running: 0,
  completed: 0,
  approved: 0,
  failed: 1,
  max_reached: 3,
  max_reviews_reached: 3,
  budget_reached: 3,
  paused: 4,
  cancelled: 130,
};

export const chooseRunExitCode = ({ status, reason }: Run): number =>
  reason === "not_started" ? 2 : EXIT_CODES[status];
