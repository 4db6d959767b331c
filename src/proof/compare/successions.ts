// The new tests that check what an old one checked.
import { groupBy } from "../../lib/collections.ts";
import type { TestSource } from "../finding.ts";
import { neverRuns, type Unit } from "../trees/outline.ts";
import { isName } from "../trees/tokens.ts";
import { isRenamed, type TestComparison } from "./comparison.ts";
import { type Gains, isLive, listValues, measureShare } from "./gains.ts";
import { findRowChanges } from "./rows.ts";
import { listAssertedValues } from "./verdicts.ts";

/** An old test that is no longer there under its file and name, and the new ones that check all that it checked. */
export interface Succession {
  old: TestSource;
  now: TestSource[];
}

/** The units in which the claims and values of a vanished one turned up, as they do when tests become a table. */
function findHeirs(unit: Unit, gains: Gains): Unit[] | undefined {
  const canFail = (heir: Unit): boolean =>
    heir.kind !== "test" ||
    unit.assertions.length === 0 ||
    heir.assertions.length === 0 ||
    heir.assertions.some(isLive);
  const findHolder = (needed: string[], others: string[], tokens: readonly string[]): Unit | undefined =>
    gains.holding(needed, needed.length + others.length > 0 ? others : tokens.filter(isName), canFail);
  const values = listValues(unit.tokens).filter((value) => !value.includes(" "));
  const parts = [
    ...unit.assertions
      .filter(isLive)
      .map(
        (old) =>
          gains.claiming(old) ??
          findHolder(
            listValues(old.claim.expected),
            listAssertedValues(old),
            listAssertedValues(old).length > 0 ? [] : old.claim.subject,
          ),
      ),
    ...unit.rows.map(({ tokens }) => findHolder([], listValues(tokens), tokens)),
  ];
  const heirs = parts.length > 0 ? parts : [findHolder([], values, unit.tokens)];
  if (!heirs.every((heir) => heir !== undefined)) return undefined;
  const distinct = [...new Set(heirs)];
  const around = [...new Set([...distinct, ...distinct.flatMap((heir) => gains.listTests(heir))])];
  const isHeld = (value: string): boolean =>
    around.some((heir) => gains.of(heir).has(value) || heir.key.includes(value));
  return measureShare(values, { has: isHeld }) > 0.6 ? distinct : undefined;
}

/**
 * Units that were there all along, beside a vanished one, and that do all that it did. The same words in another file
 * or suite may test something else, through other imports or another set-up.
 */
function findDuplicates(lost: readonly Unit[], { after }: TestComparison): Map<Unit, Unit> {
  const running = after.filter((unit) => !neverRuns(unit));
  const makeKey = ({ changedPath, titles, kind, key, assertions, rows }: Unit): string =>
    JSON.stringify([
      changedPath,
      titles.slice(0, -1),
      kind,
      key,
      assertions.map((it) => it.key),
      rows.map((it) => it.text),
    ]);
  const twins = groupBy(running, makeKey);
  return new Map(
    lost.flatMap(
      (unit) =>
        twins
          .get(makeKey(unit))
          ?.slice(0, 1)
          .map((twin) => [unit, twin] as const) ?? [],
    ),
  );
}

const toTestSource = ({ file, titles }: Unit): TestSource => ({ file, titles });

/** `gone` are the vanished units that nothing took over from. */
export function findSuccessions(comparison: TestComparison): { successions: Succession[]; gone: Unit[] } {
  const { kept, lost, gains } = comparison;
  const successions: Succession[] = [];
  const addSuccession = (old: Unit, heirs: readonly Unit[]): void => {
    const now = [...new Set(heirs.flatMap((heir) => gains.listTests(heir)))].map(toTestSource);
    if (old.kind === "test" && now.length > 0) successions.push({ old: toTestSource(old), now });
  };
  for (const pair of kept) {
    const { old, now, verdicts, lostRows } = pair;
    const heirs = verdicts.flatMap((verdict) =>
      verdict.fate === "moved" && verdict.heir.kind === "test" ? verdict.heir : [],
    );
    // The names of a table's cases may be made from their rows.
    const hasRenamedRows = lostRows.length > 0 || old.rows.length > 0 !== now.rows.length > 0;
    const hasNewName = isRenamed(pair) || old.file !== now.file || hasRenamedRows;
    if (hasNewName && findRowChanges(pair, gains).gone.length === 0) addSuccession(old, [now, ...heirs]);
  }
  const unexplained = lost.filter((unit) => {
    if (unit.kind === "helper" || (unit.kind === "rest" && unit.assertions.length === 0)) return false;
    const heirs = findHeirs(unit, gains);
    if (heirs) addSuccession(unit, heirs);
    return !heirs;
  });
  const duplicates = unexplained.length > 0 ? findDuplicates(unexplained, comparison) : new Map<Unit, Unit>();
  for (const [unit, twin] of duplicates) addSuccession(unit, [twin]);
  return { successions, gone: unexplained.filter((unit) => !duplicates.has(unit)) };
}
