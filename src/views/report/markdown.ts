// The report for a pull request.
import { head, plural, someOf } from "../../lib/text.ts";
import { bullets, paragraphs } from "../../prompts/parts.ts";
import { withoutWorkflowCommands } from "../inert.ts";
import { codeBlock, codeSpan, folded, markdownTable, sentence, words } from "../markdown.ts";
import { renderProbes, renderRequirements } from "../review-markdown.ts";
import { dotted, type Field, price } from "../units.ts";
import { byKind } from "./attention.ts";
import { headRequirements, iterationSpans, notableTasks, type Report } from "./data.ts";
import { describeKept } from "./kept.ts";

/** GitHub refuses a longer body. */
export const BODY_LIMIT = 65_536;
/** A probe takes about as much room as so many rows of a table. */
const ROWS_OF_A_PROBE = 16;
const MARKS = { clean: "✅", ruled: "⚠️", lost: "❌", open: "⏸️" };
const SHORTENED = "_Shortened to fit. `ralph-loop report --markdown` gives all of it._";

const rest = (count: number, noun: string): Field => count > 0 && `And ${plural(count, `more ${noun}`)}.`;

function evidencePart(report: Report, rows: number): Field {
  const { requirements, probes, caveats } = report;
  const body = paragraphs(
    requirements.length > 0 && `${headRequirements(report)}.`,
    renderRequirements(requirements, rows),
    ...caveats.map((caveat) => sentence(caveat)),
    renderProbes(probes, Math.floor(rows / ROWS_OF_A_PROBE), Math.max(500, 4 * rows)),
  );
  return body && paragraphs("### Requirements", body);
}

function attentionPart({ attention }: Report, rows: number): Field {
  const groups = byKind(attention, rows).map(({ title, texts, more }) =>
    paragraphs(`**${title}**`, bullets([...texts.map((text) => sentence(text)), more > 0 && `and ${more} more`])),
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

function workPart({ tasks, request, issue, proof, details }: Report, rows: number): Field {
  const shown = notableTasks(tasks, rows);
  const cells = shown.map((task) => [
    `${MARKS[task.standing]} ${words(task.id, 60)}`,
    words(task.title, 200),
    sentence(task.result, 300),
    someOf(task.iterations.map(String), 6),
    words(price(task)),
  ]);
  const isLong = (request ?? "").length > 600;
  const asked = request && codeBlock(head(request, 100 * rows));
  return paragraphs(
    "### The work",
    // The address is gh's own, and stands after no word that would close the issue.
    issue && `For the issue <${encodeURI(issue)}>.`,
    asked && (isLong ? folded("The task", asked) : asked),
    cells.length > 0 && markdownTable(["Story", "Title", "Result", "Iterations", "Cost"], cells),
    rest(tasks.length - shown.length, "task"),
    bullets([...proof, ...details.slice(0, rows)].map((line) => sentence(line))),
  );
}

function filesPart({ files }: Report, rows: number): Field {
  const cells = files
    .slice(0, rows)
    .map(({ path, status, added, removed }) => [words(path, 300), status, `+${added} −${removed}`]);
  const body = paragraphs(markdownTable(["File", "Change", "Lines"], cells), rest(files.length - rows, "file"));
  return files.length > 0 && folded(`${plural(files.length, "file")} changed`, body);
}

function iterationsPart({ iterations, tasks }: Report, rows: number): Field {
  const spans = iterationSpans(iterations);
  const cells = spans.slice(-rows).map((row) => [row.span, sentence(row.result, 300), words(price(row))]);
  const body = paragraphs(rest(spans.length - rows, "row"), markdownTable(["Iteration", "Result", "Cost"], cells));
  return tasks.length === 0 && spans.length > 0 && folded(plural(iterations.length, "iteration"), body);
}

/** No list has more than `rows` entries. */
function render(report: Report, rows: number, note?: string): string {
  return withoutWorkflowCommands(
    paragraphs(
      `## ${sentence(report.verdict)}`,
      report.toMerge !== null && sentence(report.toMerge),
      words(dotted(...report.figures)),
      note,
      evidencePart(report, rows),
      attentionPart(report, rows),
      keptPart(report, rows),
      workPart(report, rows),
      filesPart(report, rows),
      iterationsPart(report, rows),
      "### Next",
      bullets(report.next.map(({ command, purpose }) => `${words(purpose)} ${codeSpan(command)}`)),
    ),
  );
}

/** Under a limit, all lists are cut alike until it fits, so each part keeps its start. */
export function markdownReport(report: Report, limit = Number.POSITIVE_INFINITY): string {
  let text = render(report, Number.MAX_SAFE_INTEGER);
  for (let rows = 512; text.length > limit && rows >= 1; rows /= 2) text = render(report, rows, SHORTENED);
  return text.length > limit ? paragraphs(`## ${sentence(report.verdict)}`, SHORTENED) : text;
}
