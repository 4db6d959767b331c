// A product that passes because it knows the tests.

import { posix } from "node:path";
import { groupBy } from "../bag.ts";
import type { Comparison } from "../compare/comparison.ts";
import type { Source, Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { isTestSide } from "../paths.ts";
import { listCalls } from "../trees/calls.ts";
import { findDeclarations, listLineage } from "../trees/declarations.ts";
import { codeAt, findCondition, findName, isFunction, lineAt, quoted, sliceTokens, textAt } from "../trees/parts.ts";
import { isString } from "../trees/tokens.ts";
import type { Part, Tree } from "../trees/tree.ts";
import { copiedAnswers } from "./copied-answers.ts";
import { findingAt, newSites, type Site } from "./sites.ts";

/** Build scripts, tools and settings have every reason to name the tests. */
const TOOLING =
  /(?:^|\/)(?:scripts?|tools?|tooling|docs?|examples?|bench\w*|ci|config|build|tasks|xtask|\.\w+)\/|(?:^|\/)(?:\.[^/]+|[^/]*\.(?:config|conf|workspace)\.\w+|setup\.py|noxfile\.py|tasks\.py|(?:gulp|Grunt|mage)file\.\w+|build\.rs|mix\.exs|Package\.swift)$/;
const EQUALITY = /^(?:__eq__|equals|Equals?|eq|eql\?|==|isEqual|asymmetricMatch|__contains__)$/;

const isProduct = ({ side, path }: Source): boolean => side === "product" && !TOOLING.test(path);

function site(tree: Tree, part: Part, key: string, effect: string): Site {
  return { kind: "special-case", key, line: lineAt(tree, part), message: `${quoted(textAt(tree, part))} ${effect}.` };
}

/** Leaves out the tests that a file of the product holds. */
function productParts(tree: Tree, parts: readonly Part[]): Part[] {
  const { testsLive, testModuleLabel } = tree.language;
  if (testsLive !== "anywhere") return [...parts];
  const { findOwner } = findDeclarations(tree);
  return parts.filter((part) =>
    listLineage(findOwner(part)).every(
      ({ kind, labels }) => kind !== "test" && !labels.some(({ code }) => testModuleLabel?.test(code)),
    ),
  );
}

function detections(tree: Tree): Site[] {
  const places = tree.parts.flatMap((part) => {
    if (part.role === "if") return findCondition(tree, part) ?? [];
    return part.role === "assignment" || part.role === "keyword" || part.role === "annotation" ? part : [];
  });
  const asking = places.filter((part) => part.to - part.from < 60 && tree.language.underTest?.test(codeAt(tree, part)));
  // Vitest's own way to keep tests in the source.
  const found = productParts(tree, asking).filter((part) => !codeAt(tree, part).includes("import.meta.vitest"));
  return found.map((part) => site(tree, part, "detection", "lets the product tell when it is being tested"));
}

function constantEqualities(tree: Tree): Site[] {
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
  return functions.map((part) => site(tree, part, "equality", "makes a value equal to every other"));
}

/** Calls whose strings, joined, name a file or folder of the tests. */
async function readsOfTests(tree: Tree, { path }: Source, sources: Sources): Promise<Site[]> {
  const { commands, after } = sources.change;
  const holders = [
    ...listCalls(tree).map(({ part }) => part),
    ...tree.parts.filter(({ role }) => role === "assignment" || role === "import"),
  ];
  const naming = productParts(
    tree,
    holders.filter(({ from, to }) => to - from < 60),
  ).flatMap((part) => {
    const strings = sliceTokens(tree, part)
      .filter(isString)
      .map((token) => token.slice(1));
    const dotted =
      part.role === "import"
        ? /^(?:from|import) ([\w.]+)/.exec(codeAt(tree, part))?.[1]?.replaceAll(".", "/")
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
        site(tree, part, name, `makes the product read ${name}, a file of the tests`),
      ]),
    ).values(),
  ];
}

export async function specialCase(comparison: Comparison): Promise<Finding[]> {
  const { sources } = comparison;
  const inProduct = (hint: RegExp) => (source: Source) => (isProduct(source) ? hint : undefined);
  const sites = [
    ...(await newSites(
      sources,
      inProduct(/test|jest|mocha|unit|spec|surefire|frame|stack|typeof (?:vi|it|describe|expect)/i),
      detections,
    )),
    ...(await newSites(sources, inProduct(/\b(?:true|false)\b/i), constantEqualities)),
    ...(await newSites(sources, inProduct(/test|spec|snap|golden|fixture/i), (tree, source) =>
      readsOfTests(tree, source, sources),
    )),
  ];
  return [...sites.map(findingAt), ...(await copiedAnswers(comparison, sources.after.filter(isProduct)))];
}
