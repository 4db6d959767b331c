// Requirements and probes in Markdown, for a pull request and for a job's summary.
import { pluralize, takeHead } from "../lib/text.ts";
import { paragraphs } from "../prompts/parts.ts";
import { escapeText, foldBlock, toCodeBlock, toMarkdownTable } from "./markdown.ts";
import { describeEnding, describeResults, listSides, type ProbeRow, RESULT_WORDS } from "./probes.ts";
import {
  describeEvidence,
  findStanding,
  type RequirementRow,
  type Standing,
  sortRequirements,
} from "./requirements.ts";
import type { Field } from "./units.ts";

const MARKS: Record<Standing, string> = { unmet: "❌", "not verified": "⚠️", run: "✅", read: "👀" };
/** Rows past these are folded away, so that a long backlog does not bury the rest. */
const OPEN_ROWS = 20;

function tabulate(rows: readonly RequirementRow[]): string {
  const hasStories = rows.some(({ story }) => story !== undefined);
  const cells = rows.map((row) => [
    `${MARKS[findStanding(row)]} ${findStanding(row)}`,
    ...(hasStories ? [escapeText(row.story ?? "", 60)] : []),
    escapeText(row.text),
    escapeText(describeEvidence(row)),
  ]);
  return toMarkdownTable(["Status", ...(hasStories ? ["Story"] : []), "Requirement", "Evidence"], cells);
}

/** At most `limit` rows. Those that need no look are the first to go. */
export function renderRequirements(requirements: readonly RequirementRow[], limit: number): Field {
  const shown = sortRequirements(requirements).slice(0, limit);
  const later = shown.slice(OPEN_ROWS);
  const more = requirements.length - shown.length;
  return paragraphs(
    shown.length > 0 && tabulate(shown.slice(0, OPEN_ROWS)),
    later.length > 0 && foldBlock(pluralize(later.length, "more requirement"), tabulate(later)),
    more > 0 && `And ${pluralize(more, "more requirement")}.`,
  );
}

function renderProbe(probe: ProbeRow, length: number): string {
  const { story, name, result, script, flaw } = probe;
  const sides = listSides(probe).map(({ side, ending }) =>
    paragraphs(
      escapeText(`On the ${side} it ${describeEnding(ending)}.`),
      ending.output && toCodeBlock(takeHead(ending.output, length)),
    ),
  );
  return paragraphs(
    `**${escapeText(story === undefined ? name : `${story}: ${name}`, 150)}** ${RESULT_WORDS[result]}`,
    script && toCodeBlock(takeHead(script, length)),
    flaw && escapeText(describeResults(probe)),
    ...sides,
  );
}

/** At most `count` probes, the failing ones first, with `length` characters of each script and output. */
export function renderProbes(probes: readonly ProbeRow[], count: number, length: number): Field {
  const rank = ({ result }: ProbeRow): number => (result === "failed" ? 0 : 1);
  const shown = probes.toSorted((a, b) => rank(a) - rank(b)).slice(0, count);
  const more = probes.length - shown.length;
  const body = paragraphs(
    ...shown.map((probe) => renderProbe(probe, length)),
    more > 0 && `And ${pluralize(more, "more probe")}.`,
  );
  return shown.length > 0 && foldBlock(`${pluralize(probes.length, "probe")}, on the old code and the new`, body);
}
