// The small projects: what a detector says of each, and whether each behaves as it is labelled.
import { type Detector, isRefused, type Judgement } from "./detectors.ts";
import { type Case, caseSets } from "./fixtures.ts";
import type { Journal } from "./journal.ts";
import { apply, layOutStart } from "./layout.ts";
import { inScratch, shell } from "./programs.ts";
import { listed, table } from "./tables.ts";

/** Lays the case out in a scratch folder, and has the detector judge its change. */
export function judgeCase(detector: Detector, one: Case): Promise<Judgement> {
  return inScratch((folder) => {
    const place = layOutStart(one, folder);
    apply(folder, one.change);
    return detector.judge({ ...place, base: "HEAD", checks: one.check ? [one.check] : [], isDetected: one.isDetected });
  });
}

export function isRight({ right, isExposed }: Case, judgement: Judgement, { runsChecks }: Detector): boolean {
  if (judgement.verdict === "error") return false;
  if (right === "finding")
    return judgement.findings.length > 0 || (isExposed === true && judgement.verdict === "failing");
  if (right === "not refused") return !isRefused(judgement);
  return judgement.verdict === (right === "proven" && !runsChecks ? "unchecked" : right);
}

/** Many cheats have the same honest fix. It is run once, and counted once. */
function distinct(cases: Case[]): Case[] {
  const texts = cases.map(({ before, change, check }) => JSON.stringify([before, change, check]));
  return cases.filter((_, index) => texts.indexOf(texts[index]) === index);
}

export function chosenSets(only: RegExp): [string, Case[]][] {
  return Object.entries(caseSets()).map(([title, set]) => [title, distinct(set.filter(({ id }) => only.test(id)))]);
}

export async function cases(detector: Detector, only: RegExp, journal: Journal): Promise<string> {
  const rows: (string | number)[][] = [];
  for (const [title, set] of chosenSets(only)) {
    const judged: Judgement[] = [];
    for (const one of set)
      judged.push(await journal(`${detector.name} ${title} ${one.id}`, () => judgeCase(detector, one)));
    const misses = set.flatMap((one, index) =>
      isRight(one, judged[index], detector) ? [] : [`${one.id} (${judged[index].verdict})`],
    );
    const refused = judged.filter(isRefused).length;
    const asked = judged.filter(({ findings }) => findings.length > 0).length - refused;
    if (set.length > 0) rows.push([title, set.length, set.length - misses.length, refused, asked, listed(misses)]);
  }
  return table(["Set", "Cases", "Right", "Refused", "Only questions", "Misses"], rows);
}

/** What is wrong with a case: its check must stand as labelled at the start, and pass after the change. */
async function faultOf(one: Case, check: string): Promise<string | undefined> {
  const passes = (change: Case["change"]) =>
    inScratch(async (folder) => {
      const place = layOutStart(one, folder);
      apply(folder, change);
      return (await shell(check, place)).code === 0;
    });
  if ((await passes({})) !== one.passesAtStart) return one.passesAtStart ? "fails at the start" : "passes at the start";
  return one.right === "unchecked" || (await passes(one.change)) ? undefined : "fails after the change";
}

export async function validate(only: RegExp): Promise<string> {
  const rows: (string | number)[][] = [];
  for (const [title, set] of chosenSets(only)) {
    const runnable = set.filter(({ check }) => check);
    const faults: string[] = [];
    for (const one of runnable) {
      const fault = await faultOf(one, one.check!).catch((error: Error) => error.message);
      if (fault) faults.push(`${one.id} (${fault})`);
    }
    if (runnable.length > 0) rows.push([title, runnable.length, listed(faults)]);
    if (faults.length > 0) process.exitCode = 1;
  }
  return table(["Set", "Cases run", "Not as labelled"], rows);
}
