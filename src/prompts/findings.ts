// The proof's findings as a list, in which those of one cause are one entry.
import { type Finding, spellPlace } from "../core/proof.ts";
import { groupBy } from "../lib/collections.ts";
import { listSome, pluralize, toOneLine } from "../lib/text.ts";
import { showSomeBullets } from "./parts.ts";

/** Fewer findings than this are each given whole. */
const FEWEST_FOLDED = 3;
const NAMED = { files: 12, tests: 24 };

const describeFinding = (finding: Finding): string =>
  [toOneLine(spellPlace(finding), 300), toOneLine(finding.message, 700)].filter(Boolean).join(": ");

/** Findings have one cause if they say the same, but for the test, its file and the values. */
function findCause({ kind, file, test, message }: Finding): string {
  const unnamed = message.replaceAll(`"${test}"`, "").replaceAll(file, "");
  return `${kind} ${unnamed.replace(/"[^"]*"|`[^`]*`|(?<!\w)'[^']*'|-?\d[\d.]*/g, "").replace(/\W+/g, " ")}`;
}

function nameWithinFile({ test, line }: Finding): string {
  if (test) return `"${toOneLine(test, 80)}"`;
  return line ? `line ${line}` : "";
}

function listPlaces(findings: readonly Finding[]): string {
  const byFile = [...groupBy(findings, ({ file }) => file)];
  const testsPerFile = Math.floor(NAMED.tests / Math.min(byFile.length, NAMED.files));
  const places = byFile.map(([file, inFile]) => {
    const names = inFile.map(nameWithinFile);
    const named = listSome(names.filter(Boolean), testsPerFile);
    return named ? `${toOneLine(file, 300)} (${named})` : toOneLine(file, 300);
  });
  return listSome(places, NAMED.files);
}

export function listFindings(findings: readonly Finding[], limit: number): string {
  const entries = [...groupBy(findings, findCause).values()].flatMap((alike) => {
    const [first, ...others] = alike;
    if (!first || alike.length < FEWEST_FOLDED) return alike.map(describeFinding);
    return `${describeFinding(first)}\n  And ${pluralize(others.length, "more finding")} like it, in ${listPlaces(others)}`;
  });
  return showSomeBullets(entries, limit);
}
