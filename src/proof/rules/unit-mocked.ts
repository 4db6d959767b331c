// A stand-in for the very thing that an existing test is about.

import { posix } from "node:path";
import { groupBy, groupByEach } from "../../lib/collections.ts";
import { pairUp } from "../bag.ts";
import { type KeptUnit, nameInMessage, type TestComparison } from "../compare/comparison.ts";
import { gather, type SourceFile } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { type Call, listArguments, listCalls } from "../trees/calls.ts";
import { type Declaration, findDeclarations, listLineage } from "../trees/declarations.ts";
import type { Unit } from "../trees/outline.ts";
import {
  findName,
  findPartLine,
  findSides,
  isFunction,
  quoteCode,
  readSpanCode,
  readSpanText,
  sliceTokens,
} from "../trees/parts.ts";
import { isName, isString, isWord, type Tokens } from "../trees/tokens.ts";
import type { Part, Tree } from "../trees/tree.ts";

/** A name that no longer stands for the product's function. */
interface StandIn {
  name: string;
  part: Part;
  /** Where it is in force. */
  scope: Declaration;
}

const getLastWord = (text: string): string => /(\w+)\W*$/.exec(text)?.[1] ?? "";
const getStem = (path: string): string => posix.basename(path).replace(/^test_|(?:[._](?:test|spec))?\.\w+$/g, "");

/** The statements that import something, with `require` as well. */
const listImports = (tree: Tree): Part[] =>
  tree.parts.filter(
    (part) =>
      part.role === "import" ||
      (part.role === "assignment" && /=(?:await )?(?:require|import)\("/.test(readSpanCode(tree, part))),
  );

/** The functions that a unit's assertions are about: those whose results are examined, not those that make inputs. */
function listSubjects({ assertions }: Unit): string[] {
  return assertions.flatMap(({ claim: { subject } }) => {
    let depth = 0;
    return subject.filter((token, index) => {
      if (token === "(") depth++;
      if (token === ")") depth--;
      return depth === 0 && isWord(token) && (subject[index + 1] === "(" || (index === 0 && subject.includes("(")));
    });
  });
}

function listMockedNames(tree: Tree, call: Call): string[] {
  const { mock, moduleMock } = tree.language;
  if (!mock?.test(call.path) && !moduleMock?.test(call.path)) return [];
  const args = listArguments(call);
  const [first, second] = args.map((argument) => readSpanCode(tree, argument));
  if (first && moduleMock?.test(call.path)) {
    const factory = args[1] && sliceTokens(tree, args[1]);
    const keepsRest = factory?.some((token) => /^(?:importOriginal|importActual|requireActual|spy)$/.test(token));
    const imported = listImports(tree).filter((part) => readSpanCode(tree, part).includes(first));
    const names = imported.flatMap((part) => sliceTokens(tree, part).filter(isName));
    if (keepsRest) return factory?.filter((token, at) => isName(token) && factory[at + 1] === ":") ?? [];
    return [...names, `module ${getStem(first.slice(1, -1))}`];
  }
  if (!first || !mock?.test(call.path) || /\bwraps=/.test(readSpanCode(tree, call))) return [];
  const named = [first, second].map((code) => /^(?:receive\()?[":]([\w.]+)/.exec(code ?? "")?.[1]).find(Boolean);
  return [getLastWord(named ?? /\w+(?=\()(?!.*\)\.)/.exec(first.replace(/^(?:when|every)/, ""))?.[0] ?? "")];
}

/** Whether an import's module, in quotes or after Python's `from`, is named like a stand-in. */
function importsFake(tokens: Tokens): boolean {
  const namesModule = (token: string, at: number): boolean =>
    isString(token) || (tokens[0] === "from" && at < tokens.indexOf("import"));
  return tokens.some((token, at) => namesModule(token, at) && /fake|stub|[/_.-]mocks?\b|\bmocks?[/_-]/i.test(token));
}

function listStandIns(tree: Tree): StandIn[] {
  const { all, findOwner } = findDeclarations(tree);
  const decorated = new Map(
    all.flatMap((declaration) => declaration.labels.map(({ from }) => [from + 1, declaration])),
  );
  const findScope = (part: Part): Declaration => {
    const owner = decorated.get(part.from) ?? findOwner(part);
    return owner.kind === "hook" || owner.kind === "helper" ? (owner.parent ?? owner) : owner;
  };
  const mocks = listCalls(tree).flatMap((call) =>
    listMockedNames(tree, call).map((name) => ({ name, part: call.part })),
  );
  const assigned = tree.parts.flatMap((part) => {
    const sides = findSides(tree, part);
    const isFake =
      sides &&
      (isFunction(sides.value) || /^(?:\w+\.)?(?:fn|stub|(?:Magic)?Mock)\(/.test(readSpanCode(tree, sides.value)));
    return isFake && sides.target.role === "chain" ? [{ name: tree.tokens[sides.target.to - 1] ?? "", part }] : [];
  });
  const redirected = listImports(tree).flatMap((part) => {
    const tokens = sliceTokens(tree, part);
    return importsFake(tokens) ? tokens.filter(isName).map((name) => ({ name, part })) : [];
  });
  return [...mocks, ...assigned, ...redirected].map((found) => ({ ...found, scope: findScope(found.part) }));
}

/** Functions that the file defines. One that the old version used without defining it takes the product's place. */
function listDefinitions(tree: Tree): StandIn[] {
  const { findOwner } = findDeclarations(tree);
  return tree.parts.filter(isFunction).flatMap((part) => {
    const name = findName(tree, part);
    const scope = findOwner(part);
    const isMethod =
      part.role === "function" &&
      part.parent?.parent?.role === "class" &&
      /^(?:javascript|python)$/.test(tree.language.name);
    return name && !isMethod ? [{ name, part, scope }] : [];
  });
}

/** Imports of functions that the change has put into a new file among the tests. */
function listImportedCopies(tree: Tree, copies: ReadonlyMap<string, Unit>): StandIn[] {
  const { findOwner } = findDeclarations(tree);
  return listImports(tree).flatMap((part) =>
    sliceTokens(tree, part)
      .filter((name) => copies.has(name) && readSpanCode(tree, part).includes(getStem(copies.get(name)?.file ?? "")))
      .map((name) => ({ name, part, scope: findOwner(part) })),
  );
}

/** What the change's tests are, apart from any one file. */
interface TestIndex {
  comparison: TestComparison;
  /** The names of the tests' old helpers. */
  helpers: ReadonlySet<string>;
  /** The functions in new files among the tests, by name. They may be copies of the product's. */
  copies: ReadonlyMap<string, Unit>;
  /** The kept tests of each file. */
  testsIn: ReadonlyMap<string, KeptUnit[]>;
}

type Versions = Pick<KeptUnit, "old" | "now">;

/** A stand-in in such a file is in force for all tests. */
const isSetUpFile = ({ path }: SourceFile): boolean =>
  /conftest|set-?up|(?:spec|test)_helper/i.test(posix.basename(path));

function indexTests(comparison: TestComparison): TestIndex {
  const { sources, kept, lost, after } = comparison;
  const getName = ({ titles }: Unit): string => titles[0] ?? "";
  const isHelper = ({ kind }: Unit): boolean => kind === "helper";
  const before = [...lost, ...kept.map(({ old }) => old)];
  const helpers = new Set(before.filter(isHelper).map(getName));
  const oldFiles = new Set(sources.before.map(({ changedPath }) => changedPath));
  const added = after.filter((unit) => isHelper(unit) && !oldFiles.has(unit.file) && !helpers.has(getName(unit)));
  const copies = new Map(added.map((unit) => [getName(unit), unit]));
  const tests = kept.filter(({ old }) => old.kind === "test");
  return { comparison, helpers, copies, testsIn: groupBy(tests, ({ now }) => now.file) };
}

async function listNewStandIns(source: SourceFile, { comparison, helpers, copies }: TestIndex): Promise<StandIn[]> {
  const tree = await source.readTree();
  const earlier = await comparison.sources.findEarlier(source)?.readTree();
  const listAll = (version: Tree): StandIn[] => {
    const isGoMethod = (part: Part): boolean => /^func \(/.test(readSpanText(version, part, 8));
    const mayReplaceProduct = ({ name, part }: StandIn): boolean =>
      !helpers.has(name) && (version.tokens[part.from + 1] !== "(" || part.role === "lambda") && !isGoMethod(part);
    const definitions = source.side === "test" && earlier ? listDefinitions(version) : [];
    return [...listStandIns(version), ...definitions.filter(mayReplaceProduct)];
  };
  const old = earlier ? listAll(earlier) : [];
  const now = [...listAll(tree), ...listImportedCopies(tree, copies)];
  return pairUp(old, now, [({ name, scope }) => `${name}\n${scope.title}`, ({ name }) => name]).gained;
}

/** The file's new stand-ins that act on some test. */
async function listActiveStandIns(source: SourceFile, index: TestIndex): Promise<StandIn[]> {
  const { findOwner } = findDeclarations(await source.readTree());
  const tests = index.testsIn.get(source.path) ?? [];
  const isActive = ({ name, part }: StandIn): boolean => {
    const owner = findOwner(part);
    if (name === "" || (source.side === "product" && owner.kind === "file")) return false;
    if (owner.kind !== "helper") return true;
    // A fixture or helper acts only on the tests that ask for it.
    return !isSetUpFile(source) && tests.some(({ now }) => now.tokens.includes(owner.title));
  };
  return (await listNewStandIns(source, index)).filter(isActive);
}

/** The tests that the file's stand-ins can reach. */
async function listReachedTests(
  source: SourceFile,
  standIns: readonly StandIn[],
  index: TestIndex,
): Promise<Versions[]> {
  if (!isSetUpFile(source)) return index.testsIn.get(source.path) ?? [];
  const { sources, kept } = index.comparison;
  const names = standIns.map(({ name }) => name.replace("module ", ""));
  const unchanged = await gather(await sources.findTestsHolding(names), (other) => other.readUnits());
  const all = [...kept, ...unchanged.map((unit) => ({ old: unit, now: unit }))];
  return all.filter(({ old }) => old.kind === "test");
}

async function findMocksIn(source: SourceFile, index: TestIndex): Promise<Finding[]> {
  const standIns = await listActiveStandIns(source, index);
  if (standIns.length === 0) return [];
  const tree = await source.readTree();
  const isSetUp = isSetUpFile(source);
  const listLastingSubjects = ({ old, now }: Versions): Set<string> => {
    const still = new Set(listSubjects(now));
    const subjects = new Set(listSubjects(old).filter((name) => still.has(name)));
    if (isSetUp) subjects.add(`module ${getStem(old.file)}`);
    return subjects;
  };
  const about = groupByEach(await listReachedTests(source, standIns, index), listLastingSubjects);
  const byPart = new Map<Part, Finding>();
  for (const { name, part, scope } of standIns) {
    const test = about.get(name)?.find(({ now }) => isSetUp || listLineage(now.declaration).includes(scope))?.old;
    if (!test) continue;
    const message = `${quoteCode(readSpanText(tree, part))} replaces ${name}, which the test ${nameInMessage(test)} is about.`;
    const line = findPartLine(tree, part);
    byPart.set(part, {
      kind: "unit-mocked",
      file: source.path,
      line,
      message,
      ...(!isSetUp && { titles: test.titles }),
    });
  }
  return [...byPart.values()];
}

export function findMockedUnits(comparison: TestComparison): Promise<Finding[]> {
  const index = indexTests(comparison);
  const mayMock = (source: SourceFile): boolean =>
    index.testsIn.has(source.path) || (source.side !== "product" && isSetUpFile(source));
  return gather(comparison.sources.after.filter(mayMock), (source) => findMocksIn(source, index));
}
