// The report as one page. It has no script and loads nothing, and its policy forbids both.
import { sumChanges } from "../../core/change.ts";
import { groupBy } from "../../lib/collections.ts";
import { pluralize } from "../../lib/text.ts";
import { type Attention, groupByKind } from "../report/attention.ts";
import type { Report, TaskRow } from "../report/data.ts";
import { isGone } from "../report/fate.ts";
import { describeKept } from "../report/kept.ts";
import { headUnproven } from "../report/subject.ts";
import { IN_WORKERS_WORDS } from "../report/summaries.ts";
import { describeChangeSize, formatPrice } from "../units.ts";
import { drawCharts } from "./charts.ts";
import { sumRows } from "./diff-lines.ts";
import { type Diff, drawDiff, type Room } from "./diffs.ts";
import { drawEvidence } from "./evidence.ts";
import {
  type Content,
  drawCutNote,
  drawList,
  drawPill,
  drawTable,
  fold,
  Html,
  html,
  linkIteration,
  markCommands,
  type Tone,
} from "./html.ts";
import { drawIterations, type ShownIteration } from "./iterations.ts";
import { STYLE } from "./style.ts";
import { drawTests, type TestLists } from "./tests.ts";
import { chartTries } from "./tries-chart.ts";

const MOST_OF_A_KIND = 200;
/** A change of at most so many lines is shown open. */
const OPEN_LINES = 200;
/** For the whole change, and again for unproven edits. */
const ROOM: Room = { files: 3000, rows: 6000 };
const SUMMARIES = { open: 5, most: 300 };
const TONES: Record<TaskRow["standing"], Tone> = { clean: "good", ruled: "warn", lost: "bad", open: "plain" };

interface PageData {
  report: Report;
  tests: TestLists[];
  /** The whole change, and the edits of an unfinished task that are no part of it. */
  diff: Diff | undefined;
  unproven: Diff | undefined;
  /** The run's checks. */
  commands: string[];
  iterations: ShownIteration[];
  /** How many earlier iterations are left out. */
  earlier: number;
}

/** The text after its opening words, which the page sets apart. */
const dropLead = (text: string, lead: string): string => text.slice(lead.length).replace(/^[:.,]? ?/, "");

function chooseBannerClass({ verdictWord, isDone, tasks, attention, fate }: Report): "done" | "partly" | "" {
  const hasGone = fate.isDiscarded || Object.keys(fate.commits).some((task) => isGone(fate, task));
  const isInDoubt = attention.some(({ kind }) => kind === "unverified" || kind === "moved");
  if (isDone && !hasGone && !isInDoubt) return "done";
  const hasPassedTask = tasks.some(({ standing }) => standing === "clean" || standing === "ruled");
  return isDone || verdictWord === "RUNNING" || hasPassedTask ? "partly" : "";
}

function drawBanner(report: Report, commands: readonly string[]): Html {
  const { verdict, verdictWord, toMerge, figures } = report;
  // The first word gets a capital, unless it is a path.
  const rest = dropLead(verdict, verdictWord).replace(/^(?!\S*[/.]\w)[a-z]/, (letter) => letter.toUpperCase());
  return html`<header class="${chooseBannerClass(report)}">
<h1><strong>${verdictWord}</strong> ${markCommands(rest, commands)}</h1>
${toMerge && html`<p class="merge">${toMerge}</p>`}
<ul class="facts">${figures.map((figure) => html`<li>${figure}</li>`)}</ul></header>`;
}

function groupByStory(items: readonly Attention[], { tasks }: Report): Content {
  return [...groupBy(items, ({ story }) => story ?? "")].map(([story, group]) => {
    const task = tasks.find(({ id }) => id === story);
    const heading = task && html`<p class="story"><b>${story}</b> ${task.title} ${linkIterations(task)}</p>`;
    return [heading, drawList(group.map(({ text }) => text))];
  });
}

function drawAttention(report: Report): Content {
  const groups = groupByKind(report.attention, MOST_OF_A_KIND).map(({ title, items, more }) => [
    html`<h3>${title}</h3>`,
    groupByStory(items, report),
    more > 0 && drawCutNote(`${more} more not shown`, `ralph-loop report --markdown --run ${report.runId}`),
  ]);
  return groups.length > 0 && groups;
}

function drawKept({ kept }: Report): Content {
  const items = kept.map((row) => {
    const { where, how } = describeKept(row);
    return row.command ? html`<li>${row.what}. ${how} <code>${row.command}</code></li>` : html`<li>${where}</li>`;
  });
  return items.length > 0 && html`<ul>${items}</ul>`;
}

function drawResult({ id, standing, state, result }: TaskRow, { report, commands }: PageData): Html {
  const tone = isGone(report.fate, id) ? "plain" : TONES[standing];
  return html`${drawPill(tone, state)} ${markCommands(dropLead(result, state), commands)}`;
}

function linkIterations({ iterations }: TaskRow): Content {
  return iterations.length > 0 && html`(${iterations.map((n, index) => [index > 0 && ", ", linkIteration(n)])})`;
}

function drawSummaries({ summaries, runId }: Report): Content {
  const drawn = summaries
    .slice(0, SUMMARIES.most)
    .map(({ story, title, text, caveat }) => [
      title && html`<p class="story"><b>${story === undefined ? title : story}</b> ${story !== undefined && title}</p>`,
      caveat && html`<p class="muted">${caveat}</p>`,
      text && html`<blockquote>${text}</blockquote>`,
    ]);
  const later = drawn.slice(SUMMARIES.open);
  const more = summaries.length - drawn.length;
  return (
    summaries.some(({ text }) => text) && [
      html`<h3>What changed, and why</h3><p class="muted">${IN_WORKERS_WORDS}</p>`,
      drawn.slice(0, SUMMARIES.open),
      later.length > 0 && fold(`${later.length} more`, later),
      more > 0 && drawCutNote(`${more} more not shown`, `ralph-loop report --markdown --run ${runId}`),
    ]
  );
}

function drawWork(data: PageData): Content {
  const { report } = data;
  const { request, issue, tasks, details } = report;
  const rows = tasks.map((task) => [
    task.id,
    task.title,
    drawResult(task, data),
    html`${task.iterations.length} ${linkIterations(task)}`,
    formatPrice(task),
  ]);
  return [
    issue && html`<p>From ${issue}</p>`,
    request && html`<blockquote>${request}</blockquote>`,
    rows.length > 0 && drawTable(["Story", "Title", "Result", "Iterations", "Cost"], rows, "stories"),
    drawList(details),
    drawSummaries(report),
  ];
}

function drawProof({ report, tests }: PageData): Content {
  const linkNumber = (part: string): Content => (/^#\d+$/.test(part) ? linkIteration(Number(part.slice(1))) : part);
  const lines = report.proof.map((line) => html`<p>${line.split(/(?<=after |iteration: )(#\d+)/).map(linkNumber)}</p>`);
  return [lines, tests.length > 0 ? tests.map(drawTests) : html`<p>No test was run, so none speaks for this work.</p>`];
}

function drawHistory({ report, iterations, earlier, commands }: PageData): Content {
  const best = iterations.find(({ isBest }) => isBest)?.row.n;
  const last = iterations.at(-1)?.row.n;
  if (last === undefined) return false;
  const jumps = [
    best !== undefined && [linkIteration(best, `the best, #${best}`), " or "],
    linkIteration(last, `the last, #${last}`),
  ];
  return [
    drawCharts(report),
    iterations.length > 1 && html`<p class="jumps">Go to ${jumps}.</p>`,
    earlier > 0 && drawCutNote(`The first ${pluralize(earlier, "iteration")} are not shown`, "ralph-loop show <n>"),
    drawIterations(iterations, commands),
  ];
}

function drawChange(diff: Diff | undefined): Content {
  if (!diff) return false;
  const stat = sumChanges(diff.files.map(({ change }) => change));
  const isSmall = sumRows(diff.files.flatMap(({ lines = [] }) => lines)) <= OPEN_LINES;
  return [html`<p class="muted">${describeChangeSize(stat)}</p>`, drawDiff(diff, ROOM, isSmall)];
}

interface Section {
  id: string;
  title: string;
  /** For the links at the top, where the title is somebody else's or long. */
  label?: string;
  content: Content;
}

function listSections(data: PageData): Section[] {
  const { report } = data;
  const steps = report.next.map(({ command, purpose }) => html`<li>${purpose} <code>${command}</code></li>`);
  const next = html`<div class="muted">${drawList(report.places)}</div><ul class="next">${steps}</ul>`;
  const workTitle = report.request === null ? report.title || "Stories" : "The task";
  const unprovenTitle = headUnproven(report.unproven?.task ?? "");
  return [
    { id: "tries", title: "The number", content: report.metric !== null && chartTries(report.metric) },
    { id: "requirements", title: "Requirements", content: drawEvidence(report) },
    { id: "look", title: "Look at", content: drawAttention(report) },
    { id: "kept", title: "Kept", content: drawKept(report) },
    { id: "work", title: workTitle, label: "The work", content: drawWork(data) },
    { id: "proof", title: "The proof", content: drawProof(data) },
    { id: "iterations", title: "Iterations", content: drawHistory(data) },
    { id: "change", title: data.unproven ? "The work that passed" : "The change", content: drawChange(data.diff) },
    { id: "unproven", title: unprovenTitle, label: "Unproven edits", content: drawChange(data.unproven) },
    { id: "next", title: "Next", content: next },
  ];
}

export function renderPage(data: PageData): string {
  const { report } = data;
  const sections = listSections(data).filter(({ content }) => content);
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,">
<title>${report.verdictWord}: ${report.title}</title><style>${new Html(STYLE)}</style></head>
<body>${drawBanner(report, data.commands)}
<nav aria-label="Sections">${sections.map(({ id, title, label = title }) => html`<a href="#${id}">${label}</a>`)}</nav>
<main>${sections.map(({ id, title, content }) => html`<section id="${id}"><h2>${title}</h2>${content}</section>\n`)}</main>
<footer>ralphproof run ${report.runId}, started ${report.startedAt.slice(0, 16).replace("T", " ")} UTC</footer></body></html>
`.markup;
}
