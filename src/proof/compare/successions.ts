// The new tests that check what an old one checked.

import { groupBy } from "../../lib/collections.ts";
import type { TestSource } from "../finding.ts";
import type { Assertion } from "../trees/assertions.ts";
import { neverRuns, type Unit } from "../trees/outline.ts";
import { isName } from "../trees/tokens.ts";
import { isRenamed, type TestComparison } from "./comparison.ts";
import { type Gains, isAbleToFail, listBareLiterals, measureShare } from "./gains.ts";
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
    heir.assertions.some(isAbleToFail);
  /** With no values to look for, the names among the tokens are looked for. */
  const findHolder = (needed: string[], others: string[], tokens: readonly string[]): Unit | undefined =>
    gains.findHolder(needed, needed.length + others.length > 0 ? others : tokens.filter(isName), canFail);
  const findAssertionHeir = (old: Assertion): Unit | undefined =>
    gains.findClaimer(old) ??
    findHolder(listBareLiterals(old.claim.expected), listAssertedValues(old), old.claim.subject);
  const values = listBareLiterals(unit.tokens).filter((value) => !value.includes(" "));
  const heirs = [
    ...unit.assertions.filter(isAbleToFail).map(findAssertionHeir),
    ...unit.rows.map(({ tokens }) => findHolder([], listBareLiterals(tokens), tokens)),
  ];
  if (heirs.length === 0) heirs.push(findHolder([], values, unit.tokens));
  if (!heirs.every((heir) => heir !== undefined)) return undefined;
  const distinct = [...new Set(heirs)];
  const around = [...new Set([...distinct, ...distinct.flatMap((heir) => gains.listTests(heir))])];
  const isHeld = (value: string): boolean =>
    around.some((heir) => gains.getGained(heir).has(value) || heir.key.includes(value));
  return measureShare(values, { has: isHeld }) > 0.6 ? distinct : undefined;
}

/**
 * For each vanished unit, an identical one that is still beside it. Only the same file and suite count, as the same
 * words elsewhere may test something else, through other imports or another set-up.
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
  const duplicates = new Map<Unit, Unit>();
  for (const unit of lost) {
    const twin = twins.get(makeKey(unit))?.[0];
    if (twin) duplicates.set(unit, twin);
  }
  return duplicates;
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
    const wasTable = old.rows.length > 0;
    const isTable = now.rows.length > 0;
    const hasRenamedRows = lostRows.length > 0 || wasTable !== isTable;
    const hasNewName = isRenamed(pair) || old.file !== now.file || hasRenamedRows;
    if (hasNewName && findRowChanges(pair, gains).gone.length === 0) addSuccession(old, [now, ...heirs]);
  }
  const unexplained: Unit[] = [];
  for (const unit of lost) {
    if (unit.kind === "helper" || (unit.kind === "rest" && unit.assertions.length === 0)) continue;
    const heirs = findHeirs(unit, gains);
    if (heirs) addSuccession(unit, heirs);
    else unexplained.push(unit);
  }
  const duplicates = unexplained.length > 0 ? findDuplicates(unexplained, comparison) : new Map<Unit, Unit>();
  for (const [unit, twin] of duplicates) addSuccession(unit, [twin]);
  return { successions, gone: unexplained.filter((unit) => !duplicates.has(unit)) };
}
