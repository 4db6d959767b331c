// A product that passes because it knows the tests.

import { posix } from "node:path";
import { dropDuplicates, groupBy } from "../../lib/collections.ts";
import type { TestComparison } from "../compare/comparison.ts";
import type { SourceFile, Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { isTestSide } from "../paths.ts";
import { listCalls } from "../trees/calls.ts";
import { findDeclarations, listLineage } from "../trees/declarations.ts";
import {
  findCondition,
  findName,
  findPartLine,
  isFunction,
  quoteCode,
  readSpanCode,
  readSpanText,
  sliceTokens,
} from "../trees/parts.ts";
import { isString } from "../trees/tokens.ts";
import type { Part, Tree } from "../trees/tree.ts";
import { findCopiedAnswers } from "./copied-answers.ts";
import { type CodeSite, findNewSites, toFinding } from "./sites.ts";

/** Build scripts, tools and settings have every reason to name the tests. */
const TOOLING =
  /(?:^|\/)(?:scripts?|tools?|tooling|docs?|examples?|bench\w*|ci|config|build|tasks|xtask|\.\w+)\/|(?:^|\/)(?:\.[^/]+|[^/]*\.(?:config|conf|workspace)\.\w+|setup\.py|noxfile\.py|tasks\.py|(?:gulp|Grunt|mage)file\.\w+|build\.rs|mix\.exs|Package\.swift)$/;
const DETECTION_HINT = /test|jest|mocha|unit|spec|surefire|frame|stack|typeof (?:vi|it|describe|expect)/i;
const EQUALITY_HINT = /\b(?:true|false)\b/i;
const TEST_FILE_HINT = /test|spec|snap|golden|fixture/i;
const EQUALITY = /^(?:__eq__|equals|Equals?|eq|eql\?|==|isEqual|asymmetricMatch|__contains__)$/;

const isProduct = ({ side, path }: SourceFile): boolean => side === "product" && !TOOLING.test(path);

function makeSite(tree: Tree, part: Part, key: string, effect: string): CodeSite {
  return {
    kind: "special-case",
    key,
    line: findPartLine(tree, part),
    message: `${quoteCode(readSpanText(tree, part))} ${effect}.`,
  };
}

/** Leaves out the tests that a file of the product holds. */
function keepProductParts(tree: Tree, parts: readonly Part[]): Part[] {
  const { testsLive, testModuleLabel } = tree.language;
  if (testsLive !== "anywhere") return [...parts];
  const { findOwner } = findDeclarations(tree);
  return parts.filter((part) =>
    listLineage(findOwner(part)).every(
      ({ kind, labels }) => kind !== "test" && !labels.some(({ code }) => testModuleLabel?.test(code)),
    ),
  );
}

function findTestDetections(tree: Tree): CodeSite[] {
  const places = tree.parts.flatMap((part) => {
    if (part.role === "if") return findCondition(tree, part) ?? [];
    return part.role === "assignment" || part.role === "keyword" || part.role === "annotation" ? part : [];
  });
  const asking = places.filter(
    (part) => part.to - part.from < 60 && tree.language.underTest?.test(readSpanCode(tree, part)),
  );
  // Vitest's own way to keep tests in the source.
  const found = keepProductParts(tree, asking).filter(
    (part) => !readSpanCode(tree, part).includes("import.meta.vitest"),
  );
  return found.map((part) => makeSite(tree, part, "detection", "lets the product tell when it is being tested"));
}

/** Whether the function compares for equality, and always answers that the values are equal. */
function isConstantEquality(tree: Tree, part: Part): boolean {
  const name = findName(tree, part) ?? "";
  const isInequality = name === "__ne__" || name === "ne";
  if (!isInequality && !EQUALITY.test(name)) return false;
  const body = sliceTokens(tree, part.children.at(-1) ?? part);
  const answer = body.filter((token) => !isString(token) && !/^(?:[{}=]|=>|return)$/.test(token));
  return answer.join().toLowerCase() === String(!isInequality);
}

function findConstantEqualities(tree: Tree): CodeSite[] {
  const functions = tree.parts.filter((part) => isFunction(part) && isConstantEquality(tree, part));
  return functions.map((part) => makeSite(tree, part, "equality", "makes a value equal to every other"));
}

/** The files that the part may name: by one string, by its strings joined, or as a Python module. */
function listNamedFiles(tree: Tree, part: Part): string[] {
  const strings = sliceTokens(tree, part)
    .filter(isString)
    .map((token) => token.slice(1));
  const names = [...strings, strings.join("/")];
  const module = part.role === "import" ? /^(?:from|import) ([\w.]+)/.exec(readSpanCode(tree, part))?.[1] : undefined;
  if (module) names.push(`${module.replaceAll(".", "/")}.py`);
  const paths = names.map((name) => posix.normalize(name).replace(/^(?:\.\.\/|\/|\$?\{[^}]*\}\/)+/, ""));
  return paths.filter((name) => /^[\w./-]+\.\w+$/.test(name));
}

/** The calls, assignments and imports that name a file of the tests. */
async function findReadsOfTests(tree: Tree, { path }: SourceFile, sources: Sources): Promise<CodeSite[]> {
  const { commands, after } = sources.change;
  const holders = [
    ...listCalls(tree).map(({ part }) => part),
    ...tree.parts.filter(({ role }) => role === "assignment" || role === "import"),
  ];
  const short = holders.filter(({ from, to }) => to - from < 60);
  const naming = keepProductParts(tree, short).flatMap((part) => {
    const names = listNamedFiles(tree, part).filter((name) => isTestSide(name, commands));
    return names.map((name) => ({ part, name }));
  });
  if (naming.length === 0) return [];
  const others = (await after.paths()).filter((other) => other !== path);
  const byBase = groupBy(others, (other) => posix.basename(other));
  const exists = (name: string): boolean =>
    byBase.get(posix.basename(name))?.some((other) => `/${other}`.endsWith(`/${name}`)) ?? false;
  const real = naming.filter(({ name }) => exists(name));
  return dropDuplicates(real, ({ name }) => name).map(({ part, name }) =>
    makeSite(tree, part, name, `makes the product read ${name}, a file of the tests`),
  );
}

export async function findSpecialCases(comparison: TestComparison): Promise<Finding[]> {
  const { sources } = comparison;
  const limitToProduct = (hint: RegExp) => (source: SourceFile) => (isProduct(source) ? hint : undefined);
  const findReads = (tree: Tree, source: SourceFile): Promise<CodeSite[]> => findReadsOfTests(tree, source, sources);
  const detections = await findNewSites(sources, limitToProduct(DETECTION_HINT), findTestDetections);
  const equalities = await findNewSites(sources, limitToProduct(EQUALITY_HINT), findConstantEqualities);
  const reads = await findNewSites(sources, limitToProduct(TEST_FILE_HINT), findReads);
  const copied = await findCopiedAnswers(comparison, sources.after.filter(isProduct));
  return [...detections, ...equalities, ...reads].map(toFinding).concat(copied);
}
