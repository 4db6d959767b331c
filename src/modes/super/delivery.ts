import { join } from "node:path";
import { appendToFile, readText, replaceFile } from "../../adapters/disk/files.ts";
import { countIterations, listChangedTasks, type Run } from "../../core/run.ts";
import { hasEnded, type Task } from "../../core/task.ts";
import type { Workspace } from "../../engine/ports.ts";
import { extractLearnings } from "../../formats/learnings.ts";
import { describeIntent, type Setup } from "../../formats/plan.ts";
import { slugify } from "../../formats/slug.ts";
import { digest, pluralize, toOneLine, toPrintable } from "../../lib/text.ts";
import { bullets, paragraphs, section } from "../../prompts/parts.ts";
import { describeSpending, formatDuration, joinWithDots } from "../../views/units.ts";
import { describeTaskResult, describeVerdict } from "../../views/verdict.ts";

export const locateWorkspaceFolder = (directory: string): string => join(directory, "workspace");
export const locateFinalFolder = (directory: string): string => join(locateWorkspaceFolder(directory), "final");
export const locateLearningsFile = ({ directory }: Pick<Run, "directory">): string => join(directory, "learnings.md");

const OUTCOMES: Partial<Record<Task["step"], string>> = { done: "passed", failed: "skipped" };

function writeDebugFile(run: Run, task: Task): void {
  const name = /^[\w-]{1,40}$/.test(task.id) ? task.id : `${slugify(task.id, 30)}-${digest(task.id).slice(0, 6)}`;
  const text = paragraphs(
    `# ${task.id}: ${toOneLine(task.title, 200)}`,
    ...task.effort.attemptLog,
    section("Fix plan", task.effort.fixPlan),
  );
  replaceFile(join(locateWorkspaceFolder(run.directory), "tasks", name, "debug.md"), `${toPrintable(text)}\n`);
}

/** All the agent's own learnings, then what the engine saw, so that there are always at least two. */
function listLessons(run: Run, task: Task): string[] {
  const setbacks = run.iterations
    .filter((iteration) => iteration.task === task.id && iteration.summary)
    .map(({ summary }) => summary);
  const observed = [
    task.effort.fixPlan && `The debugger found: ${task.effort.fixPlan}`,
    task.cause && `It was not built: ${task.cause}`,
    setbacks.length > 0
      ? `What went wrong on the way: ${[...new Set(setbacks)].join("; ")}`
      : task.step === "done" && "A task of this size passed with no setback.",
    task.files.changed.length > 0
      ? `It touched ${task.files.changed.slice(0, 5).join(", ")}`
      : `It changed nothing; its check was ${task.checks.join(", ") || "none"}.`,
  ].flatMap((text) => text || []);
  const { learnings } = extractLearnings(task.turn.reply);
  const added = observed.slice(0, Math.max(2, 5 - learnings.length));
  return [...learnings, ...added.map((text) => toOneLine(text, 300))];
}

function appendLearnings(run: Run, tasks: Task[]): void {
  const known = readText(locateLearningsFile(run));
  const entries = tasks.flatMap((task) => {
    const mark = `<!-- ${run.id} ${digest(task.id).slice(0, 6)} -->`;
    const date = new Date(run.updatedAt).toISOString().slice(0, 10);
    const outcome = OUTCOMES[task.step] ?? task.step;
    const title = joinWithDots(
      date,
      toOneLine(`${task.id}: ${task.title}`, 120),
      outcome,
      pluralize(task.effort.attempts, "attempt"),
    );
    return known?.includes(mark) ? [] : [`\n## ${title}\n${mark}\n${bullets(listLessons(run, task))}\n`];
  });
  if (entries.length > 0) appendToFile(locateLearningsFile(run), (known ? "" : "# Learnings\n") + entries.join(""));
}

/** Keeps each task's debug.md and the project's learnings.md up to date. */
export function recordTasks(run: Run, previous: Run | undefined): void {
  const changed = listChangedTasks(run, previous);
  for (const [task, before] of changed) {
    const hasNews =
      !before?.effort.diagnosed ||
      before.effort.attemptLog !== task.effort.attemptLog ||
      before.effort.fixPlan !== task.effort.fixPlan;
    if (task.effort.diagnosed && hasNews) writeDebugFile(run, task);
  }
  const ended = changed.map(([task]) => task).filter(hasEnded);
  if (ended.length > 0) appendLearnings(run, ended);
}

function describeTask(task: Task): string {
  const name = toOneLine(`${task.id}: ${task.title}`, 200);
  const patch = task.patch ? `. Its edits are in ${task.patch}` : "";
  return `${name}: ${toOneLine(describeTaskResult(task), 400)}, ${pluralize(task.effort.attempts, "attempt")}${patch}`;
}

function formatReport(run: Run, setup: Setup, files: string[]): string {
  const built = run.tasks.filter(({ step }) => step === "done");
  const skipped = run.tasks.filter(({ step }) => step !== "done");
  return paragraphs(
    "# Super Ralph report",
    describeVerdict(run),
    section("Request", run.request),
    section("Built", bullets(built.map(describeTask)) || "Nothing."),
    section("Skipped", bullets(skipped.map(describeTask)) || "Nothing."),
    section("Decided", bullets([describeIntent(setup), ...setup.decisions])),
    section("Assumed", bullets(setup.assumptions) || "Nothing."),
    section("Files changed", bullets(files) || "None."),
    section(
      "Cost",
      joinWithDots(pluralize(countIterations(run), "iteration"), formatDuration(run.elapsedMs), describeSpending(run)),
    ),
  );
}

/** Writes REPORT.md and the whole patch. */
export async function deliver(run: Run, setup: Setup, workspace: Workspace, tree: string): Promise<void> {
  const base = run.base ?? tree;
  const files = (await workspace.changes(base, tree)).map(({ path, status }) => `${path} (${status})`);
  replaceFile(join(locateFinalFolder(run.directory), "REPORT.md"), `${toPrintable(formatReport(run, setup, files))}\n`);
  replaceFile(join(locateFinalFolder(run.directory), "changes.patch"), await workspace.patch(base, tree));
}
