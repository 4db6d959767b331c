// Finds each old test among the new ones: where it was, moved, renamed, or renamed and edited.

import { groupBy, groupByEach } from "../../lib/collections.ts";
import { type Pairing, pairUp } from "../bag.ts";
import type { Unit } from "../trees/outline.ts";

/** A trait that more than this many new tests share tells none of them apart. Ignoring it keeps the search linear. */
const COMMON_TRAIT = 30;
const CANDIDATES = 6;
const ALIKE = 0.62;

interface Traits {
  unit: Unit;
  body: Set<string>;
  name: Set<string>;
}

function findTraits(unit: Unit): Traits {
  const tokens = unit.tokens.filter((token) => !"{}:,".includes(token));
  const words = (unit.titles.at(-1) ?? "")
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  return {
    unit,
    body: new Set(tokens.slice(1).map((token, index) => `${tokens[index]} ${token}`)),
    name: new Set(words?.filter((word) => word !== "test" && word !== "should")),
  };
}

const listTraits = ({ body, name }: Traits): string[] => [...body, ...name];

/** From 0 for nothing in common to 1 for equal sets. */
function measureOverlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const item of a) if (b.has(item)) shared++;
  return shared === 0 ? 0 : (2 * shared) / (a.size + b.size);
}

/** How alike two units are. With a similar name, the bodies may differ more. */
function measureLikeness(a: Traits, b: Traits): number {
  const bodies = measureOverlap(a.body, b.body);
  return Math.max(bodies, (bodies + measureOverlap(a.name, b.name)) / 2 + 0.1);
}

/** The new units that share most of the old one's rarer traits. */
function listCandidates(old: Traits, index: ReadonlyMap<string, Traits[]>): Traits[] {
  const hits = listTraits(old).flatMap((trait) => {
    const holders = index.get(trait) ?? [];
    return holders.length > COMMON_TRAIT ? [] : holders;
  });
  const rated = Array.from(
    groupBy(hits, (now) => now),
    ([now, shared]) => ({ now, share: shared.length / (now.body.size + old.body.size) }),
  );
  rated.sort((a, b) => b.share - a.share);
  return rated.slice(0, CANDIDATES).map(({ now }) => now);
}

function pairAlike(lost: readonly Unit[], gained: readonly Unit[]): Pairing<Unit> {
  const index = groupByEach(lost.length > 0 ? gained.map(findTraits) : [], listTraits);
  const options = lost.map(findTraits).flatMap((old) =>
    listCandidates(old, index)
      .map((now) => ({ old: old.unit, now: now.unit, score: measureLikeness(old, now) }))
      .filter(({ score, now }) => score > ALIKE && now.kind === old.unit.kind),
  );
  const taken = new Set<Unit>();
  const pairs: [Unit, Unit][] = [];
  for (const { old, now } of options.sort((a, b) => b.score - a.score)) {
    if (taken.has(old) || taken.has(now)) continue;
    taken.add(old).add(now);
    pairs.push([old, now]);
  }
  const isFree = (unit: Unit): boolean => !taken.has(unit);
  return { pairs, lost: lost.filter(isFree), gained: gained.filter(isFree) };
}

export function matchUnits(before: readonly Unit[], after: readonly Unit[]): Pairing<Unit> {
  const makePlaceKey = (unit: Unit): string => `${unit.kind}\n${unit.changedPath}`;
  const makeTitleKey = (unit: Unit): string =>
    unit.kind === "rest" ? makePlaceKey(unit) : `${unit.kind}\n${unit.titles.at(-1)}`;
  const exact = pairUp(before, after, [
    (unit) => [makePlaceKey(unit), ...unit.titles, unit.key].join("\n"),
    (unit) => [makeTitleKey(unit), ...unit.titles, unit.key].join("\n"),
    (unit) => `${makeTitleKey(unit)}\n${unit.key}`,
    (unit) => [makePlaceKey(unit), ...unit.titles].join("\n"),
    (unit) => `${makePlaceKey(unit)}\n${unit.key}`,
    (unit) => `${unit.kind}\n${unit.key}`,
  ]);
  const alike = pairAlike(exact.lost, exact.gained);
  const named = pairUp(alike.lost, alike.gained, [
    (unit) => `${makePlaceKey(unit)}\n${makeTitleKey(unit)}`,
    makeTitleKey,
  ]);
  return { ...named, pairs: [...exact.pairs, ...alike.pairs, ...named.pairs] };
}
