// The report as one page. It has no script and loads nothing, and its policy forbids both.
import { plural } from "../../lib/text.ts";
import { byKind } from "../report/attention.ts";
import type { Report, TaskRow } from "../report/data.ts";
import { describeKept } from "../report/kept.ts";
import { price } from "../units.ts";
import { charts } from "./chart.ts";
import { type Diff, diffOf } from "./diffs.ts";
import { drawEvidence, shareLength } from "./evidence.ts";
import { type Content, cutNote, Html, html, list, pill, sentence, type Tone, tableOf } from "./html.ts";
import { iterationOf, type ShownIteration } from "./iterations.ts";
import { STYLE } from "./style.ts";
import { type TestLists, testsOf } from "./tests.ts";

const MOST_OF_A_KIND = 200;
/** A change of at most so many lines is shown open. */
const OPEN_LINES = 120;
const TONES: Record<TaskRow["standing"], Tone> = { clean: "good", ruled: "warn", lost: "bad", open: "plain" };

interface PageData {
  report: Report;
  tests: TestLists[];
  /** The whole change. */
  diff: Diff | undefined;
  iterations: ShownIteration[];
  /** The iterations that came before those. */
  earlier: number;
}

function banner({ verdict, isDone, toMerge, figures, tasks, attention }: Report): Html {
  const [, word = "", rest = ""] = /^([A-Z ]*)[:.,] ?(.*)/s.exec(verdict) ?? [];
  const isPartly = word === "RUNNING" || tasks.some(({ standing }) => standing === "clean" || standing === "ruled");
  const isVerified = isDone && !attention.some(({ kind }) => kind === "unverified");
  return html`<header class="${isVerified ? "done" : isDone || isPartly ? "partly" : ""}">
<h1><strong>${word}</strong> ${sentence(rest.replace(/^(?!\S*[/.]\w)[a-z]/, (letter) => letter.toUpperCase()))}</h1>
${toMerge && html`<p class="merge">${toMerge}</p>`}
<ul class="facts">${figures.map((figure) => html`<li>${figure}</li>`)}</ul></header>`;
}

function lookAt({ attention, runId }: Report): Content {
  const groups = byKind(attention, MOST_OF_A_KIND).map(({ title, items, more }) => [
    html`<h3>${title}</h3>`,
    list(items.map(({ text }) => text)),
    more > 0 && cutNote(`${more} more not shown: \`ralph-loop report --markdown --run ${runId}\``),
  ]);
  return groups.length > 0 && groups;
}

function keptList({ kept }: Report): Content {
  const items = kept.map((row) => {
    const { where, how } = describeKept(row);
    return row.command ? html`<li>${row.what}. ${how} <code>${row.command}</code></li>` : html`<li>${where}</li>`;
  });
  return items.length > 0 && html`<ul>${items}</ul>`;
}

function resultOf({ standing, result }: TaskRow): Html {
  const [, lead = "", rest = ""] = /^([a-z ]*[a-z])[:,]? ?(.*)/s.exec(result) ?? [];
  return html`${pill(TONES[standing], lead)} ${sentence(rest)}`;
}

function work({ request, issue, tasks, details }: Report): Content {
  const rows = tasks.map((task) => [
    task.id,
    task.title,
    resultOf(task),
    task.iterations.map((n, index) => html`${index > 0 && ", "}<a href="#iteration-${n}">${n}</a>`),
    price(task),
  ]);
  return [
    issue && html`<p>From ${issue}</p>`,
    request && html`<blockquote>${request}</blockquote>`,
    rows.length > 0 && tableOf(["Story", "Title", "Result", "Iterations", "Cost"], rows, "stories"),
    list(details.map(sentence)),
  ];
}

function sectionsOf({ report, tests, diff, iterations, earlier }: PageData): [id: string, title: string, Content][] {
  const isSmall = report.files.reduce((sum, { added, removed }) => sum + added + removed, 0) <= OPEN_LINES;
  const proof = [report.proof.map((line) => html`<p>${line}</p>`), tests.map(testsOf)];
  const steps = report.next.map(({ command, purpose }) => html`<li>${purpose} <code>${command}</code></li>`);
  const probeLength = shareLength(iterations.reduce((sum, { detail }) => sum + detail.probes.length, 0));
  const history = [
    charts(report),
    earlier > 0 && cutNote(`The first ${plural(earlier, "iteration")} are not shown: \`ralph-loop show <n>\``),
    iterations.map((iteration) => iterationOf(iteration, probeLength)),
  ];
  return [
    ["requirements", "Requirements", drawEvidence(report)],
    ["look", "Look at", lookAt(report)],
    ["kept", "Kept", keptList(report)],
    ["work", report.request === null ? report.title || "Stories" : "The task", work(report)],
    ["proof", "The proof", tests.length > 0 ? proof : html`<p>No check was run, so no test speaks for this work.</p>`],
    ["iterations", "Iterations", iterations.length > 0 && history],
    ["change", "The change", diff && diffOf(diff, isSmall)],
    ["next", "Next", [html`<div class="muted">${list(report.places)}</div>`, html`<ul class="next">${steps}</ul>`]],
  ];
}

export function page(data: PageData): string {
  const { report } = data;
  const sections = sectionsOf(data).filter(([, , content]) => content);
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,">
<title>${/^[A-Z ]*/.exec(report.verdict)?.[0]}: ${report.title}</title><style>${new Html(STYLE)}</style></head>
<body>${banner(report)}
<nav aria-label="Sections">${sections.map(([id, title]) => html`<a href="#${id}">${id === "work" ? "The work" : title}</a>`)}</nav>
<main>${sections.map(([id, title, content]) => html`<section id="${id}"><h2>${title}</h2>${content}</section>\n`)}</main>
<footer>ralphproof run ${report.runId}, started ${report.startedAt.slice(0, 16).replace("T", " ")} UTC</footer></body></html>
`.markup;
}
