// Requirements and probes in Markdown, for a pull request and for a job's summary.
import { head, plural } from "../lib/text.ts";
import { paragraphs } from "../prompts/parts.ts";
import { codeBlock, folded, markdownTable, words } from "./markdown.ts";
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
    ...(hasStories ? [words(row.story ?? "", 60)] : []),
    words(row.text),
    words(describeEvidence(row)),
  ]);
  return markdownTable(["Status", ...(hasStories ? ["Story"] : []), "Requirement", "Evidence"], cells);
}

/** At most `limit` rows. Those that need no look are the first to go. */
export function renderRequirements(requirements: readonly RequirementRow[], limit: number): Field {
  const shown = sortRequirements(requirements).slice(0, limit);
  const later = shown.slice(OPEN_ROWS);
  const more = requirements.length - shown.length;
  return paragraphs(
    shown.length > 0 && tabulate(shown.slice(0, OPEN_ROWS)),
    later.length > 0 && folded(plural(later.length, "more requirement"), tabulate(later)),
    more > 0 && `And ${plural(more, "more requirement")}.`,
  );
}

function renderProbe(probe: ProbeRow, length: number): string {
  const { story, name, result, script, flaw } = probe;
  const sides = listSides(probe).map(({ side, ending }) =>
    paragraphs(
      words(`On the ${side} it ${describeEnding(ending)}.`),
      ending.output && codeBlock(head(ending.output, length)),
    ),
  );
  return paragraphs(
    `**${words(story === undefined ? name : `${story}: ${name}`, 150)}** ${RESULT_WORDS[result]}`,
    script && codeBlock(head(script, length)),
    flaw && words(describeResults(probe)),
    ...sides,
  );
}

/** At most `count` probes, the failing ones first, with `length` characters of each script and output. */
export function renderProbes(probes: readonly ProbeRow[], count: number, length: number): Field {
  const isFailing = ({ result }: ProbeRow): number => Number(result === "failed");
  const shown = probes.toSorted((a, b) => isFailing(b) - isFailing(a)).slice(0, count);
  const more = probes.length - shown.length;
  const body = paragraphs(
    ...shown.map((probe) => renderProbe(probe, length)),
    more > 0 && `And ${plural(more, "more probe")}.`,
  );
  return shown.length > 0 && folded(`${plural(probes.length, "probe")}, on the old code and the new`, body);
}
