// The report in Markdown: whole for the person who ran it, and as a pull request's body for their colleagues.

import type { Change } from "../../core/change.ts";
import { head, plural } from "../../lib/text.ts";
import { bullets, paragraphs } from "../../prompts/parts.ts";
import { withoutWorkflowCommands } from "../inert.ts";
import { codeBlock, codeSpan, folded, markdownTable, quotation, sentence, words } from "../markdown.ts";
import { renderProbes, renderRequirements } from "../review-markdown.ts";
import { describeMode, dotted, type Field, namePaths, nameStatus, price } from "../units.ts";
import { byKind, spellItem } from "./attention.ts";
import { headRequirements, iterationSpans, notableTasks, type Report } from "./data.ts";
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

const rest = (count: number, noun: string): Field => count > 0 && `And ${plural(count, `more ${noun}`)}.`;

function renderSummary({ story, title, text, caveat }: SummaryRow, length: number, isNamed: boolean): string {
  const name = story === undefined ? title : `${story}: ${title}`;
  return paragraphs(
    isNamed && name && `**${words(name, 260)}**`,
    caveat && `_${caveat}_`,
    text && quotation(text, length),
  );
}

function summariesPart({ summaries, metric }: Report, rows: number): Field {
  const length = Math.max(300, 16 * rows);
  const isNamed = summaries.length > 1 || summaries[0]?.story !== undefined || metric !== null;
  const shown = summaries.slice(0, rows).map((summary) => renderSummary(summary, length, isNamed));
  const later = shown.slice(OPEN_SUMMARIES);
  return paragraphs(
    summaries.some(({ text }) => text) && `_${IN_WORKERS_WORDS}_`,
    ...shown.slice(0, OPEN_SUMMARIES),
    later.length > 0 && folded(`${later.length} more`, paragraphs(...later)),
    rest(summaries.length - rows, "task"),
  );
}

function evidencePart(report: Report, rows: number): Field {
  const { requirements, probes, caveats } = report;
  return titled(
    "Requirements",
    requirements.length > 0 && `${headRequirements(report)}.`,
    renderRequirements(requirements, rows),
    ...caveats.map((caveat) => sentence(caveat)),
    renderProbes(probes, Math.floor(rows / ROWS_OF_A_PROBE), Math.max(500, 4 * rows)),
  );
}

function attentionPart({ attention }: Report, rows: number): Field {
  const groups = byKind(attention, rows).map(({ title, items, more }) =>
    paragraphs(
      `**${title}**`,
      bullets([...items.map((item) => sentence(spellItem(item))), more > 0 && `and ${more} more`]),
    ),
  );
  return groups.length > 0 && paragraphs("### ⚠️ Look at", ...groups);
}

function keptPart({ kept }: Report, rows: number): Field {
  const items = kept.slice(0, rows).map((row) => {
    const { where, how } = describeKept(row);
    return row.command ? `${words(row.what, 300)}. ${words(how, 700)} ${codeSpan(row.command)}` : words(where, 1000);
  });
  return kept.length > 0 && paragraphs("### Kept", bullets(items), rest(kept.length - rows, "item"));
}

/** It is folded if it is long, or if the worker has said what it did. */
function requestPart({ request, issue, summaries }: Report, rows: number): Field {
  const asked = request && codeBlock(head(request, 100 * rows));
  const isFolded = (request ?? "").length > 600 || summaries.some(({ caveat }) => !caveat);
  return paragraphs(
    // The address is gh's own, and stands after no word that would close the issue.
    issue && `For the issue <${encodeURI(issue)}>.`,
    asked && (isFolded ? folded("The task", asked) : paragraphs("The task:", asked)),
  );
}

function storiesPart({ tasks }: Report, rows: number): Field {
  const shown = notableTasks(tasks, rows);
  const cells = shown.map((task) => [
    `${MARKS[task.standing]} ${words(task.id, 60)}`,
    words(task.title, 200),
    sentence(task.result, 300),
    `${task.iterations.length}`,
    words(price(task)),
  ]);
  return paragraphs(
    cells.length > 0 && markdownTable(["Story", "Title", "Result", "Iterations", "Cost"], cells),
    rest(tasks.length - shown.length, "task"),
  );
}

const listLines = (lines: readonly string[], rows: number): string =>
  bullets(lines.slice(0, rows).map((line) => sentence(line)));

function titled(title: string, ...parts: Field[]): Field {
  const body = paragraphs(...parts);
  return body && paragraphs(`### ${title}`, body);
}

function foldFiles(title: string, files: readonly Change[], rows: number): Field {
  const cells = files
    .slice(0, rows)
    .map((file) => [
      words(namePaths(file), 400),
      dotted(nameStatus(file), describeMode(file)),
      `+${file.added} −${file.removed}`,
    ]);
  const body = paragraphs(markdownTable(["File", "Change", "Lines"], cells), rest(files.length - rows, "file"));
  return files.length > 0 && folded(`${plural(files.length, "file")} ${title}`, body);
}

function filesPart({ files, unproven }: Report, rows: number): Field {
  return paragraphs(
    foldFiles("changed", files, rows),
    unproven && `${words(headUnproven(unproven.task))}:`,
    unproven && foldFiles("with unproven edits", unproven.files, rows),
  );
}

function iterationsPart({ iterations, tasks }: Report, rows: number): Field {
  const spans = iterationSpans(iterations);
  const cells = spans.slice(-rows).map((row) => [row.span, sentence(row.result, 300), words(price(row))]);
  const body = paragraphs(rest(spans.length - rows, "row"), markdownTable(["Iteration", "Result", "Cost"], cells));
  return tasks.length === 0 && spans.length > 0 && folded(plural(iterations.length, "iteration"), body);
}

/** `render` puts at most so many rows in a list. All lists are cut alike until the text fits, so each keeps its start. */
function fit(report: Report, limit: number, render: (rows: number, note?: string) => Field[]): string {
  const join = (parts: Field[]): string => withoutWorkflowCommands(paragraphs(...parts));
  let text = join(render(Number.MAX_SAFE_INTEGER));
  for (let rows = 512; text.length > limit && rows >= 1; rows /= 2) text = join(render(rows, SHORTENED));
  return text.length > limit ? paragraphs(`## ${sentence(report.verdict)}`, SHORTENED) : text;
}

export function markdownReport(report: Report, limit = Number.POSITIVE_INFINITY): string {
  return fit(report, limit, (rows, note) => [
    `## ${sentence(report.verdict)}`,
    report.toMerge !== null && sentence(report.toMerge),
    words(dotted(...report.figures)),
    note,
    evidencePart(report, rows),
    attentionPart(report, rows),
    keptPart(report, rows),
    titled("What changed, and why", summariesPart(report, rows)),
    titled(
      "The work",
      requestPart(report, rows),
      storiesPart(report, rows),
      listLines([...report.proof, ...report.details], rows),
    ),
    filesPart(report, rows),
    iterationsPart(report, rows),
    titled("Next", bullets(report.next.map(({ command, purpose }) => `${words(purpose)} ${codeSpan(command)}`))),
  ]);
}

export interface PullStanding {
  isDraft: boolean;
  /** How the pull request differs from the work that the report is about. */
  notes: readonly string[];
}

/** Why it is a draft, what changed, the evidence, and last the cost. It has no commands, as a colleague has no such run. */
export function pullRequestBody(report: Report, { isDraft, notes }: PullStanding): string {
  const reasons = [...notes, ...(isDraft ? [report.verdict, report.toMerge ?? []].flat() : [])];
  return fit(report, BODY_LIMIT, (rows, note) => [
    reasons.length > 0 &&
      paragraphs(isDraft ? "**This is a draft.**" : "**Note:**", listLines(reasons, reasons.length)),
    note,
    report.metric !== null && !isDraft && sentence(report.verdict),
    titled("What changed, and why", summariesPart(report, rows), requestPart(report, rows), filesPart(report, rows)),
    evidencePart(report, rows),
    titled("Checks", listLines([...(isDraft || report.metric ? [] : [report.verdict]), ...report.proof], rows)),
    attentionPart(report, rows),
    titled(
      "The run and its cost",
      storiesPart(report, rows),
      iterationsPart(report, rows),
      listLines(report.details, rows),
      words(dotted(...report.figures)),
    ),
  ]);
}
