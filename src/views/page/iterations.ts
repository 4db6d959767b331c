import { head, plural, tail } from "../../lib/text.ts";
import { scoreText } from "../best.ts";
import { checkLine, effortOf, findingLine, type IterationDetail, NO_WORDS } from "../iteration.ts";
import type { IterationRow } from "../report/data.ts";
import { dotted, price } from "../units.ts";
import { type Diff, diffOf } from "./diffs.ts";
import { drawProbe } from "./evidence.ts";
import { type Content, cutNote, html, list, sentence } from "./html.ts";

/** Characters. The end of what an agent says is its conclusion. */
const LIMITS = { words: 6000, output: 3000, findings: 30 };

export interface ShownIteration {
  row: IterationRow;
  detail: IterationDetail;
  diff: Diff | undefined;
  isBest: boolean;
  /** Prints all of its words. */
  command: string;
}

function said(title: string, words: string, command: string): Content {
  const cut = words.length > LIMITS.words && cutNote(`The start of this is not shown: \`${command}\``);
  return html`<h4>${title}</h4>${cut}<blockquote>${tail(words, LIMITS.words)}</blockquote>`;
}

function checksOf({ checks, findings, refusal }: IterationDetail, command: string): Content {
  const results = checks.map((check) => [
    html`<p>${sentence(checkLine(check))}</p>`,
    check.verdict !== "passed" && check.excerpt && html`<pre>${head(check.excerpt, LIMITS.output)}</pre>`,
    check.verdict !== "passed" &&
      check.excerpt.length > LIMITS.output &&
      cutNote(`The rest is not shown: \`${command}\``),
  ]);
  const more = findings.length - LIMITS.findings;
  return [
    html`<h4>Checks</h4>`,
    results.length > 0 ? results : html`<p class="muted">None was run.</p>`,
    findings.length > 0 && [
      html`<h4>Findings</h4>`,
      list(findings.slice(0, LIMITS.findings).map((each) => sentence(findingLine(each)))),
    ],
    more > 0 && cutNote(`${plural(more, "more finding")} not shown: \`${command}\``),
    findings.length === 0 && refusal && said("The agent was told", refusal, command),
  ];
}

export function iterationOf({ row, detail, diff, isBest, command }: ShownIteration, probeLength: number): Content {
  const probes = detail.probes.map((probe) => drawProbe(probe, { length: probeLength, command }));
  const figures = dotted(row.score !== null && scoreText(row.score), price(row));
  return html`<details class="iteration ${row.standing}"><summary><h3><span class="n">${row.n}</span>
<span class="what">${detail.title !== null && html`<b>${row.task}</b> `}${sentence(row.result)}${isBest && html` <span class="pill good">best</span>`}</span></h3>
<span class="figures">${figures}</span></summary>
<div id="iteration-${row.n}"><p class="muted">${effortOf(detail)}</p>
${detail.words ? said("The agent said", detail.words, command) : html`<p class="muted">${NO_WORDS}</p>`}
${checksOf(detail, command)}
${probes.length > 0 && [html`<h4>Probes</h4>`, probes]}
${detail.reviews.map(({ role, words }) => said(`The ${role} said`, words, command))}
${diff && [html`<h4>Its change</h4>`, diffOf(diff, true)]}</div></details>\n`;
}
