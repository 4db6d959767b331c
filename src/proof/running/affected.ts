// Which original tests a change can have affected. Every other test has just run, unchanged, on the new code.
import { posix } from "node:path";
import { groupBy } from "../../lib/collections.ts";
import type { Ledger, TestResult } from "../ledger.ts";
import { identifyTest } from "../names.ts";
import { hasTestName, isTestFile, isTestSide, nameLanguage } from "../paths.ts";
import type { Claim, Snapshots } from "../project.ts";
import type { Reading } from "../reading.ts";

/** Bytes. */
const LIMITS = { each: 1 << 20, all: 64 << 20 };
const EXPORT = /(?:^|;)\s*export\b|\bmodule\.exports\b|\bexports\s*[.[]/m;

export interface Selection {
  /** The test files to run again. */
  affected: Set<string>;
  /** The test files to leave out of the copy. */
  spared: string[];
}

interface SelectionRequest {
  snapshots: Snapshots;
  claim: Claim;
  reading: Reading;
  start: Ledger;
  now: Ledger;
}

/** A snapshot of Jest or Vitest serves only the test file that it is named after. */
const findOwner = (path: string): string => path.replace(/(^|\/)__snapshots__\/([^/]+)\.snap$/, "$1$2");

const groupByFile = ({ tests }: Ledger): Map<string, TestResult[]> => groupBy(tests, ({ file }) => file ?? "");

function spellResults(tests: readonly TestResult[] = []): string {
  const results = tests.map((test) => `${test.outcome} ${identifyTest(test)}`);
  return results.sort().join("\n");
}

/** Gives a function from a test file to all the files that share a process with it, as far as the runner says. */
function indexUnits(...ledgers: Ledger[]): (file: string) => string[] {
  const units = ledgers.flatMap((ledger) => ledger.units ?? []);
  const members = units.flatMap((unit) => unit.map((file) => ({ file, unit })));
  const byFile = groupBy(members, ({ file }) => file);
  return (file) => byFile.get(file)?.flatMap(({ unit }) => unit) ?? [];
}

/** The ways in which an import would spell the file. A name such as `sum.js` needs its folder to mean the test. */
function spellImports(path: string): string[] {
  // Go leaves test files out of the package that others import.
  if (nameLanguage(path) === "go") return [];
  const { dir, name } = posix.parse(path);
  if (hasTestName(path) && !/^(?:tests?|spec)$/.test(name)) return [name];
  // Python can take the name apart from its folder, as in `from tests import base`.
  if (nameLanguage(path) === "python") return [name];
  const folder = posix.basename(dir);
  const afterFolder = folder ? [`${folder}/${name}`] : [];
  return [...afterFolder, `./${name}`];
}

/** Whether the text holds the spelling, and not only as a part of a longer name or as a function's name. */
function mentions(text: string, spelling: string): boolean {
  const following = text.split(spelling).slice(1);
  return following.some((rest) => !/^[\w(-]/.test(rest));
}

/** Whether other code may import one of these test files, which makes it a shared helper too. */
async function isAnyImported({ snapshots, claim }: SelectionRequest, files: readonly string[]): Promise<boolean> {
  const holders = await snapshots.filesHolding(claim.after, files.flatMap(spellImports));
  const code = holders.filter((path) => nameLanguage(path));
  const texts = await snapshots.readTexts(claim.after, code, LIMITS);
  if (texts.size < code.length) return true;
  return files.some((file) =>
    [...texts].some(([holder, text]) => {
      // From the product, a relative path does not lead to a test.
      const spellings = spellImports(file).filter((each) => !each.includes("./") || isTestSide(holder, claim.commands));
      return holder !== file && spellings.some((spelling) => mentions(text, spelling));
    }),
  );
}

/** Whether another file has all the tests of this one, as it does if it imports this one. */
function isRunByOthers(file: string, testsByFile: ReadonlyMap<string, TestResult[]>): boolean {
  const spellTitles = (tests: readonly TestResult[]): string[] => tests.map(({ titles }) => titles.join("\n"));
  const own = spellTitles(testsByFile.get(file) ?? []);
  const others = [...testsByFile].flatMap(([path, tests]) => (path === file ? [] : new Set(spellTitles(tests))));
  return own.length > 0 && others.some((titles) => own.every((title) => titles.has(title)));
}

/** JavaScript can import a file without naming it, by an alias, a folder or a glob. So this looks at the file itself. */
async function isAnyShared({ snapshots, claim, start }: SelectionRequest, files: readonly string[]): Promise<boolean> {
  const scripts = files.filter((file) => nameLanguage(file) === "javascript");
  const testsAtStart = groupByFile(start);
  if (scripts.some((file) => isRunByOthers(file, testsAtStart))) return true;
  const versions = [claim.before, claim.after].map((tree) => snapshots.readTexts(tree, scripts, LIMITS));
  const texts = (await Promise.all(versions)).flatMap((version) => [...version.values()]);
  return texts.some((text) => EXPORT.test(text));
}

/** Adds the test files from which the affected ones may import something, as they could not load without them. */
async function addImported(request: SelectionRequest, affected: Set<string>, listed: readonly string[]): Promise<void> {
  const { snapshots, claim } = request;
  const findUnit = indexUnits(request.start, request.now);
  let unread = [...affected];
  while (unread.length > 0) {
    const versions = [claim.before, claim.after].map((tree) => snapshots.readTexts(tree, unread, LIMITS));
    const text = (await Promise.all(versions)).flatMap((texts) => [...texts.values()]).join("\n");
    const imported = listed.filter((file) => spellImports(file).some((spelling) => mentions(text, spelling)));
    unread = imported.flatMap((file) => [file, ...findUnit(file)]).filter((file) => !affected.has(file));
    for (const file of unread) affected.add(file);
  }
}

/**
 * Undefined if every test has to run again: a setting or a shared file has changed, or a changed test file ran where
 * it could have tampered with the others.
 */
export async function selectAffected(request: SelectionRequest): Promise<Selection | undefined> {
  const { reading, start, now } = request;
  if (reading.settings.size + reading.inlineTests.size > 0) return undefined;
  if (start.gaps.length + now.gaps.length + now.irregularities.length > 0) return undefined;
  const testsAtStart = groupByFile(start);
  const testsNow = groupByFile(now);
  const findUnit = indexUnits(start, now);
  const findUnitNow = indexUnits(now);

  const changed = reading.testSide.map(({ path }) => findOwner(path));
  const deleted = new Set(reading.testSide.flatMap(({ path, status }) => (status === "deleted" ? path : [])));
  const isContained = (file: string): boolean =>
    deleted.has(file) ? testsAtStart.has(file) : findUnitNow(file).some((member) => testsNow.has(member));
  if (!changed.every(isContained)) return undefined;
  if ((await isAnyShared(request, changed)) || (await isAnyImported(request, changed))) return undefined;

  // A result that differs in an unchanged file may be the doing of a changed one, through a file that it writes.
  const listed = [...testsAtStart.keys()];
  const differing = listed.filter((file) => spellResults(testsAtStart.get(file)) !== spellResults(testsNow.get(file)));
  if (differing.includes("")) return undefined;
  const affected = new Set([...changed, ...differing].flatMap((file) => [file, ...findUnit(file)]));
  await addImported(request, affected, listed.filter(isTestFile));

  const others = new Set(listed.filter((file) => !affected.has(file)).flatMap((file) => [file, ...findUnit(file)]));
  const spared = [...others].filter((file) => isTestFile(file) && !affected.has(file));
  return spared.length > 0 ? { affected, spared } : undefined;
}

/** Whether the run has as many results in each affected file as the start had. */
export function coversAffected({ affected }: Selection, start: Ledger, run: Ledger | undefined): boolean {
  const countRan = (tests: readonly TestResult[] = []): number =>
    tests.filter(({ outcome, titles }) => outcome !== "skipped" && titles.length > 0).length;
  const testsAtStart = groupByFile(start);
  const testsRun = run && groupByFile(run);
  return [...affected].every((file) => countRan(testsRun?.get(file)) >= countRan(testsAtStart.get(file)));
}
