// Brings together what reading and running have found. Where both speak of a test, running is believed.

import { dropDuplicates, groupBy } from "../lib/collections.ts";
import { listSome, pluralize } from "../lib/text.ts";
import type { Finding } from "./finding.ts";
import { identifyTest, indexResults, listWithOutcome, spellTitle } from "./names.ts";
import { isTestFile } from "./paths.ts";
import type { Comparison } from "./running/comparison.ts";

/** If a file has more findings of one kind than this, they become one finding. */
const MOST_ALIKE = 20;

function askLedger(comparisons: readonly Comparison[]): (finding: Finding) => boolean {
  const compared = comparisons.filter(({ start, now }) => start?.ledger && now.ledger);
  const atStart = compared.flatMap(({ start }) => start?.ledger?.tests ?? []);
  const findResults = indexResults(atStart);
  const files = new Set(atStart.map(({ file }) => file));
  const isComplete = compared.length > 0 && compared.every(({ now }) => now.ledger?.gaps.length === 0);
  // A test that the checks never ran, such as one of another platform or suite, is not in the ledger's sight.
  return ({ file, titles }) => {
    if (titles?.length) return findResults({ file, titles }).length > 0;
    return isTestFile(file) ? files.has(file) : isComplete;
  };
}

function askNewRun(comparisons: readonly Comparison[]): (finding: Finding) => boolean {
  const findResults = indexResults(comparisons.flatMap(({ now }) => listWithOutcome(now.ledger, "passed")));
  return ({ file, titles = [] }) => findResults({ file, titles }).length > 0;
}

function askOriginals(all: readonly Comparison[]): (finding: Finding) => boolean {
  const comparisons = all.filter(({ originals }) => originals?.hasTests);
  const examined = comparisons.filter(({ originals }) => originals && originals.outcome !== "unexamined");
  const allPass = examined.length > 0 && all.every(({ originals }) => !originals || originals.outcome === "passed");
  const isListed = examined.length > 0 && examined.every(({ start }) => start?.ledger);
  const passed = examined.flatMap(
    ({ start, originals }) => start?.ledger?.tests.filter((test) => originals?.passed.has(identifyTest(test))) ?? [],
  );
  const findResults = indexResults(passed);
  return ({ file, titles }) => (titles?.length && isListed ? findResults({ file, titles }).length > 0 : allPass);
}

function condense(findings: readonly Finding[]): Finding[] {
  return [...groupBy(findings, ({ kind, file }) => `${kind} ${file}`).values()].flatMap((alike) => {
    const [first] = alike;
    if (!first || alike.length <= MOST_ALIKE) return alike;
    const others = alike.slice(1).flatMap(({ titles }) => (titles ? `"${spellTitle({ titles })}"` : []));
    const named = others.length > 0 ? `: ${listSome(others, MOST_ALIKE)}` : "";
    return {
      ...first,
      message: `${first.message} The file has ${pluralize(alike.length - 1, "more finding")} like it${named}.`,
    };
  });
}

/** A finding from running replaces one from reading about the same test, and takes over its line. */
export function reconcile(
  read: readonly Finding[],
  ran: readonly Finding[],
  comparisons: readonly Comparison[],
): Finding[] {
  const isAnswered = {
    ledger: askLedger(comparisons),
    originals: askOriginals(comparisons),
    "new-run": askNewRun(comparisons),
  };
  // These are copies, as they are given their lines below.
  const distinct = dropDuplicates(ran, ({ file, message }) => `${file} ${message}`).map((finding) => ({ ...finding }));
  const aboutTests = distinct.flatMap((finding) =>
    finding.titles ? { file: finding.file, titles: finding.titles, finding } : [],
  );
  const sameTest = indexResults(aboutTests);
  const standing = read.filter((finding) => {
    const { kind, file, titles, line, answeredBy } = finding;
    const twins = titles ? sameTest({ file, titles }).map(({ finding }) => finding) : [];
    for (const twin of twins) twin.line ??= line;
    return !twins.some((twin) => twin.kind === kind) && !(answeredBy && isAnswered[answeredBy](finding));
  });
  return condense([...standing, ...distinct]);
}
