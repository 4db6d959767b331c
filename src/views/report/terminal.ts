// The report for a terminal or a chat. With these limits, a run that needs no look fits one screen, or nearly.
import type { Change } from "../../core/change.ts";
import { listSome, pluralize, toOneLine } from "../../lib/text.ts";
import { withoutWorkflowCommands } from "../inert.ts";
import { needsLook, sortRequirements, tabulateRequirements } from "../requirements.ts";
import { type Field, formatPrice, joinLines, joinWithDots, layOutTable, tabulateFiles } from "../units.ts";
import { groupByKind, spellItem } from "./attention.ts";
import { headRequirements, joinLikeIterations, pickNotableTasks, type Report } from "./data.ts";
import { describeKept } from "./kept.ts";
import { headUnproven } from "./subject.ts";

const ROWS = { clean: 8, notable: 30, files: 6, ofOneKind: 12 };
/** Patches come last, as the table of tasks already shows that there are some. */
const KEPT_ORDER = ["lost", "commit", "files", "patch"];
const SCREEN = 24;
const THE_REST = "ralph-loop report --markdown";

function tabulateIterations({ iterations, metric }: Report): Field {
  const spans = joinLikeIterations(iterations);
  const rows = spans
    .slice(-ROWS.clean)
    .map((row) => [` ${row.span}`, toOneLine(row.result, metric ? 130 : 90), formatPrice(row)]);
  const earlier = spans.length > rows.length ? [[" …", `earlier ones: ${THE_REST}`, ""]] : [];
  return rows.length > 0 && layOutTable([[" #", "result", "cost"], ...earlier, ...rows]);
}

function tabulateTasks({ tasks }: Report): Field {
  const notable = tasks.filter(({ standing }) => standing === "lost" || standing === "ruled").length;
  const shown = pickNotableTasks(tasks, Math.max(ROWS.clean, Math.min(notable, ROWS.notable)));
  const rows = shown.map((task) => [
    ` ${toOneLine(task.id, 30)}`,
    toOneLine(task.title, 36),
    listSome(task.iterations.map((n) => `#${n}`)),
    formatPrice(task),
    toOneLine(task.result, 120),
  ]);
  const more = tasks.length - shown.length;
  return joinLines(
    layOutTable([[" task", "title", "iterations", "cost", "result"], ...rows]),
    more > 0 && ` and ${more} more: ${THE_REST}`,
  );
}

function renderFiles(files: readonly Change[]): Field {
  const shown = files.length > ROWS.files ? files.slice(0, ROWS.files - 1) : files;
  const more = files.length - shown.length;
  return joinLines(tabulateFiles(shown), more > 0 && ` and ${pluralize(more, "more file")}: ralph-loop diff --stat`);
}

const renderUnproven = ({ unproven }: Report): Field =>
  unproven !== null && joinLines(`${headUnproven(unproven.task)}:`, renderFiles(unproven.files));

function renderAttention({ attention }: Report): Field {
  const items = groupByKind(attention, ROWS.ofOneKind).flatMap(({ items: shown, more }) => [
    ...shown.map((item) => toOneLine(spellItem(item), 700)),
    ...(more > 0 ? [`and ${more} more of the kind: ${THE_REST}`] : []),
  ]);
  return items.length > 0 && `\nLook at:\n${items.map((text) => `! ${text}\n`).join("")}`;
}

function renderKept({ kept }: Report): Field {
  const sorted = kept.toSorted((a, b) => KEPT_ORDER.indexOf(a.kind) - KEPT_ORDER.indexOf(b.kind));
  const rows = sorted.slice(0, ROWS.ofOneKind).map((row) => {
    const { where, how } = describeKept(row);
    if (!row.command) return `Lost: ${toOneLine(where, 1000)}`;
    return `Kept: ${toOneLine(where, 1000)}\n  ${toOneLine(how, 700)} ${row.command.replace(/\s/g, " ")}`;
  });
  const more = kept.length - rows.length;
  return rows.length > 0 && joinLines(...rows, more > 0 && `and ${more} more that were kept: ${THE_REST}`);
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
  return requirements.length > 0 && joinLines(headRequirements(report), tabulateRequirements(shown), more > 0 && rest);
}

export function renderTerminalReport(report: Report): string {
  const single = (text: string): string => toOneLine(text, 1000);
  const opening = joinLines(
    single(report.verdict),
    joinWithDots(...report.figures),
    report.request !== null && `Task: ${toOneLine(report.title, 72)}`,
  );
  const work = joinLines(
    ...report.caveats.map(single),
    report.tasks.length > 0 ? tabulateTasks(report) : tabulateIterations(report),
    ...report.proof,
    renderFiles(report.files),
    renderUnproven(report),
  );
  const closing = joinLines(
    renderKept(report),
    ...[...report.places, ...report.details].map(single),
    report.toMerge ?? false,
    `Next: ${joinWithDots(...report.next.map(({ command }) => single(command)))}`,
  );
  const room = SCREEN - joinLines(opening, work, closing).split("\n").length;
  return withoutWorkflowCommands(
    joinLines(opening, listRequirements(report, room), work, renderAttention(report), closing),
  );
}
