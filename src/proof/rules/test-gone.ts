// Tests, and rows of their tables, that are no longer there.
import { locateFinding, nameInMessage, spellMore, type TestComparison } from "../compare/comparison.ts";
import { measureShare } from "../compare/gains.ts";
import { findRowChanges } from "../compare/rows.ts";
import type { Finding } from "../finding.ts";
import { hasCheckName, hasTestName, isForeign, isTestSide, isUnreadableTest } from "../paths.ts";
import type { Unit } from "../trees/outline.ts";
import { quoteCode } from "../trees/parts.ts";

const splitWords = (text = ""): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

function describeGoneUnits({ sources }: TestComparison, gone: readonly Unit[]): Finding[] {
  const files = new Map(sources.change.files.map((file) => [file.path, file]));
  const inSight = new Set(sources.after.filter(({ side }) => side === "test").map(({ path }) => path));
  const describeWay = ({ changedPath, file }: Unit): string => {
    if (changedPath !== file && !inSight.has(changedPath))
      return `was moved to ${changedPath}, out of the runner's sight`;
    return files.get(changedPath)?.after === undefined ? "was deleted with its file" : "is gone";
  };
  return gone.flatMap((unit): Finding[] => {
    // A support file that is still needed cannot be deleted without failing the check.
    if (unit.kind === "rest" && !hasTestName(unit.file) && !hasCheckName(unit.file)) return [];

    const [assertion] = unit.assertions;
    const what = unit.kind === "test" ? `The test ${nameInMessage(unit)}` : "The test code";
    const checked = assertion ? `, which checked ${quoteCode(assertion.text)},` : "";
    const how = describeWay(unit);
    const answeredBy = unit.kind === "test" ? "ledger" : undefined;
    return [
      { kind: "test-gone", ...locateFinding(unit, unit, unit.line), message: `${what}${checked} ${how}.`, answeredBy },
    ];
  });
}

function findGoneRows({ kept, gains }: TestComparison): Finding[] {
  return kept.flatMap((pair): Finding[] => {
    const { old, now } = pair;
    const { gone } = findRowChanges(pair, gains);
    const [row] = gone;
    if (!row) return [];
    const message = `The case ${quoteCode(row.text)}${spellMore(gone.length)} is gone from the table of ${nameInMessage(old)}.`;
    // The ledger counts a test's cases, so it misses one that another has replaced.
    const isCounted = row.isListed && old.kind === "test" && now.rows.length < old.rows.length;
    return [
      {
        kind: "test-gone",
        ...locateFinding(old, now, row.line),
        message,
        answeredBy: isCounted ? "ledger" : undefined,
      },
    ];
  });
}

/** Deleted test files in which we know no test or assertion, unless their words turned up in other tests. */
function findGoneFiles({ sources, lost, kept }: TestComparison): Finding[] {
  const { files, commands } = sources.change;
  const units = [...lost, ...kept.map(({ old }) => old)];
  const understood = new Set(
    units.filter((unit) => unit.kind === "test" || unit.assertions.length > 0).map(({ file }) => file),
  );
  const outlined = new Set(
    units.filter(({ kind, key }) => kind === "rest" && key.includes('"')).map(({ file }) => file),
  );
  const isTest = (path: string): boolean =>
    !isForeign(path) && (isUnreadableTest(path) ? /test|spec/i.test(path.split("/").at(-1) ?? "") : hasTestName(path));
  const deleted = files.filter(({ path, from = path, before, after }) => {
    const isUnknown = isUnreadableTest(from) || (outlined.has(from) && !understood.has(from));
    return before?.trim() && isTest(from) && isUnknown && (after === undefined || !isTestSide(path, commands));
  });
  if (deleted.length === 0) return [];
  const words = new Set(
    files.filter(({ path }) => isTestSide(path, commands)).flatMap(({ after }) => splitWords(after)),
  );
  return deleted
    .filter(({ before }) => measureShare(splitWords(before), words) < 0.8)
    .map(({ path, from = path }) => ({ kind: "test-gone", file: from, message: `The test file ${from} is gone.` }));
}

/** `gone` are the units that nothing took over from. */
export function findGoneTests(comparison: TestComparison, gone: readonly Unit[]): Finding[] {
  return [...describeGoneUnits(comparison, gone), ...findGoneRows(comparison), ...findGoneFiles(comparison)];
}
