// The page's requirements, and each probe with its results on the old code and the new.
import { keepEnds, pluralize, takeHead } from "../../lib/text.ts";
import { describeEnding, describeResults, listSides, type ProbeRow, RESULT_WORDS } from "../probes.ts";
import { headRequirements, type Report } from "../report/data.ts";
import {
  describeEvidence,
  findStanding,
  needsLook,
  type RequirementRow,
  type Standing,
  sortRequirements,
} from "../requirements.ts";
import { type Content, drawCutNote, drawPill, drawTable, fold, html, type Tone } from "./html.ts";

const MOST = { requirements: 2000, probes: 1000 };
/** Rows past these are folded away, unless they need a look. */
const OPEN = { requirements: 30, probes: 12 };
/** Characters of scripts and outputs: of one, and of all in a section. */
const LENGTHS = { least: 100, most: 16_000, together: 600_000 };

const TONES: Record<Standing, Tone> = { unmet: "bad", "not verified": "warn", run: "good", read: "plain" };
const RESULT_TONES: Record<ProbeRow["result"], Tone> = { passed: "good", failed: "bad", void: "plain" };

/** How many characters each script and each output may have, where so many probes are shown. */
export function shareLength(probes: number): number {
  return Math.min(LENGTHS.most, Math.max(LENGTHS.least, Math.floor(LENGTHS.together / (3 * probes))));
}

interface ProbeLayout {
  length: number;
  /** The command that prints the whole probe. */
  command: string;
  id?: string;
}

export function drawProbe(probe: ProbeRow, { length, command, id }: ProbeLayout): Content {
  const { name, story, script, result } = probe;
  const sides = listSides(probe);
  const isCut = script.length > length || sides.some(({ ending }) => ending.output.length > length);
  const columns = sides.map(
    ({ side, ending }) => html`<div><p><b>On the ${side}</b> it ${describeEnding(ending)}.</p>
${ending.output && html`<pre>${keepEnds(ending.output, length)}</pre>`}</div>`,
  );
  return html`<details class="probe"${result === "failed" && html` open`}><summary><span>${story !== undefined && html`<b>${story}</b> `}<code>${name}</code>
${drawPill(RESULT_TONES[result], RESULT_WORDS[result])} <small>${describeResults(probe)}</small></span></summary>
<div${id && html` id="${id}"`}>${script && html`<pre>${takeHead(script, length)}</pre>`}<div class="sides">${columns}</div>
${isCut && drawCutNote("Some of this is not shown", command)}</div></details>\n`;
}

function tabulate(rows: readonly RequirementRow[], probes: readonly ProbeRow[]): Content {
  const hasStories = rows.some(({ story }) => story !== undefined);
  const cells = rows.map((row) => {
    const { kind, name } = row.evidence;
    const index = kind === "probe" ? probes.findIndex((each) => each.story === row.story && each.name === name) : -1;
    return [
      drawPill(TONES[findStanding(row)], findStanding(row)),
      ...(hasStories ? [html`<b>${row.story}</b>`] : []),
      row.text,
      index < 0 ? describeEvidence(row) : html`<a href="#probe-${index + 1}">${describeEvidence(row)}</a>`,
    ];
  });
  return drawTable(["Status", ...(hasStories ? ["Story"] : []), "Requirement", "Evidence"], cells, "requirements");
}

export function drawEvidence(report: Report): Content {
  const { requirements, caveats, runId } = report;
  if (requirements.length + caveats.length === 0) return false;
  const command = `ralph-loop report --markdown --run ${runId}`;
  const rows = sortRequirements(requirements).slice(0, MOST.requirements);
  const open = Math.max(OPEN.requirements, rows.filter(needsLook).length);
  const probes = report.probes.slice(0, MOST.probes);
  const length = shareLength(probes.length);
  const drawn = probes.map((probe, index) => drawProbe(probe, { length, command, id: `probe-${index + 1}` }));
  const noteCut = (count: number, noun: string): Content =>
    count > 0 && drawCutNote(`${pluralize(count, `more ${noun}`)} not shown`, command);
  return [
    rows.length > 0 && [html`<p>${headRequirements(report)}.</p>`, tabulate(rows.slice(0, open), probes)],
    rows.length > open && fold(pluralize(rows.length - open, "more requirement"), tabulate(rows.slice(open), probes)),
    noteCut(requirements.length - rows.length, "requirement"),
    caveats.map((caveat) => html`<p class="caveat">${caveat}</p>`),
    probes.length > 0 && html`<h3>Probes</h3>`,
    probes.length > OPEN.probes ? fold(pluralize(probes.length, "probe"), drawn) : drawn,
    noteCut(report.probes.length - probes.length, "probe"),
  ];
}
