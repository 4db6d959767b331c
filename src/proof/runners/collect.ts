// Makes one ledger of all that the runners found, in names that do not depend on where the project lies.
import { isAbsolute, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { takeHead, toPrintable } from "../../lib/text.ts";
import type { Irregularity, Ledger, TestResult } from "../ledger.ts";
import { RUNNERS } from "./registry.ts";
import type { CheckOutput } from "./runner.ts";

const MESSAGE_LIMIT = 500;

export interface Naming {
  /** The paths of the work folder: as it was given, and without symlinks. */
  folders: readonly string[];
  /** From the work folder to an absolute path, whichever symlinks that goes through. */
  relative(path: string): string;
  mask(text: string): string;
}

/** An address that is no valid path stays as it is, and still tells one file from another. */
function toPath(given: string): string {
  try {
    return given.startsWith("file:///") ? fileURLToPath(given) : given;
  } catch {
    return given;
  }
}

function withPortableNames(ledger: Ledger, leaking: readonly string[], { folders, relative, mask }: Naming): Ledger {
  const { tests, irregularities, gaps } = ledger;
  // A folder as short as /app is more often a route in a test's title.
  const longestFirst = folders.filter((folder) => folder.split(sep).length > 2).sort((a, b) => b.length - a.length);
  const name = (text: string): string => longestFirst.reduce((rest, folder) => rest.replaceAll(folder, "."), text);
  const message = (text: string): string => takeHead(mask(toPrintable(name(text))).trim(), MESSAGE_LIMIT);
  function file(given: string): string {
    const path = toPath(given);
    return (isAbsolute(path) ? relative(path) : path).replaceAll(sep, "/");
  }
  const leaks = new Set(leaking.map(file));
  const units = (ledger.units ?? []).map((unit) => unit.map(file));
  return {
    ...(units.length > 0 && { units: units.filter((unit) => !unit.some((member) => leaks.has(member))) }),
    tests: tests.map((test) => ({
      runner: test.runner,
      ...(test.file && { file: file(test.file) }),
      ...(test.scope && { scope: name(test.scope) }),
      titles: test.titles.map(name),
      ...(test.variant !== undefined && { variant: name(test.variant) }),
      outcome: test.outcome,
      ...(test.message && { message: message(test.message) }),
    })),
    irregularities: irregularities.map(({ kind, runner, ...rest }) => ({
      kind,
      runner,
      ...(rest.file && { file: file(rest.file) }),
      message: message(rest.message),
    })),
    gaps: gaps.map(message),
  };
}

/** A patched assertion shows in every file that runs after the patch, and one report of it is enough. */
function keepDistinct(irregularities: Irregularity[]): Irregularity[] {
  const makeKey = ({ kind, runner, file, message }: Irregularity): string =>
    JSON.stringify([kind, runner, message, kind === "ended-early" && file]);
  const sorted = irregularities.toSorted((a, b) => (b.file ?? "").localeCompare(a.file ?? ""));
  return [...new Map(sorted.map((irregularity) => [makeKey(irregularity), irregularity])).values()].reverse();
}

/** Undefined if no runner said anything of its tests. */
export function collectLedger(evidence: CheckOutput, naming: Naming): Ledger | undefined {
  const tests: TestResult[] = [];
  const irregularities: Irregularity[] = [];
  const gaps = new Set<string>();
  const units: string[][] = [];
  const leaking: string[] = [];
  let hasList = false;
  for (const runner of RUNNERS) {
    for (const listing of runner.read(evidence, tests)) {
      hasList ||= listing.tests !== undefined;
      for (const test of listing.tests ?? []) tests.push(test);
      for (const irregularity of listing.irregularities ?? []) irregularities.push(irregularity);
      for (const gap of listing.gaps ?? []) gaps.add(gap);
      for (const unit of listing.units ?? []) units.push(unit);
      for (const file of listing.leaking ?? []) leaking.push(file);
    }
  }
  const isKnown = tests.length > 0 || irregularities.length > 0 || (hasList && gaps.size === 0);
  if (!isKnown) return undefined;
  return withPortableNames(
    { tests, irregularities: keepDistinct(irregularities), gaps: [...gaps], units },
    leaking,
    naming,
  );
}
