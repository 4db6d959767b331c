// Each iteration with its words, checks, probes and diff.
import { keepEnds, pluralize, takeTail } from "../../lib/text.ts";
import { describeScore } from "../best.ts";
import {
  describeCountedCheck,
  describeEffort,
  describeLabelledFinding,
  type IterationDetail,
  NO_WORDS,
} from "../iteration.ts";
import type { IterationRow } from "../report/data.ts";
import { formatPrice, joinWithDots } from "../units.ts";
import { type Diff, drawDiff, type Room, shareRoom } from "./diffs.ts";
import { drawProbe, shareLength } from "./evidence.ts";
import { type Content, drawCutNote, drawList, drawPill, fold, html, markCommands } from "./html.ts";

/** Characters of an agent's words. The end is kept, as it holds the conclusion. */
const LONGEST_WORDS = 6000;
/** Characters of failing checks' output: the least for each, and the most for all. The latest is always whole. */
const OUTPUT = { least: 1000, together: 2_000_000 };
const MOST_FINDINGS = 30;
/** For the diffs of all iterations together. */
const ROOM: Room = { files: 6000, rows: 12_000 };
/** More iterations than this are folded into ranges, so that the keyboard reaches any of them in a few presses. */
const LISTED = 30;

export interface ShownIteration {
  row: IterationRow;
  detail: IterationDetail;
  diff: Diff | undefined;
  isBest: boolean;
  /** The command that prints the whole iteration. */
  command: string;
}

interface Layout {
  room: Room;
  outputLength: number;
  probeLength: number;
  /** The run's checks. */
  commands: readonly string[];
}

function drawWords(title: string, words: string, command: string): Content {
  const cut = words.length > LONGEST_WORDS && drawCutNote("The start of this is not shown", command);
  return html`<h4>${title}</h4>${cut}<blockquote>${takeTail(words, LONGEST_WORDS)}</blockquote>`;
}

const listOutputs = ({ checks }: IterationDetail) =>
  checks.filter(({ verdict, excerpt }) => verdict !== "passed" && excerpt);

function drawChecks({ detail, command }: ShownIteration, { outputLength }: Layout): Content {
  const { checks, findings, refusal } = detail;
  const withOutput = listOutputs(detail);
  const results = checks.map((check) => [
    html`<p>${markCommands(describeCountedCheck(check), [check.command])}</p>`,
    withOutput.includes(check) && [
      html`<pre>${keepEnds(check.excerpt, outputLength)}</pre>`,
      check.excerpt.length > outputLength && drawCutNote("The middle of this is not shown", command),
    ],
  ]);
  const more = findings.length - MOST_FINDINGS;
  return [
    html`<h4>Checks</h4>`,
    results.length > 0 ? results : html`<p class="muted">None was run.</p>`,
    findings.length > 0 && [
      html`<h4>Findings</h4>`,
      drawList(findings.slice(0, MOST_FINDINGS).map(describeLabelledFinding)),
    ],
    more > 0 && drawCutNote(`${pluralize(more, "more finding")} not shown`, command),
    findings.length === 0 && refusal && drawWords("The agent was told", refusal, command),
  ];
}

function drawIteration(iteration: ShownIteration, layout: Layout): Content {
  const { row, detail, diff, isBest, command } = iteration;
  const probes = detail.probes.map((probe) => drawProbe(probe, { length: layout.probeLength, command }));
  const figures = joinWithDots(row.score !== null && describeScore(row.score), formatPrice(row));
  return html`<details class="iteration ${row.standing}"><summary><h3><span class="n">${row.n}</span>
<span class="what">${detail.title !== null && html`<b>${row.task}</b> `}${markCommands(row.result, layout.commands)} ${isBest && drawPill("good", "best")}</span></h3>
<span class="figures">${figures}</span></summary>
<div id="iteration-${row.n}"><p class="muted">${describeEffort(detail)}</p>
${detail.words ? drawWords("The agent said", detail.words, command) : html`<p class="muted">${NO_WORDS}</p>`}
${drawChecks(iteration, layout)}
${probes.length > 0 && [html`<h4>Probes</h4>`, probes]}
${detail.reviews.map(({ role, words }) => drawWords(`The ${role} said`, words, command))}
${diff && [html`<h4>Its change</h4>`, drawDiff(diff, layout.room, true)]}</div></details>\n`;
}

/** What a folded range holds that is worth opening it for. */
function nameRange(range: readonly ShownIteration[]): Content {
  const count = (standing: IterationRow["standing"]): string | false => {
    const { length } = range.filter(({ row }) => row.standing === standing);
    return length > 0 && `${length} ${standing}`;
  };
  const counts = joinWithDots(count("passed"), count("failed"), count("refused"));
  const span = range.length > 1 ? `Iterations ${range[0]?.row.n} to` : "Iteration";
  return html`${span} ${range.at(-1)?.row.n} <small>${counts}</small> ${range.some(({ isBest }) => isBest) && drawPill("good", "best")}`;
}

export function drawIterations(iterations: readonly ShownIteration[], commands: readonly string[]): Content {
  const rooms = shareRoom(
    iterations.map(({ diff }) => diff),
    ROOM,
  );
  const probeLength = shareLength(iterations.flatMap(({ detail }) => detail.probes).length);
  const outputs = iterations.flatMap(({ detail }) => listOutputs(detail)).length;
  const lastFailing = iterations.findLast(({ detail }) => listOutputs(detail).length > 0);
  const drawn = iterations.map((iteration, index) => {
    const share = Math.max(OUTPUT.least, Math.floor(OUTPUT.together / outputs));
    const outputLength = iteration === lastFailing ? OUTPUT.together : share;
    return drawIteration(iteration, { room: rooms[index] ?? ROOM, outputLength, probeLength, commands });
  });
  if (iterations.length <= LISTED) return drawn;
  const size = 10 * Math.ceil(Math.sqrt(iterations.length) / 10);
  return Array.from({ length: Math.ceil(iterations.length / size) }, (_, index) => {
    const start = index * size;
    return fold(nameRange(iterations.slice(start, start + size)), drawn.slice(start, start + size));
  });
}
