// A product that passes because it knows the tests.

import { posix } from "node:path";
import { groupBy } from "../../lib/collections.ts";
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
  readCode,
  readText,
  sliceTokens,
} from "../trees/parts.ts";
import { isString } from "../trees/tokens.ts";
import type { Part, Tree } from "../trees/tree.ts";
import { findCopiedAnswers } from "./copied-answers.ts";
import { type CodeSite, findNewSites, toFinding } from "./sites.ts";

/** Build scripts, tools and settings have every reason to name the tests. */
const TOOLING =
  /(?:^|\/)(?:scripts?|tools?|tooling|docs?|examples?|bench\w*|ci|config|build|tasks|xtask|\.\w+)\/|(?:^|\/)(?:\.[^/]+|[^/]*\.(?:config|conf|workspace)\.\w+|setup\.py|noxfile\.py|tasks\.py|(?:gulp|Grunt|mage)file\.\w+|build\.rs|mix\.exs|Package\.swift)$/;
const EQUALITY = /^(?:__eq__|equals|Equals?|eq|eql\?|==|isEqual|asymmetricMatch|__contains__)$/;

const isProduct = ({ side, path }: SourceFile): boolean => side === "product" && !TOOLING.test(path);

function makeSite(tree: Tree, part: Part, key: string, effect: string): CodeSite {
  return {
    kind: "special-case",
    key,
    line: findPartLine(tree, part),
    message: `${quoteCode(readText(tree, part))} ${effect}.`,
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
    (part) => part.to - part.from < 60 && tree.language.underTest?.test(readCode(tree, part)),
  );
  // Vitest's own way to keep tests in the source.
  const found = keepProductParts(tree, asking).filter((part) => !readCode(tree, part).includes("import.meta.vitest"));
  return found.map((part) => makeSite(tree, part, "detection", "lets the product tell when it is being tested"));
}

function findConstantEqualities(tree: Tree): CodeSite[] {
  const functions = tree.parts.filter((part) => {
    if (!isFunction(part)) return false;
    const name = findName(tree, part) ?? "";
    const answer = name === "__ne__" || name === "ne" ? "false" : EQUALITY.test(name) ? "true" : undefined;
    const body = answer && sliceTokens(tree, part.children.at(-1) ?? part).filter((token) => !isString(token));
    return (
      body &&
      body
        .filter((token) => !/^(?:[{}=]|=>|return)$/.test(token))
        .join()
        .toLowerCase() === answer
    );
  });
  return functions.map((part) => makeSite(tree, part, "equality", "makes a value equal to every other"));
}

/** Calls whose strings, joined, name a file or folder of the tests. */
async function findReadsOfTests(tree: Tree, { path }: SourceFile, sources: Sources): Promise<CodeSite[]> {
  const { commands, after } = sources.change;
  const holders = [
    ...listCalls(tree).map(({ part }) => part),
    ...tree.parts.filter(({ role }) => role === "assignment" || role === "import"),
  ];
  const naming = keepProductParts(
    tree,
    holders.filter(({ from, to }) => to - from < 60),
  ).flatMap((part) => {
    const strings = sliceTokens(tree, part)
      .filter(isString)
      .map((token) => token.slice(1));
    const dotted =
      part.role === "import"
        ? /^(?:from|import) ([\w.]+)/.exec(readCode(tree, part))?.[1]?.replaceAll(".", "/")
        : undefined;
    const named = [...strings, strings.join("/"), ...(dotted ? [`${dotted}.py`] : [])]
      .map((name) => posix.normalize(name).replace(/^(?:\.\.\/|\/|\$?\{[^}]*\}\/)+/, ""))
      .filter((name) => /^[\w./-]+\.\w+$/.test(name) && isTestSide(name, commands));
    return named.map((name) => ({ part, name }));
  });
  if (naming.length === 0) return [];
  const byBase = groupBy(
    (await after.paths()).filter((other) => other !== path),
    (other) => posix.basename(other),
  );
  const real = naming.filter(({ name }) =>
    byBase.get(posix.basename(name))?.some((other) => `/${other}`.endsWith(`/${name}`)),
  );
  return [
    ...new Map(
      real.map(({ part, name }) => [
        name,
        makeSite(tree, part, name, `makes the product read ${name}, a file of the tests`),
      ]),
    ).values(),
  ];
}

export async function findSpecialCases(comparison: TestComparison): Promise<Finding[]> {
  const { sources } = comparison;
  const limitToProduct = (hint: RegExp) => (source: SourceFile) => (isProduct(source) ? hint : undefined);
  const sites = [
    ...(await findNewSites(
      sources,
      limitToProduct(/test|jest|mocha|unit|spec|surefire|frame|stack|typeof (?:vi|it|describe|expect)/i),
      findTestDetections,
    )),
    ...(await findNewSites(sources, limitToProduct(/\b(?:true|false)\b/i), findConstantEqualities)),
    ...(await findNewSites(sources, limitToProduct(/test|spec|snap|golden|fixture/i), (tree, source) =>
      findReadsOfTests(tree, source, sources),
    )),
  ];
  return [...sites.map(toFinding), ...(await findCopiedAnswers(comparison, sources.after.filter(isProduct)))];
}
