// The tests of all changed files, compared as one pool, so that whatever moved between them is not missed.
import { pairUp } from "../bag.ts";
import type { Finding } from "../finding.ts";
import { neverRuns, type Unit } from "../trees/outline.ts";
import type { Row } from "../trees/tables.ts";
import { makeTokensKey } from "../trees/tokens.ts";
import { findGains, type Gains } from "./gains.ts";
import { matchUnits } from "./matching.ts";
import { gather, type Sources } from "./sources.ts";
import { type AssertionVerdict, judgeUnit } from "./verdicts.ts";

/** A unit that ran before and is still there. */
export interface KeptUnit {
  old: Unit;
  now: Unit;
  verdicts: AssertionVerdict[];
  lostRows: Row[];
  gainedRows: Row[];
}

export interface TestComparison {
  sources: Sources;
  kept: KeptUnit[];
  /** Units that ran before and have no counterpart. */
  lost: Unit[];
  /** Units that have no old counterpart. */
  added: Unit[];
  after: Unit[];
  gains: Gains;
}

export const isRenamed = ({ old, now }: KeptUnit): boolean => old.titles.join("\n") !== now.titles.join("\n");

/** A test under another name that makes none of the old claims is another test, however alike the two look. */
function isAnotherTest(kept: KeptUnit): boolean {
  const { old, now, verdicts } = kept;
  if (old.kind !== "test" || old.titles.at(-1) === now.titles.at(-1) || verdicts.length === 0) return false;
  const replaced = verdicts.filter(({ fate, old, now }) => {
    const hasOtherSubject =
      fate === "other-value" && makeTokensKey(old.claim.subject) !== makeTokensKey(now.claim.subject);
    return fate === "replaced" || fate === "removed" || hasOtherSubject;
  });
  return replaced.length === old.assertions.length;
}

function compareUnits(old: Unit, now: Unit, gains: Gains): KeptUnit {
  const rows = pairUp(old.rows, now.rows, [({ tokens }) => makeTokensKey(tokens)]);
  // A unit that no longer runs is reported as skipped, so its assertions and rows are not judged.
  if (neverRuns(now)) return { old, now, verdicts: [], lostRows: [], gainedRows: rows.gained };
  return { old, now, verdicts: judgeUnit(old, now, gains), lostRows: rows.lost, gainedRows: rows.gained };
}

export async function compareTests(sources: Sources): Promise<TestComparison> {
  const before = await gather(sources.before, (source) => source.readUnits());
  const after = await gather(sources.after, (source) => source.readUnits());
  const pairing = matchUnits(before, after);
  const gains = findGains(pairing, sources.change.files);
  const pairs = pairing.pairs.filter(([old]) => !neverRuns(old)).map(([old, now]) => compareUnits(old, now, gains));
  const unmatched = pairing.lost.filter((unit) => !neverRuns(unit));
  const replaced = pairs.filter(isAnotherTest).map(({ old }) => old);
  const kept = pairs.filter((pair) => !isAnotherTest(pair));
  return { sources, after, gains, kept, lost: [...unmatched, ...replaced], added: pairing.gained };
}

/** How a message names a unit. */
export function nameInMessage({ kind, titles }: Unit): string {
  if (kind === "rest") return "the code outside the tests";
  const title = (titles.at(-1) ?? "").slice(0, 100);
  return kind === "helper" ? `the helper ${title}` : `"${title}"`;
}

/** The place of a finding about a unit. Its titles are the old ones, by which the ledger knows the test. */
export function locateFinding(old: Unit, now: Unit, line: number): Pick<Finding, "file" | "line" | "titles"> {
  return { file: now.file, line, ...(old.kind === "test" && { titles: old.titles }) };
}

export const spellMore = (count: number): string => (count > 1 ? ` (and ${count - 1} more)` : "");
