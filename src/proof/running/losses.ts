// Findings about single tests: those that no longer run, and those whose original fails on the new code.

import { groupBy } from "../../lib/collections.ts";
import { listSome, pluralize, toOneLine } from "../../lib/text.ts";
import type { Finding } from "../finding.ts";
import type { TestResult } from "../ledger.ts";
import { identifyTest, spellTitle } from "../names.ts";
import type { Reading } from "../reading.ts";
import { type Comparison, findLikeliestCause, quoteCommand } from "./comparison.ts";
import { findLostTests, type LostTest } from "./lost-tests.ts";
import type { Originals } from "./originals.ts";

/** Finds a test's file. Where the runner names none, it is the changed file that held the test's name. */
function createFileFinder(reading: Reading): (test: TestResult) => string {
  let homes: Map<string, string> | undefined;
  const tested = new Set([...reading.testSide.map(({ path }) => path), ...reading.inlineTests.keys()]);
  return ({ file, titles }) => {
    if (file !== undefined) return file;
    homes ??= new Map(
      reading.change.files
        .filter(({ path, from }) => tested.has(from ?? path) || path.endsWith(".rs"))
        .flatMap(({ path, before }) => (before?.match(/[\p{L}\p{N}_]+/gu) ?? []).map((word) => [word, path] as const)),
    );
    return homes.get(titles.at(-1) ?? "") ?? findLikeliestCause(reading);
  };
}

/** One finding for a test, however many of its cases went. */
function describeLoss(cases: readonly LostTest[], file: string, originals: Originals | undefined): Finding[] {
  const [first] = cases;
  if (!first) return [];
  const { test, isSkipped } = first;
  const variants = cases.flatMap((each) => each.test.variant ?? []).map((variant) => toOneLine(variant, 60));
  const which = variants.length > 0 ? ` (${pluralize(variants.length, "case")}: ${listSome(variants)})` : "";
  const atStart = cases.some((each) => each.test.outcome === "failed") ? "failed" : "passed";
  const passes = cases.every((each) => originals?.passed.has(identifyTest(each.test)));
  const onNewCode =
    originals && originals.outcome !== "unexamined"
      ? ` It ${passes ? "still passes" : "does not pass"} on the new code.`
      : "";
  const fate = isSkipped ? "is now skipped" : "no longer runs";
  const message = `"${spellTitle({ titles: test.titles })}"${which} ${atStart} at the start and ${fate}.${onNewCode}`;
  return [{ kind: isSkipped ? "test-skipped" : "test-gone", file, titles: test.titles, message }];
}

function describeFailure([test, ...others]: readonly TestResult[], file: string): Finding[] {
  if (!test) return [];
  const said = test.message ? `: ${toOneLine(test.message, 240)}` : ".";
  if (test.titles.length === 0)
    return [
      {
        kind: "expectation-changed",
        file,
        message: `As they were, these tests do not load or build with the new code${said}`,
      },
    ];
  const more = others.length > 0 ? ` (and ${pluralize(others.length, "more case")})` : "";
  const message = `As it was at the start, "${spellTitle(test)}"${more} fails on the new code${said}`;
  return [{ kind: "expectation-changed", file, titles: test.titles, message }];
}

export function describeLosses({ command, now, start, originals }: Comparison, reading: Reading): Finding[] {
  const findFile = createFileFinder(reading);
  const identifyWithoutVariant = (test: TestResult): string => identifyTest({ ...test, variant: undefined });
  const listed = start?.ledger?.tests.filter(({ outcome }) => outcome !== "skipped").length ?? 0;
  const lost = start?.ledger && now.ledger ? findLostTests(start.ledger, now.ledger, reading) : [];
  const lostByTest = groupBy(lost, ({ test }) => identifyWithoutVariant(test));
  const findings = [...lostByTest.values()].flatMap((cases) =>
    describeLoss(cases, cases[0] ? findFile(cases[0].test) : "", originals),
  );
  if (listed > 0 && !now.ledger) {
    const message = `${quoteCommand(command)} ran ${pluralize(listed, "test")} at the start, and now gives no list of tests.`;
    findings.push({ kind: "test-gone", file: findLikeliestCause(reading), message });
  }
  // A file that lost a test for a removed feature mostly imports that feature too.
  const explained = new Set(findings.map(({ file }) => file));
  const failures = (originals?.failures ?? []).filter((test) =>
    test.titles.length > 0 ? !lostByTest.has(identifyWithoutVariant(test)) : !explained.has(findFile(test)),
  );
  return [
    ...findings,
    ...[...groupBy(failures, identifyWithoutVariant).values()].flatMap((cases) =>
      describeFailure(cases, cases[0] ? findFile(cases[0]) : ""),
    ),
  ];
}
