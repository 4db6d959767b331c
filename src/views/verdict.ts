// How a run, a task or an iteration came out, in words and as an exit code.
import { needsNoJudge } from "../core/merging.ts";
import { type Iteration, isDone, type Reason, type Run } from "../core/run.ts";
import { type Check, passesNoTest, type Task } from "../core/task.ts";
import { oneLine, plural, someOf } from "../lib/text.ts";
import { shownFile } from "./progress.ts";
import { commandName, latestChecks } from "./proof.ts";

/** For the reasons whose detail is somebody else's words. */
const LABELS: Partial<Record<Reason, string>> = { blocked: "blocked", provider: "provider error", crashed: "crashed" };

const RESULTS = {
  passed: "passed",
  known: "passed but for tests that failed at the start",
  unproven: "fails, as at the start, and so proves nothing",
};

const resultOf = (check: Check): keyof typeof RESULTS =>
  passesNoTest(check) ? "unproven" : (check.excuse ?? "passed");

function reviewWords(run: Run): string {
  const [{ settings }, tasks] = [run, run.tasks.filter((task) => !needsNoJudge(run, task))];
  if (tasks.every(({ files }) => files.base === "")) return "the stories had landed in an earlier run";
  const unseen = tasks.filter(({ verdicts }) => !verdicts.reviewed);
  if (unseen.length === 0) return "the reviewer approved";
  if (unseen.length < tasks.length)
    return `the reviewer approved all but ${someOf(unseen.map(({ id }) => id))}, which it did not see`;
  const unchanged = tasks.every(({ files }) => files.changed.length === 0);
  return settings.review && unchanged ? "nothing changed, so there was no review" : "review was off";
}

function proof(run: Run): string {
  const latest = new Map(latestChecks(run).map((check) => [check.command, resultOf(check)]));
  const checks = [...new Set(run.tasks.flatMap((task) => task.checks))];
  const results = Object.entries(RESULTS).flatMap(([result, words]) => {
    const names = checks.filter((command) => (latest.get(command) ?? "passed") === result).map(commandName);
    return names.length > 0 ? `${someOf(names)} ${words}` : [];
  });
  const unchecked = run.tasks.filter((task) => task.checks.length === 0).map((task) => task.id);
  const ruled = run.tasks.flatMap(({ proof }) => proof.findings.filter(({ accepted }) => accepted)).length;
  const review =
    reviewWords(run) +
    (ruled > 0
      ? `; ${plural(ruled, "change to the tests was", "changes to the tests were")} declared and accepted`
      : "");
  if (checks.length === 0) return `${review}; no check was run`;
  return `${results.join("; ")}; ${review}${unchecked.length > 0 ? `; no check was run for ${someOf(unchecked)}` : ""}`;
}

export function verdict(run: Run): string {
  if (run.status === "running") return "RUNNING.";
  if (isDone(run)) {
    if (run.tasks.length > 0) return `DONE: ${proof(run)}.`;
    return run.modeData.planOnly
      ? `PLANNED: ${shownFile(run)}`
      : `NOTHING TO DO: ${shownFile(run)} has no pending story.`;
  }
  const label = run.reason && LABELS[run.reason];
  const detail = label ? `${label}: ${run.detail}` : (run.detail ?? run.reason);
  const words = [["paused", "cancelled", "failed"].includes(run.status) && run.status, detail]
    .filter(Boolean)
    .join(", ");
  return `NOT DONE: ${words.replace(/\.$/, "")}.`;
}

export function iterationResult({ outcome, summary, stat, undone }: Iteration, run: Run): string {
  const change = stat?.files ? `${plural(stat.files, "file")} changed` : "no changes";
  const words = {
    passed: run.settings.review && run.status !== "completed" ? "approved" : "accepted",
    continued: change,
    check_failed: "check failing",
    refused: `refused: ${summary}`,
    needfix: "reviewer asked for fixes",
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
  if (task.step === "failed") return `given up: ${task.cause}`;
  if (task.step === "blocked") return `blocked: ${task.cause}`;
  return task.step === "waiting" ? "not started" : "unfinished";
}

export function exitCode({ status }: Run): number {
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
