// The report in Markdown: whole for the person who ran it, and as a pull request's body for their colleagues.

import type { Change } from "../../core/change.ts";
import { pluralize, takeHead } from "../../lib/text.ts";
import { bullets, paragraphs } from "../../prompts/parts.ts";
import { withoutWorkflowCommands } from "../inert.ts";
import {
  escapeSentence,
  escapeText,
  foldBlock,
  toCodeBlock,
  toCodeSpan,
  toMarkdownTable,
  toQuotation,
} from "../markdown.ts";
import { renderProbes, renderRequirements } from "../review-markdown.ts";
import { describeMode, type Field, formatPrice, joinWithDots, namePaths, nameStatus } from "../units.ts";
import { groupByKind, spellItem } from "./attention.ts";
import { headRequirements, joinLikeIterations, pickNotableTasks, type Report } from "./data.ts";
import { describeKept } from "./kept.ts";
import { headUnproven } from "./subject.ts";
import { IN_WORKERS_WORDS, type SummaryRow } from "./summaries.ts";

/** GitHub refuses a longer body. */
export const BODY_LIMIT = 65_536;
/** A probe takes about as much room as so many rows of a table. */
const ROWS_OF_A_PROBE = 16;
/** Summaries past these are folded away, so that a long backlog does not bury its evidence. */
const OPEN_SUMMARIES = 10;
const MARKS = { clean: "✅", ruled: "⚠️", lost: "❌", open: "⏸️" };
const SHORTENED = "_Shortened to fit. `ralph-loop report --markdown` gives all of it._";

const countRest = (count: number, noun: string): Field => count > 0 && `And ${pluralize(count, `more ${noun}`)}.`;

function renderSummary({ story, title, text, caveat }: SummaryRow, length: number, isNamed: boolean): string {
  const name = story === undefined ? title : `${story}: ${title}`;
  return paragraphs(
    isNamed && name && `**${escapeText(name, 260)}**`,
    caveat && `_${caveat}_`,
    text && toQuotation(text, length),
  );
}

function renderSummaries({ summaries, metric }: Report, rows: number): Field {
  const length = Math.max(300, 16 * rows);
  const isNamed = summaries.length > 1 || summaries[0]?.story !== undefined || metric !== null;
  const shown = summaries.slice(0, rows).map((summary) => renderSummary(summary, length, isNamed));
  const later = shown.slice(OPEN_SUMMARIES);
  return paragraphs(
    summaries.some(({ text }) => text) && `_${IN_WORKERS_WORDS}_`,
    ...shown.slice(0, OPEN_SUMMARIES),
    later.length > 0 && foldBlock(`${later.length} more`, paragraphs(...later)),
    countRest(summaries.length - rows, "task"),
  );
}

function renderEvidence(report: Report, rows: number): Field {
  const { requirements, probes, caveats } = report;
  return renderSection(
    "Requirements",
    requirements.length > 0 && `${headRequirements(report)}.`,
    renderRequirements(requirements, rows),
    ...caveats.map((caveat) => escapeSentence(caveat)),
    renderProbes(probes, Math.floor(rows / ROWS_OF_A_PROBE), Math.max(500, 4 * rows)),
  );
}

function renderAttention({ attention }: Report, rows: number): Field {
  const groups = groupByKind(attention, rows).map(({ title, items, more }) =>
    paragraphs(
      `**${title}**`,
      bullets([...items.map((item) => escapeSentence(spellItem(item))), more > 0 && `and ${more} more`]),
    ),
  );
  return groups.length > 0 && paragraphs("### ⚠️ Look at", ...groups);
}

function renderKept({ kept }: Report, rows: number): Field {
  const items = kept.slice(0, rows).map((row) => {
    const { where, how } = describeKept(row);
    return row.command
      ? `${escapeText(row.what, 300)}. ${escapeText(how, 700)} ${toCodeSpan(row.command)}`
      : escapeText(where, 1000);
  });
  return kept.length > 0 && paragraphs("### Kept", bullets(items), countRest(kept.length - rows, "item"));
}

/** The request is folded if it is long, or if the worker has said what it did. */
function renderRequest({ request, issue, summaries }: Report, rows: number): Field {
  const asked = request && toCodeBlock(takeHead(request, 100 * rows));
  const isFolded = (request ?? "").length > 600 || summaries.some(({ caveat }) => !caveat);
  return paragraphs(
    // The address is gh's own, and stands after no word that would close the issue.
    issue && `For the issue <${encodeURI(issue)}>.`,
    asked && (isFolded ? foldBlock("The task", asked) : paragraphs("The task:", asked)),
  );
}

function renderStories({ tasks }: Report, rows: number): Field {
  const shown = pickNotableTasks(tasks, rows);
  const cells = shown.map((task) => [
    `${MARKS[task.standing]} ${escapeText(task.id, 60)}`,
    escapeText(task.title, 200),
    escapeSentence(task.result, 300),
    `${task.iterations.length}`,
    escapeText(formatPrice(task)),
  ]);
  return paragraphs(
    cells.length > 0 && toMarkdownTable(["Story", "Title", "Result", "Iterations", "Cost"], cells),
    countRest(tasks.length - shown.length, "task"),
  );
}

const listLines = (lines: readonly string[], rows: number): string =>
  bullets(lines.slice(0, rows).map((line) => escapeSentence(line)));

function renderSection(title: string, ...parts: Field[]): Field {
  const body = paragraphs(...parts);
  return body && paragraphs(`### ${title}`, body);
}

function foldFiles(title: string, files: readonly Change[], rows: number): Field {
  const cells = files
    .slice(0, rows)
    .map((file) => [
      escapeText(namePaths(file), 400),
      joinWithDots(nameStatus(file), describeMode(file)),
      `+${file.added} −${file.removed}`,
    ]);
  const body = paragraphs(toMarkdownTable(["File", "Change", "Lines"], cells), countRest(files.length - rows, "file"));
  return files.length > 0 && foldBlock(`${pluralize(files.length, "file")} ${title}`, body);
}

function renderFiles({ files, unproven }: Report, rows: number): Field {
  return paragraphs(
    foldFiles("changed", files, rows),
    unproven && `${escapeText(headUnproven(unproven.task))}:`,
    unproven && foldFiles("with unproven edits", unproven.files, rows),
  );
}

function renderIterations({ iterations, tasks }: Report, rows: number): Field {
  const spans = joinLikeIterations(iterations);
  const cells = spans
    .slice(-rows)
    .map((row) => [row.span, escapeSentence(row.result, 300), escapeText(formatPrice(row))]);
  const body = paragraphs(
    countRest(spans.length - rows, "row"),
    toMarkdownTable(["Iteration", "Result", "Cost"], cells),
  );
  return tasks.length === 0 && spans.length > 0 && foldBlock(pluralize(iterations.length, "iteration"), body);
}

/** `render` puts at most so many rows in a list. All lists are cut alike until the text fits, so each keeps its start. */
function fit(report: Report, limit: number, render: (rows: number, note?: string) => Field[]): string {
  const join = (parts: Field[]): string => withoutWorkflowCommands(paragraphs(...parts));
  let text = join(render(Number.MAX_SAFE_INTEGER));
  for (let rows = 512; text.length > limit && rows >= 1; rows /= 2) text = join(render(rows, SHORTENED));
  return text.length > limit ? paragraphs(`## ${escapeSentence(report.verdict)}`, SHORTENED) : text;
}

export function renderMarkdownReport(report: Report, limit = Number.POSITIVE_INFINITY): string {
  return fit(report, limit, (rows, note) => [
    `## ${escapeSentence(report.verdict)}`,
    report.toMerge !== null && escapeSentence(report.toMerge),
    escapeText(joinWithDots(...report.figures)),
    note,
    renderEvidence(report, rows),
    renderAttention(report, rows),
    renderKept(report, rows),
    renderSection("What changed, and why", renderSummaries(report, rows)),
    renderSection(
      "The work",
      renderRequest(report, rows),
      renderStories(report, rows),
      listLines([...report.proof, ...report.details], rows),
    ),
    renderFiles(report, rows),
    renderIterations(report, rows),
    renderSection(
      "Next",
      bullets(report.next.map(({ command, purpose }) => `${escapeText(purpose)} ${toCodeSpan(command)}`)),
    ),
  ]);
}

export interface PullStanding {
  isDraft: boolean;
  /** How the pull request differs from the work that the report is about. */
  notes: readonly string[];
}

/** Why it is a draft, what changed, the evidence, and last the cost. It has no commands, as a colleague has no such run. */
export function renderPullRequestBody(report: Report, { isDraft, notes }: PullStanding): string {
  const reasons = [...notes, ...(isDraft ? [report.verdict, report.toMerge ?? []].flat() : [])];
  return fit(report, BODY_LIMIT, (rows, note) => [
    reasons.length > 0 &&
      paragraphs(isDraft ? "**This is a draft.**" : "**Note:**", listLines(reasons, reasons.length)),
    note,
    report.metric !== null && !isDraft && escapeSentence(report.verdict),
    renderSection(
      "What changed, and why",
      renderSummaries(report, rows),
      renderRequest(report, rows),
      renderFiles(report, rows),
    ),
    renderEvidence(report, rows),
    renderSection("Checks", listLines([...(isDraft || report.metric ? [] : [report.verdict]), ...report.proof], rows)),
    renderAttention(report, rows),
    renderSection(
      "The run and its cost",
      renderStories(report, rows),
      renderIterations(report, rows),
      listLines(report.details, rows),
      escapeText(joinWithDots(...report.figures)),
    ),
  ]);
}
