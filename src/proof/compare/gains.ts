// What the new versions of the tests hold that the old ones did not. Whatever was lost may have turned up here.

import { posix } from "node:path";
import { groupBy, groupByEach } from "../../lib/collections.ts";
import { type Pairing, pairUp } from "../bag.ts";
import type { ChangedFile } from "../change.ts";
import { nameLanguage } from "../paths.ts";
import type { Assertion } from "../trees/assertions.ts";

import { neverRuns, type Unit } from "../trees/outline.ts";
import type { Row } from "../trees/tables.ts";
import { findConstant, isName, isString, listLiterals, makeTokensKey, type Tokens } from "../trees/tokens.ts";

/** How many of the units that gained a value are tried. */
const TRIED = 40;

export interface Gains {
  /** A unit that newly makes the very same claim. */
  findClaimer(assertion: Assertion): Unit | undefined;
  /** A unit that gained all of the `needed` values and most of the `others`. */
  findHolder(needed: readonly string[], others: readonly string[], only?: (unit: Unit) => boolean): Unit | undefined;
  /** The values and names that a unit gained. */
  getGained(unit: Unit): ReadonlySet<string>;
  /** Whether the unit gained rows, or reads cases from a file of the change. */
  hasNewCases(unit: Unit): boolean;
  /** The tests through which a unit runs. */
  listTests(unit: Unit): Unit[];
}

/** Whether the assertion can fail its test, if perhaps only on some condition. */
export const isAbleToFail = ({ vacuous, doubts }: Assertion): boolean =>
  !vacuous && doubts.every(({ kind }) => kind === "conditional");

/** The literals without quotes, so that "2" equals 2: tables in text or data files blur strings and numbers. */
export const listBareLiterals = (tokens: Tokens): string[] =>
  listLiterals(tokens).map((literal) => literal.replace(/^"/, "").trim());

/** The literals, and then each `true`, `false` and `null`. */
export const listConstants = (tokens: Tokens): string[] => [
  ...listBareLiterals(tokens),
  ...tokens.flatMap((token) => findConstant(token) ?? []),
];

/** The share of the items that are in the set, from 0 to 1. With no items it is 1. */
export const measureShare = (items: readonly string[], set: { has(item: string): boolean }): number =>
  items.length === 0 ? 1 : items.filter((item) => set.has(item)).length / items.length;

const splitCells = (text: string): string[] => [
  ...(text.match(/-?[\p{L}\p{N}_.]+/gu) ?? []),
  ...Array.from(text.matchAll(/"([^"\n]*)"/g), (match) => match[1] ?? ""),
];

function listContent(unit: Unit | undefined): string[] {
  if (!unit) return [];
  const labelCells = unit.declaration.labels.flatMap(({ code }) => splitCells(code));
  const fileNames = labelCells.filter((cell) => /\.[a-z]+$/.test(cell));
  return [...listBareLiterals(unit.tokens), ...unit.tokens.filter(isName), ...fileNames];
}

const listRowContent = ({ tokens }: Row): string[] => [
  ...listBareLiterals(tokens),
  ...tokens.filter(isName),
  ...tokens.filter((token) => isString(token) && token.includes(",")).flatMap(splitCells),
];

/** Indexes the units that run, to find the tests through which a helper or the rest of a file runs. */
function indexCallers(units: readonly Unit[]) {
  const running = units.filter((unit) => !neverRuns(unit));
  const callers = groupByEach(running, ({ calls }) => calls);
  const tests = running.filter(({ kind }) => kind === "test");
  const testsIn = groupBy(tests, ({ file }) => file);
  const listCallers = ({ titles }: Unit): Unit[] => callers.get(titles[0] ?? "") ?? [];
  const listTests = (unit: Unit, depth = 2): Unit[] => {
    if (unit.kind === "test") return [unit];
    if (unit.kind === "rest") return testsIn.get(unit.file)?.slice(0, TRIED) ?? [];
    const calling = depth > 0 ? listCallers(unit).slice(0, TRIED) : [];
    return calling.flatMap((caller) => listTests(caller, depth - 1));
  };
  return { listCallers, listTests };
}

export function findGains({ pairs, gained }: Pairing<Unit>, files: readonly ChangedFile[]): Gains {
  const dataFiles = files.filter(({ path }) => !nameLanguage(path));
  const data = new Map(dataFiles.map((file) => [posix.basename(file.path), file]));
  const { listCallers, listTests } = indexCallers([...pairs.map(([, now]) => now), ...gained]);
  const isUsed = (unit: Unit): boolean =>
    !neverRuns(unit) && (unit.kind !== "helper" || listCallers(unit).length > 0 || unit.declaration.labels.length > 0);
  const changes = [...pairs, ...gained.map((now) => [undefined, now] as const)].filter(
    ([old, now]) => isUsed(now) && (old?.key !== now.key || now.rows.length + now.declaration.labels.length > 0),
  );
  const claims = new Map<string, Unit>();
  const tabled = new Set<Unit>();
  const contents = new Map<Unit, Set<string>>();
  for (const [old, now] of changes) {
    const assertions = pairUp(old?.assertions ?? [], now.assertions, [({ key }) => key]).gained;
    for (const { key } of assertions.filter(isAbleToFail)) claims.set(key, now);
    const content = pairUp(listContent(old), listContent(now), [(item) => item]).gained;
    const loaded = [...new Set(content)].flatMap((item) => splitCells(data.get(posix.basename(item))?.after ?? ""));
    const rows = pairUp(old?.rows ?? [], now.rows, [({ tokens }) => makeTokensKey(tokens)]).gained;
    const cases = [...rows.flatMap(listRowContent), ...loaded];
    if (cases.length > 0) tabled.add(now);
    contents.set(now, new Set([...content, ...cases]));
  }
  const getGained = (unit: Unit): ReadonlySet<string> => contents.get(unit) ?? new Set();
  const holders = groupByEach(contents.keys(), getGained);
  return {
    getGained,
    hasNewCases: (unit) => tabled.has(unit),
    listTests,
    findClaimer: ({ key }) => claims.get(key),
    findHolder(needed, others, only = () => true) {
      const lists = [...needed, ...others].map((item) => holders.get(item) ?? []).filter(({ length }) => length > 0);
      const rarest = lists.sort((a, b) => a.length - b.length).slice(0, 2);
      const holdsEnough = (unit: Unit): boolean =>
        measureShare(needed, getGained(unit)) === 1 && measureShare(others, getGained(unit)) > 0.7;
      return rarest.flatMap((list) => list.slice(0, TRIED)).find((unit) => only(unit) && holdsEnough(unit));
    },
  };
}
