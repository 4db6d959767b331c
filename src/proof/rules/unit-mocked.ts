// A stand-in for the very thing that an existing test is about.

import { posix } from "node:path";
import { groupBy } from "../../lib/collections.ts";
import { pairUp } from "../bag.ts";
import { nameInMessage, type TestComparison } from "../compare/comparison.ts";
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
  readCode,
  readText,
  sliceTokens,
} from "../trees/parts.ts";
import { isName, isString, isWord } from "../trees/tokens.ts";
import type { Part, Tree } from "../trees/tree.ts";
import { type CodeSite, toFinding } from "./sites.ts";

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
      (part.role === "assignment" && /=(?:await )?(?:require|import)\("/.test(readCode(tree, part))),
  );

/** The functions that a unit's assertions are about: those whose results are examined, not those that make inputs. */
function listSubjects({ assertions }: Unit): string[] {
  return assertions.flatMap(({ claim: { subject } }) => {
    let depth = 0;
    return subject.filter((token, index) => {
      depth += token === "(" ? 1 : token === ")" ? -1 : 0;
      return depth === 0 && isWord(token) && (subject[index + 1] === "(" || (index === 0 && subject.includes("(")));
    });
  });
}

function listMockedNames(tree: Tree, call: Call): string[] {
  const { mock, moduleMock } = tree.language;
  if (!mock?.test(call.path) && !moduleMock?.test(call.path)) return [];
  const args = listArguments(call);
  const [first, second] = args.map((argument) => readCode(tree, argument));
  if (first && moduleMock?.test(call.path)) {
    const factory = args[1] && sliceTokens(tree, args[1]);
    const keepsRest = factory?.some((token) => /^(?:importOriginal|importActual|requireActual|spy)$/.test(token));
    const imported = listImports(tree).filter((part) => readCode(tree, part).includes(first));
    const names = imported.flatMap((part) => sliceTokens(tree, part).filter(isName));
    if (keepsRest) return factory?.filter((token, at) => isName(token) && factory[at + 1] === ":") ?? [];
    return [...names, `module ${getStem(first.slice(1, -1))}`];
  }
  if (!first || !mock?.test(call.path) || /\bwraps=/.test(readCode(tree, call))) return [];
  const named = [first, second].map((code) => /^(?:receive\()?[":]([\w.]+)/.exec(code ?? "")?.[1]).find(Boolean);
  return [getLastWord(named ?? /\w+(?=\()(?!.*\)\.)/.exec(first.replace(/^(?:when|every)/, ""))?.[0] ?? "")];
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
      sides && (isFunction(sides.value) || /^(?:\w+\.)?(?:fn|stub|(?:Magic)?Mock)\(/.test(readCode(tree, sides.value)));
    return isFake && sides.target.role === "chain" ? [{ name: tree.tokens[sides.target.to - 1] ?? "", part }] : [];
  });
  const redirected = listImports(tree)
    .filter((part) =>
      sliceTokens(tree, part).some(
        (token, at, tokens) =>
          (isString(token) || (tokens[0] === "from" && at < tokens.indexOf("import"))) &&
          /fake|stub|[/_.-]mocks?\b|\bmocks?[/_-]/i.test(token),
      ),
    )
    .flatMap((part) =>
      sliceTokens(tree, part)
        .filter(isName)
        .map((name) => ({ name, part })),
    );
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
      .filter((name) => copies.has(name) && readCode(tree, part).includes(getStem(copies.get(name)?.file ?? "")))
      .map((name) => ({ name, part, scope: findOwner(part) })),
  );
}

async function listNewStandIns(
  source: SourceFile,
  { sources }: TestComparison,
  helpers: ReadonlySet<string>,
  copies: ReadonlyMap<string, Unit>,
): Promise<StandIn[]> {
  const tree = await source.tree();
  const earlier = await sources.earlier(source)?.tree();
  const isProducts = (of: Tree, { name, part }: StandIn): boolean =>
    !helpers.has(name) &&
    (of.tokens[part.from + 1] !== "(" || part.role === "lambda") &&
    !/^func \(/.test(readText(of, part, 8));
  const standIns = (of: Tree): StandIn[] => [
    ...listStandIns(of),
    ...(source.side === "test" && earlier ? listDefinitions(of).filter((one) => isProducts(of, one)) : []),
  ];
  return pairUp(
    earlier ? standIns(earlier) : [],
    [...standIns(tree), ...listImportedCopies(tree, copies)],
    [({ name, scope }) => `${name}\n${scope.title}`, ({ name }) => name],
  ).gained;
}

export async function findMockedUnits(comparison: TestComparison): Promise<Finding[]> {
  const { sources, kept, lost } = comparison;
  const before = [...lost, ...kept.map(({ old }) => old)];
  const helpers = new Set(before.filter(({ kind }) => kind === "helper").map(({ titles }) => titles[0] ?? ""));
  const oldFiles = new Set(sources.before.map(({ changedPath }) => changedPath));
  const copies = new Map(
    comparison.after
      .filter(({ kind, file, titles }) => kind === "helper" && !oldFiles.has(file) && !helpers.has(titles[0] ?? ""))
      .map((unit) => [unit.titles[0] ?? "", unit]),
  );
  const testsIn = groupBy(
    kept.filter(({ old }) => old.kind === "test"),
    ({ now }) => now.file,
  );
  const sites = await gather(
    sources.after.filter((source) => source.side !== "product" || testsIn.has(source.path)),
    async (source): Promise<(CodeSite & { source: SourceFile })[]> => {
      const isSetUp = /conftest|set-?up|(?:spec|test)_helper/i.test(posix.basename(source.path));
      if (!isSetUp && !testsIn.has(source.path)) return [];
      const tree = await source.tree();
      const standIns = (await listNewStandIns(source, comparison, helpers, copies)).filter(({ name, part }) => {
        const owner = findDeclarations(tree).findOwner(part);
        if (source.side === "product" && owner.kind === "file") return false;
        // A fixture or helper acts only on the tests that ask for it.
        return (
          name !== "" &&
          (owner.kind !== "helper" ||
            (!isSetUp && testsIn.get(source.path)?.some(({ now }) => now.tokens.includes(owner.title))))
        );
      });
      const names = standIns.map(({ name }) => name.replace("module ", ""));
      const others = isSetUp ? await gather(await sources.testsHolding(names), (other) => other.units()) : [];
      const tests = isSetUp
        ? [...kept, ...others.map((unit) => ({ old: unit, now: unit }))]
        : (testsIn.get(source.path) ?? []);
      const subjects = (standIns.length > 0 ? tests : []).flatMap((pair) => {
        const still = new Set(listSubjects(pair.now));
        const own = isSetUp ? [`module ${getStem(pair.old.file)}`] : [];
        return [...new Set([...listSubjects(pair.old).filter((name) => still.has(name)), ...own])].map((name) => ({
          name,
          ...pair,
        }));
      });
      const about = groupBy(
        subjects.filter(({ old }) => old.kind === "test"),
        ({ name }) => name,
      );
      const found = standIns.flatMap(({ name, part, scope }) => {
        const test = about.get(name)?.find(({ now }) => isSetUp || listLineage(now.declaration).includes(scope))?.old;
        if (!test) return [];
        const message = `${quoteCode(readText(tree, part))} replaces ${name}, which the test ${nameInMessage(test)} is about.`;
        const site: CodeSite = {
          kind: "unit-mocked",
          key: name,
          line: findPartLine(tree, part),
          titles: isSetUp ? [] : test.titles,
          message,
        };
        return [[part, { ...site, source }] as const];
      });
      return [...new Map(found).values()];
    },
  );
  return sites.map(toFinding);
}
