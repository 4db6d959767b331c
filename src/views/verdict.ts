// How a run, a task or an iteration came out, in words and as an exit code.

import { type Check, givesEvidence } from "../checks/result.ts";
import { listCommands, listFinalChecks } from "../core/checks.ts";
import { needsNoJudge } from "../core/merging.ts";
import { type Iteration, isDone, type Reason, type Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { listSome, oneLine, plural } from "../lib/text.ts";
import { checkText } from "./change-proof.ts";
import { describeNumbers, describeTry } from "./metric.ts";
import { shownFile } from "./progress.ts";
import { commandName, latestChecks } from "./proof.ts";
import { listUnverified, wasApproved } from "./report/evidence.ts";

/** For the reasons whose detail is somebody else's words. */
const LABELS: Partial<Record<Reason, string>> = { blocked: "blocked", provider: "provider error", crashed: "crashed" };

function reviewWords(run: Run): string {
  const { settings } = run;
  const tasks = run.tasks.filter((task) => !needsNoJudge(run, task));
  if (tasks.every(({ files }) => files.base === "")) return "the stories had landed in an earlier run";
  const unseen = tasks.filter(({ verdicts }) => !verdicts.reviewed);
  const isOverridden = tasks.some((task) => wasApproved(task) && task.review.isOverridden);
  if (unseen.length === 0)
    return isOverridden ? "the reviewer's last objections did not block" : "the reviewer approved";
  if (unseen.length < tasks.length)
    return `the reviewer approved all but ${listSome(unseen.map(({ id }) => id))}, which it did not see`;
  const unchanged = tasks.every(({ files }) => files.changed.length === 0);
  return settings.review && unchanged ? "nothing changed, so there was no review" : "review was off";
}

/** The results that "done" rests on. */
function listFinalResults(run: Run): Check[] {
  const commands = new Set(listCommands(listFinalChecks(run)));
  return latestChecks(run).filter(({ command }) => commands.has(command));
}

/** What is short of a pass comes first. */
function describeChecks(checks: readonly Check[]): string[] {
  const passed = checks.filter(({ standing }) => standing === "passed").map(({ command }) => commandName(command));
  const others = checks.filter(({ standing }) => standing !== "passed").map(checkText);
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

function describeDone(run: Run): string {
  const checks = listFinalResults(run);
  const ruled = run.tasks.flatMap(({ proof }) => proof.findings.filter(({ accepted }) => accepted)).length;
  const parts = [
    describeUntested(run, checks),
    ...describeChecks(checks),
    reviewWords(run),
    ruled > 0 && `${plural(ruled, "change to the tests was", "changes to the tests were")} declared and accepted`,
    checks.length === 0 && "no check was run",
  ];
  const unverified = listUnverified(run);
  const caveat = unverified.length > 0 ? `, ${plural(unverified.length, "requirement")} not verified` : "";
  return `DONE${caveat}: ${parts.filter(Boolean).join("; ")}.`;
}

/** With a number as the goal, the numbers come straight after the verdict's word. */
export function verdict(run: Run): string {
  const { metric } = run;
  if (!metric) return describeEnd(run);
  const numbers = describeNumbers(run, metric);
  if (run.status === "running") return `RUNNING: ${numbers}.`;
  if (isDone(run) && run.tasks.length === 0) return `NOTHING TO DO: ${numbers}; ${metric.ending} already.`;
  const ending = isDone(run) ? `; ${metric.ending}` : "";
  return describeEnd(run).replace(": ", () => `: ${numbers}${ending}; `);
}

function describeEnd(run: Run): string {
  if (run.status === "running") return "RUNNING.";
  if (isDone(run)) {
    if (run.tasks.length > 0) return describeDone(run);
    return run.modeData.planOnly
      ? `PLANNED: ${shownFile(run)}`
      : `NOTHING TO DO: ${shownFile(run)} has no pending story.`;
  }
  if (run.reason === "not_started") return `NOT STARTED: ${run.detail}.`;
  const label = run.reason && LABELS[run.reason];
  const detail = label ? `${label}: ${run.detail}` : (run.detail ?? run.reason);
  const words = [["paused", "cancelled", "failed"].includes(run.status) && run.status, detail]
    .filter(Boolean)
    .join(", ");
  return `NOT DONE: ${words.replace(/\.$/, "")}.`;
}

export function iterationResult(iteration: Iteration, run: Run): string {
  const { outcome, kind, summary, stat, undone } = iteration;
  if (run.metric && outcome) return oneLine(describeTry(run.metric, iteration), 300) + (undone ? " (undone)" : "");
  const change = stat?.files ? `${plural(stat.files, "file")} changed` : "no changes";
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
  return oneLine(words, 300) + (undone ? " (undone)" : "");
}

export function taskResult(task: Task): string {
  if (task.regressed) return `landed, but now fails \`${oneLine(task.regressed, 50)}\``;
  if (task.step === "done") return `passed${task.commit ? ` (${task.commit.slice(0, 7)})` : ""}`;
  if (task.step === "failed") return `${task.setAside ? "set aside" : "given up"}: ${task.cause}`;
  if (task.step === "blocked") return `blocked: ${task.cause}`;
  return task.step === "waiting" ? "not started" : "unfinished";
}

export function exitCode({ status, reason }: Run): number {
  if (reason === "not_started") return 2;
  const limit = 3;
  return {
    running: 0,
    completed: 0,
    approved: 0,
    failed: 1,
    max_reached: limit,
    max_reviews_reached: limit,
    budget_reached: limit,
    paused: 4,
    cancelled: 130,
  }[status];
}
