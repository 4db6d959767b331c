import { dirname, join } from "node:path";
import { detectProject } from "../../adapters/disk/detect.ts";
import { readText } from "../../adapters/disk/files.ts";
import { getStateFolder } from "../../adapters/disk/folders.ts";
import { readContext, recordAttempt, recordSkipped, savePrompt, writeEvent } from "../../adapters/records/index.ts";
import { recall, remember } from "../../adapters/records/memory.ts";
import { getProjectFolder } from "../../adapters/store/runs.ts";
import { findFailed } from "../../checks/result.ts";
import { readClosingWords } from "../../core/change-summary.ts";
import { type Iteration, isDone, listChangedTasks, listClosedSince, type Run } from "../../core/run.ts";
import { getSandboxMode } from "../../core/settings.ts";
import { type Task, union } from "../../core/task.ts";
import { extractLearnings } from "../../formats/learnings.ts";
import { takeHead, toOneLine } from "../../lib/text.ts";
import { showRecalled } from "../../prompts/story.ts";
import { getRuntime } from "../../runtimes/registry.ts";

const RECURRING = 2;
const MOST_POINTS = 16;

const locateMemoryFile = (run: Run): string => join(getProjectFolder(run.directory), "memory.jsonl");
/** Where saved prompts and event files go. */
export const locateRecordsFolder = (run: Run): string => run.modeData.recordsFolder ?? getStateFolder();

function findCategory({ outcome }: Iteration, task: Task): string | undefined {
  if (outcome === "passed") return undefined;
  if (outcome === "check_failed") return findFailed(task.verdicts.lastChecks)?.category ?? "unknown";
  if (outcome === "refused" || outcome === "needfix") return "verification_rejected";
  return outcome === "timeout" ? "timeout" : "unknown";
}

function recordIteration(run: Run, iteration: Iteration, task: Task): void {
  const { trace, outcome } = iteration;
  const category = findCategory(iteration, task);
  const error = category && `${iteration.summary}\n${task.effort.setback?.text ?? ""}`.trim();
  const { learnings, lazy } = extractLearnings(task.turn.reply);
  const { runtime, model } = run.settings;
  const prompt = (trace?.promptFile && readText(trace.promptFile)) || "";
  const { promptHash, promptFile } = savePrompt(locateRecordsFolder(run), { jobId: run.id, storyId: task.id, prompt });
  recordAttempt(dirname(run.file), {
    epoch: run.updatedAt,
    jobId: run.id,
    iterationNumber: iteration.n,
    storyId: task.id,
    storyTitle: task.title,
    sessionId: trace?.session,
    sessionFile: trace?.sessionFile,
    commitHash: outcome === "passed" ? task.commit : undefined,
    promptHash,
    promptFile,
    success: outcome === "passed",
    validationPassed:
      task.verdicts.lastChecks.length > 0 &&
      ["passed", "needfix", "conflict", "commit_rejected"].includes(outcome ?? ""),
    failureCategory: category,
    validationOutput: error,
    duration: run.updatedAt - iteration.startedAt,
    toolCalls: trace?.toolCalls ?? 0,
    toolNames: trace?.toolNames ?? [],
    filesModified: task.files.changed,
    lazyLearnings: lazy,
    runtime,
    logFields: getRuntime(run.settings).logFields,
    model,
    sandbox: getRuntime(run.settings).hasSandbox ? getSandboxMode(run.settings) : undefined,
    summary: toOneLine(readClosingWords(task.turn.reply), 500),
    learnings,
  });
  const story = task.title;
  const failure = error
    ? [{ kind: "failure" as const, text: toOneLine(`${story}: ${error}`, 300), story, category }]
    : [];
  remember(locateMemoryFile(run), [
    ...learnings.map((text) => ({ kind: "learning" as const, text, story })),
    ...failure,
  ]);
}

/** Writes what has happened since `previous` to the logs, the memory and the event files. */
export function recordStep(run: Run, previous: Run | undefined): void {
  const write = (type: Parameters<typeof writeEvent>[1]["type"], more: object): void =>
    writeEvent(locateRecordsFolder(run), { type, jobId: run.id, workdir: run.workdir, ...more });
  // After a crash the newest attempts may not have been recorded. Recording one twice does nothing.
  const recent = run.iterations.slice(-run.settings.parallel);
  const closed = previous ? listClosedSince(run, previous) : recent;
  if (run.status === "running" && previous?.status !== "running") write("loop_start", { stories: run.tasks.length });
  for (const iteration of closed) {
    const task = run.tasks.find(({ id }) => id === iteration.task);
    if (task && iteration.outcome && iteration.outcome !== "interrupted") recordIteration(run, iteration, task);
  }
  for (const [task, before] of previous ? listChangedTasks(run, previous) : []) {
    if (task.step === before?.step) continue;
    const story = { storyId: task.id, storyTitle: task.title };
    if (task.step === "done") write("story_committed", { ...story, commitHash: task.commit });
    if (task.step === "failed") write("story_rejected", { ...story, reason: task.cause });
    if (task.step === "failed" || task.step === "blocked") {
      recordSkipped(dirname(run.file), { at: run.updatedAt, storyTitle: task.title, reason: task.cause ?? "" });
    }
  }
  if (run.status !== "running" && previous?.status === "running") {
    const hasBrokenOff = run.status === "paused" || (run.status === "failed" && !run.final);
    write(hasBrokenOff ? "loop_error" : "loop_complete", {
      status: run.status,
      success: isDone(run),
      detail: run.detail,
    });
  }
}

/** The stories that the task depends on, the nearest first. */
function listAncestors({ tasks }: Run, task: Task): Set<string> {
  const ids = new Set(task.dependsOn);
  const needs = new Map(tasks.map(({ id, dependsOn }) => [id, dependsOn]));
  // The set grows as it is walked, which reaches the dependencies of dependencies.
  for (const id of ids) {
    if (ids.size >= MOST_POINTS) break;
    for (const other of needs.get(id) ?? []) ids.add(other);
  }
  return ids;
}

/** A kind of failure that keeps happening, with its count. The `latest` kind is preferred. */
function findRecurring(
  failures: readonly { category: string }[],
  latest: string | undefined,
): [string, number] | undefined {
  const counts = new Map<string, number>();
  for (const { category } of failures) counts.set(category, (counts.get(category) ?? 0) + 1);
  const recurring = [...counts].filter(([, count]) => count >= RECURRING);
  return recurring.find(([category]) => category === latest) ?? recurring[0];
}

/** What earlier attempts have learned that bears on this one. */
export async function recallFor(run: Run, task: Task): Promise<string> {
  const { failures, stories } = readContext(dirname(run.file));

  const latest = (failures.findLast(({ storyId }) => storyId === task.id) ?? failures.at(-1))?.category;
  const recurring = findRecurring(failures, latest);
  const { language, framework, testTool } = detectProject(run.workdir);
  const found = await recall(locateMemoryFile(run), {
    story: takeHead(task.text, 2000),
    failure:
      task.effort.setback && takeHead(`${latest} ${task.effort.setback.summary} ${task.effort.setback.text}`, 1000),
    project: run.modeData.projectName ?? "",
    technology: [language, framework, testTool].filter(Boolean).join(" "),
  });
  const byId = new Map(stories.map(({ id, learnings }) => [id, learnings]));
  // An agent names its best point first. Every story that this one builds on gets its first point in before any second.
  const nearest = [task.id, ...listAncestors(run, task)].map((id) => byId.get(id) ?? []);
  const inTurn = Array.from({ length: MOST_POINTS }, (_, place) =>
    nearest.flatMap((points) => points[place] ?? []),
  ).flat();
  return showRecalled(
    union(inTurn, found, stories.at(-1)?.learnings ?? []),
    recurring,
    task.effort.attempts > 0 && extractLearnings(task.turn.reply).lazy,
  );
}
