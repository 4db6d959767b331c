// What the workers say of the work that stands, and a title for the whole of it.
import { LONGEST_TITLE, readClosingWords } from "../../core/change-summary.ts";
import { formatValue, type Metric } from "../../core/metric.ts";
import { isSummaryOutdated, type Run } from "../../core/run.ts";
import type { Task } from "../../core/task.ts";
import { listSome, pluralize, toOneLine } from "../../lib/text.ts";
import { describeGain } from "../metric.ts";
import { hasMovedOn, wasTakenBack } from "./evidence.ts";

/** Stands above the summaries. */
export const IN_WORKERS_WORDS = "In the words of the agent that did the work. Ralph has not checked them.";

export interface SummaryRow {
  /** The story's id, in a backlog. */
  story?: string | undefined;
  /** The story's title. In a loop it is the worker's, and may be empty. */
  title: string;
  /** The worker's words. Empty if it left none. */
  text: string;
  /** Our warning, if the worker's words are not a summary of the final change. */
  caveat: string | null;
}

/** A run keeps its follow-ups newest first, so they are turned round. */
export function sortAsAsked(tasks: readonly Task[]): Task[] {
  const followUps = tasks.filter(({ followUp }) => followUp).reverse();
  return [...tasks.filter(({ followUp }) => !followUp), ...followUps];
}

/** The tasks that get a summary. Of a backlog, only the stories that landed in this run. */
function listDescribed(run: Run): Task[] {
  const worked = new Set(run.iterations.map(({ task }) => task));
  if (run.metric) return run.tasks.filter(({ step }) => step === "done").reverse();
  const tasks = run.tasks.filter(({ id, step }) => worked.has(id) && (step === "done" || !run.policy.namesTasks));
  return sortAsAsked(tasks);
}

function findWords(run: Run, task: Task): Pick<SummaryRow, "text" | "caveat"> {
  const { changeSummary, step, turn } = task;
  if (changeSummary) {
    const outdated = `Written in iteration ${changeSummary.n}. The files have changed since.`;
    const text = changeSummary.text || changeSummary.title;
    return { text, caveat: isSummaryOutdated(run, task) ? outdated : null };
  }
  const text = readClosingWords(turn.reply);
  if (!text) return { text, caveat: "The agent left no description." };
  const lack = step === "done" ? "The agent wrote no summary." : "The work is unfinished.";
  return { text, caveat: `${lack} This is its last message:` };
}

/** The worker's title. That of a gain has the gain's numbers. */
function nameWork({ metric, iterations }: Run, { id, changeSummary }: Task): string {
  const gain = metric && iterations.findLast(({ task }) => task === id);
  if (!gain?.measured || !metric) return changeSummary?.title ?? "";
  return `${gain.idea || `Try ${gain.n}`} (${describeGain(metric, gain.measured)})`;
}

export function listSummaries(run: Run, inPullRequest = false): SummaryRow[] {
  // A pull request holds the work as the run left it.
  const isAsLeft = inPullRequest && run.undoneTree !== undefined;
  if (!isAsLeft && hasMovedOn(run)) return [];
  const standing = listDescribed(run).filter((task) => isAsLeft || !run.policy.namesTasks || !wasTakenBack(run, task));
  // The report has the last words on unfinished work among its details.
  const told = standing.filter(({ step, changeSummary }) => inPullRequest || step === "done" || changeSummary);
  return told.map((task) => ({
    ...(run.policy.namesTasks ? { story: task.id, title: task.title } : { title: nameWork(run, task) }),
    ...findWords(run, task),
  }));
}

/** Without a heading such as "# Task" above it. Empty if it has no word, or only leads on to a list. */
function readFirstSentence(request: string): string {
  const text = request.replace(/^\s*#+ [A-Za-z]+:?\s*\n(?=\s*\S)/, "").trim();
  // A line that goes on in lower case was only wrapped.
  const [line = ""] = text.replace(/\r?\n(?=\p{Ll})/gu, " ").split("\n");
  const [sentence = ""] = line.replace(/^#+ /, "").split(/(?<!\b(?:e\.g|i\.e|etc|vs))\.(?:\s|$)|。/);
  return /\p{L}/u.test(sentence) && !/:\s*$/.test(sentence) ? sentence : "";
}

function nameStories(run: Run, summaries: readonly SummaryRow[]): string[] {
  const titles = summaries.map(({ title }) => title);
  if (titles.length === 1)
    return [...titles, run.tasks.find(({ id }) => id === summaries[0]?.story)?.changeSummary?.title ?? ""];
  const name = run.modeData.projectName;
  const others = pluralize(titles.length - 1, "more story", "more stories");
  return [titles.join("; "), `${titles[0]}, and ${others}`, `${name}: ${titles.length} stories`];
}

function spellGainAsTask(metric: Metric): string {
  const start = formatValue(metric, metric.start);
  return `Take ${metric.name || "the number"} from ${start} to ${formatValue(metric, metric.best)}`;
}

/**
 * The first of several titles that fits whole, as one that is cut short says little. `request` is the masked request,
 * and `paths` are the changed files.
 */
export function chooseTitle(run: Run, summaries: SummaryRow[], request: string, paths: readonly string[]): string {
  const names = [...new Set(paths.map((path) => path.slice(path.lastIndexOf("/") + 1)))];
  const { metric } = run;
  const numbers = metric && describeGain(metric, { against: metric.start, value: metric.best });
  const candidates = [
    numbers && `${run.issue?.title ?? (readFirstSentence(request) || "Improve the number")} (${numbers})`,
    metric && spellGainAsTask(metric),
    !run.policy.namesTasks && !summaries[0]?.caveat && summaries[0]?.title,
    run.issue?.title,
    run.mode !== "stories" && readFirstSentence(request),
    ...(run.policy.namesTasks && summaries.length > 0 ? nameStories(run, summaries) : []),
    names.length > 0 && `Change ${listSome(names, 2)}`,
  ];
  const titles = candidates.map((title) => toOneLine(title || "", LONGEST_TITLE + 1));
  return titles.find((title) => title && title.length <= LONGEST_TITLE) ?? `Ralph run ${run.id}`;
}
