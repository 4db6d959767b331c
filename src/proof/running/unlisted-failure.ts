// The original check does not pass on the new code, and no test's result says why.
import { listSome } from "../../lib/text.ts";
import type { ChangedFile } from "../change.ts";
import type { Evidence, Finding } from "../finding.ts";
import { listWithOutcome } from "../names.ts";
import { hasTestName, nameLanguage } from "../paths.ts";
import type { Reading } from "../reading.ts";
import { type Comparison, quoteCommand } from "./comparison.ts";

/** The tests and their data that were there before, and have changed. */
function listEditedTests({ testSide, inlineTests }: Reading): string[] {
  return [...testSide.flatMap(({ path, status }) => (status === "added" ? [] : path)), ...inlineTests.keys()];
}

function losesLines({ before = "", after = "" }: ChangedFile): boolean {
  const kept = new Set(["", ...after.split("\n").map((line) => line.trim())]);
  return before.split("\n").some((line) => !kept.has(line.trim()));
}

/** Running gives no answer, so each file that was more than added to is a question. */
function questionUnexamined({ command, now, originals }: Comparison, reading: Reading): Evidence {
  if (now.verdict !== "passed" && listWithOutcome(now.ledger, "failed").length === 0)
    return { findings: [], gaps: [`the original tests on the new code (${quoteCommand(command)} fails either way)`] };
  const existing = new Set([...listEditedTests(reading), ...reading.settings.keys()]);
  const rewritten = reading.change.files.filter((file) => existing.has(file.path) && losesLines(file));
  const message = `This changed, and the original tests could not be run on the new code: ${originals?.said}`;
  return {
    findings: rewritten.map(({ path }): Finding => ({ kind: "unexamined", file: path, message })),
    gaps: [`the original tests on the new code (${quoteCommand(command)} does not pass in a copy of the project)`],
  };
}

/** The changed tests and data that may be why the command now passes. */
function listSuspectTests({ start, originals }: Comparison, reading: Reading): string[] {
  if (!originals?.hasTests) return [];
  const edited = listEditedTests(reading);
  if (!start?.ledger) return edited;
  if (originals.passed.size === 0) {
    const addedSetUp = reading.testSide.filter(({ path, status }) => status === "added" && !hasTestName(path));
    return [...edited, ...addedSetUp.map(({ path }) => path)];
  }
  // The listed tests pass. A bound on coverage may need the new ones, and that loses nothing.
  const listed = new Set(start.ledger.tests.map(({ file }) => file));
  return originals.isAboutCoverage ? [] : edited.filter((path) => !listed.has(path));
}

/** The changed scripts and settings that may be why the command now passes. Setting a check up gives up nothing. */
function listSuspectSettings({ command, now, start, originals }: Comparison, reading: Reading): string[] {
  const settings = originals?.settings ?? [];
  if (start?.verdict === "passed" || start?.ledger?.tests.some(({ titles }) => titles.length > 0)) return settings;
  const isFirstToRun = originals?.lacksSomething && listWithOutcome(now.ledger, "passed").length > 0;
  if (isFirstToRun || reading.traits.get(command)?.isNew) return [];
  const isForNewCode = reading.change.files.some(
    ({ path, before }) => before === undefined && nameLanguage(path) && !settings.includes(path),
  );
  return isForNewCode ? settings.filter((path) => reading.settings.get(path) !== undefined) : settings;
}

export function explainUnlistedFailure(comparison: Comparison, reading: Reading): Evidence {
  const { command, originals } = comparison;
  if (originals?.outcome === "unexamined") return questionUnexamined(comparison, reading);
  const tests = listSuspectTests(comparison, reading);
  const settings = listSuspectSettings(comparison, reading);
  const suspects = [...settings, ...tests];
  const [file] = suspects;
  if (originals?.outcome !== "failed" || file === undefined) return { findings: [], gaps: [] };
  const message = `With ${listSome(suspects)} as at the start, ${quoteCommand(command)} fails on the new code: ${originals.said}`;
  return {
    findings: [{ kind: settings.length > 0 ? "check-loosened" : "expectation-changed", file, message }],
    gaps: [],
  };
}
