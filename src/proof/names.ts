// How tests are told apart, shown, and matched with their source.

import { groupBy } from "../lib/collections.ts";
import { toOneLine } from "../lib/text.ts";
import type { TestSource } from "./finding.ts";
import type { Ledger, TestResult } from "./ledger.ts";

export interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

/** A key that is the same for a test in every run. */
export const identifyTest = ({ file, scope, titles, variant }: TestResult): string =>
  JSON.stringify([file, scope, titles, variant]);

export const listWithOutcome = (ledger: Ledger | undefined, wanted: TestResult["outcome"]): TestResult[] =>
  ledger?.tests.filter(({ outcome }) => outcome === wanted) ?? [];

export const collectIds = (ledger: Ledger | undefined, wanted: TestResult["outcome"]): Set<string> =>
  new Set(listWithOutcome(ledger, wanted).map(identifyTest));

/** A test that the command ran twice, and that passed once, has passed. */
export function listFailures({ verdict, ledger }: { verdict: string; ledger?: Ledger | undefined }): TestResult[] {
  const passed = verdict === "passed" ? collectIds(ledger, "passed") : new Set();
  return listWithOutcome(ledger, "failed").filter((test) => !passed.has(identifyTest(test)));
}

export function countOutcomes(ledgers: readonly Ledger[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { tests } of ledgers) for (const { outcome } of tests) counts[outcome]++;
  return counts;
}

export const spellTitle = ({ titles, variant }: { titles: readonly string[]; variant?: string | undefined }): string =>
  toOneLine(titles.join(" > ") + (variant === undefined ? "" : ` [${variant}]`), 200);

/** The test's title with its file, for a list of tests from several files. */
export function spellFullName(test: TestResult): string {
  const place = toOneLine(test.file ?? test.scope ?? "", 200);
  return [place, spellTitle(test)].filter(Boolean).join(": ") || "an error outside any test";
}

/** `*` in the pattern stands for any text. */
function fits(pattern: string, title: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined || pattern === title) return pattern === title;
  if (!title.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    const found = title.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return title.length - last.length >= at && title.endsWith(last);
}

/** Runners differ in how much of a test's surroundings they name, so titles are compared from the end. */
export function declaresTest(source: TestSource, test: Pick<TestResult, "file" | "titles">): boolean {
  const shared = Math.min(source.titles.length, test.titles.length);
  if (shared === 0 || (test.file !== undefined && test.file !== source.file)) return false;
  const titles = test.titles.slice(-shared);
  return source.titles.slice(-shared).every((pattern, index) => fits(pattern, titles[index] ?? ""));
}

/** Gives a function from a test's source to its results. A plain title is looked up; a computed one is searched for. */
export function indexResults<T extends Pick<TestResult, "file" | "titles">>(
  tests: readonly T[],
): (source: TestSource) => T[] {
  const byTitle = groupBy(tests, ({ titles }) => titles.at(-1) ?? "");
  const byFile = groupBy(tests, ({ file }) => file ?? "");
  return (source) => {
    const title = source.titles.at(-1) ?? "";
    const near = title.includes("*") ? [source.file, ""].flatMap((file) => byFile.get(file) ?? []) : byTitle.get(title);
    return near?.filter((test) => declaresTest(source, test)) ?? [];
  };
}
