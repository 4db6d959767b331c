// The report for a terminal or a chat. With these limits, a run that needs no look fits one screen, or nearly.
import type { Change } from "../../core/change.ts";
import { listSome, oneLine, plural } from "../../lib/text.ts";
import { withoutWorkflowCommands } from "../inert.ts";
import { needsLook, sortRequirements, tabulateRequirements } from "../requirements.ts";
import { dotted, type Field, fileTable, lines, price, table } from "../units.ts";
import { byKind, spellItem } from "./attention.ts";
import { headRequirements, iterationSpans, notableTasks, type Report } from "./data.ts";
import { describeKept } from "./kept.ts";
import { headUnproven } from "./subject.ts";

const ROWS = { clean: 8, notable: 30, files: 6, ofOneKind: 12 };
/** Patches come last, as the table of tasks already shows that there are some. */
const KEPT_ORDER = ["lost", "commit", "files", "patch"];
const SCREEN = 24;
const THE_REST = "ralph-loop report --markdown";

function iterationTable({ iterations, metric }: Report): Field {
  const spans = iterationSpans(iterations);
  const rows = spans
    .slice(-ROWS.clean)
    .map((row) => [` ${row.span}`, oneLine(row.result, metric ? 130 : 90), price(row)]);
  const earlier = spans.length > rows.length ? [[" …", `earlier ones: ${THE_REST}`, ""]] : [];
  return rows.length > 0 && table([[" #", "result", "cost"], ...earlier, ...rows]);
}

function taskTable({ tasks }: Report): Field {
  const notable = tasks.filter(({ standing }) => standing === "lost" || standing === "ruled").length;
  const shown = notableTasks(tasks, Math.max(ROWS.clean, Math.min(notable, ROWS.notable)));
  const rows = shown.map((task) => [
    ` ${oneLine(task.id, 30)}`,
    oneLine(task.title, 36),
    listSome(task.iterations.map((n) => `#${n}`)),
    price(task),
    oneLine(task.result, 120),
  ]);
  const more = tasks.length - shown.length;
  return lines(
    table([[" task", "title", "iterations", "cost", "result"], ...rows]),
    more > 0 && ` and ${more} more: ${THE_REST}`,
  );
}

function fileLines(files: readonly Change[]): Field {
  const shown = files.length > ROWS.files ? files.slice(0, ROWS.files - 1) : files;
  const more = files.length - shown.length;
  return lines(fileTable(shown), more > 0 && ` and ${plural(more, "more file")}: ralph-loop diff --stat`);
}

const unprovenLines = ({ unproven }: Report): Field =>
  unproven !== null && lines(`${headUnproven(unproven.task)}:`, fileLines(unproven.files));

function attentionLines({ attention }: Report): Field {
  const items = byKind(attention, ROWS.ofOneKind).flatMap(({ items: shown, more }) => [
    ...shown.map((item) => oneLine(spellItem(item), 700)),
    ...(more > 0 ? [`and ${more} more of the kind: ${THE_REST}`] : []),
  ]);
  return items.length > 0 && `\nLook at:\n${items.map((text) => `! ${text}\n`).join("")}`;
}

function keptLines({ kept }: Report): Field {
  const sorted = kept.toSorted((a, b) => KEPT_ORDER.indexOf(a.kind) - KEPT_ORDER.indexOf(b.kind));
  const rows = sorted.slice(0, ROWS.ofOneKind).map((row) => {
    const { where, how } = describeKept(row);
    if (!row.command) return `Lost: ${oneLine(where, 1000)}`;
    return `Kept: ${oneLine(where, 1000)}\n  ${oneLine(how, 700)} ${row.command.replace(/\s/g, " ")}`;
  });
  const more = kept.length - rows.length;
  return rows.length > 0 && lines(...rows, more > 0 && `and ${more} more that were kept: ${THE_REST}`);
}

/** `room` is what the screen has left, in lines. A loop's requirements, and those that need a look, may take more. */
function listRequirements(report: Report, room: number): Field {
  const { requirements, tasks } = report;
  const notable = Math.min(requirements.filter(needsLook).length, ROWS.notable);
  const limit = Math.max(room - 2, notable, tasks.length > 0 ? 0 : ROWS.clean);
  // One more row takes no more room than the line that would count it.
  const shown = sortRequirements(requirements).slice(0, requirements.length > limit + 1 ? limit : undefined);
  const more = requirements.length - shown.length;
  const rest = shown.length > 0 ? ` and ${more} more: ${THE_REST}` : ` listed by ${THE_REST}`;
  return requirements.length > 0 && lines(headRequirements(report), tabulateRequirements(shown), more > 0 && rest);
}

export function terminalReport(report: Report): string {
  const single = (text: string): string => oneLine(text, 1000);
  const opening = lines(
    single(report.verdict),
    dotted(...report.figures),
    report.request !== null && `Task: ${oneLine(report.title, 72)}`,
  );
  const work = lines(
    ...report.caveats.map(single),
    report.tasks.length > 0 ? taskTable(report) : iterationTable(report),
    ...report.proof,
    fileLines(report.files),
    unprovenLines(report),
  );
  const closing = lines(
    keptLines(report),
    ...[...report.places, ...report.details].map(single),
    report.toMerge ?? false,
    `Next: ${dotted(...report.next.map(({ command }) => single(command)))}`,
  );
  const room = SCREEN - lines(opening, work, closing).split("\n").length;
  return withoutWorkflowCommands(lines(opening, listRequirements(report, room), work, attentionLines(report), closing));
}
