// The inputs and the expected value of an existing test, newly written into the product as a branch or an entry.
import { groupBy } from "../../lib/collections.ts";
import { nameInMessage, type TestComparison } from "../compare/comparison.ts";
import { listConstants, listValues } from "../compare/gains.ts";
import { gather, type SourceFile, type Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { findDeclarations } from "../trees/declarations.ts";
import type { Unit } from "../trees/outline.ts";
import {
  findAround,
  findCondition,
  findName,
  findPartLine,
  isFunction,
  quoteCode,
  readText,
  sliceTokens,
} from "../trees/parts.ts";
import { isLiteral, isName, listCalledNames, type Tokens } from "../trees/tokens.ts";
import type { Part, Tree } from "../trees/tree.ts";

const LONGEST_BRANCH = 150;
const MOST_BRANCHES = 300;

/** A place where the product answers some inputs with a value. */
interface Branch {
  file: string;
  line: number;
  text: string;
  /** The function that it is in, or for a table outside any, those of the file. */
  functions: string[];
  inputs: string[];
  /** The inputs are compared for equality, not with a bound. */
  isExact: boolean;
  /** Empty unless the answer is a constant. */
  outputs: string[];
}

/** One call that a test makes, and what it expects. */
interface Example {
  test: Unit;
  text: string;
  called: string[];
  inputs: string[];
  outputs: string[];
}

/** Values that base cases and defaults are made of. */
const isOrdinary = (value: string): boolean => /^(?:-?1|[02]|true|false|null|\W?)$/.test(value);

function readAnswer(tokens: Tokens): string[] {
  const start = tokens.findIndex((token) => /^(?:return|=|echo)$/.test(token));
  const value = tokens.slice(start + 1);
  const isComputed = value.some(
    (token, at) => isName(token) && !/^(?:\p{Lu}|new$|break$|vec$|to_|into$)/u.test(token) && value[at + 1] !== ":",
  );
  return isComputed ? [] : listConstants(value);
}

function splitBranch(tree: Tree, part: Part): [question: Tokens, answer: Tokens] | undefined {
  const { role, children } = part;
  const first = children[0];
  const last = children.at(-1);
  if (!first || !last) return undefined;
  if (role === "keyword")
    return tree.tokens[part.from] === "return" && part.parent?.parent && isFunction(part.parent.parent)
      ? [[], sliceTokens(tree, last)]
      : undefined;
  if (role === "if") {
    const condition = findCondition(tree, part) ?? first;
    const answer = children.find((child) => child !== condition && child.field !== "initializer");
    return answer && [sliceTokens(tree, condition), sliceTokens(tree, answer)];
  }
  const isRow = role === "list" && part.parent?.role === "list";
  if (first === last || (role !== "case" && !isRow)) return undefined;
  const split = isRow ? last.from : (children[1] ?? last).from;
  return [sliceTokens(tree, { from: part.from, to: split }), sliceTokens(tree, { from: split, to: part.to })];
}

/** The branches that have a literal on a line which `hasLine` accepts. */
async function listBranches(source: SourceFile, hasLine: (line: number) => boolean): Promise<Branch[]> {
  const tree = await source.tree();
  const isNamedFunction = (part: Part): boolean => isFunction(part) && findName(tree, part) !== undefined;
  const all = tree.parts
    .filter(isNamedFunction)
    .slice(0, 50)
    .map((part) => findName(tree, part) ?? "");
  const isWanted = (part: Part): boolean =>
    sliceTokens(tree, part).some(
      (token, at) => isLiteral(token) && hasLine(findPartLine(tree, { from: part.from + at, to: part.to })),
    );
  return tree.parts.flatMap((part): Branch[] => {
    const sides = part.to - part.from < LONGEST_BRANCH ? splitBranch(tree, part) : undefined;
    if (!sides || !isWanted(part)) return [];
    if (tree.language.testsLive === "anywhere" && findDeclarations(tree).findOwner(part).kind === "test") return [];
    const [question, answer] = sides;
    const owner = findAround(part, isNamedFunction);
    const branch = {
      file: source.path,
      line: findPartLine(tree, part),
      text: readText(tree, part),
      functions: owner ? [findName(tree, owner) ?? ""] : all,
      inputs:
        part.role === "case" && question.length === 2 && isName(question[0] ?? "") && !owner
          ? question.slice(0, 1)
          : listValues(question),
      isExact: !question.some((token) => /^(?:[<>]=?|!==?|%)$/.test(token)),
      outputs: readAnswer(answer),
    };
    const isTelling =
      branch.outputs.some((value) => !isOrdinary(value)) ||
      (part.role === "if" && branch.isExact && !branch.inputs.every(isOrdinary));
    return isTelling && (part.role === "keyword" || part.role === "if" || branch.inputs.length > 0) ? [branch] : [];
  });
}

/** A branch that was only reformatted, or whose condition was reworded, has the values that it had. */
async function listNewBranches(source: SourceFile, sources: Sources): Promise<Branch[]> {
  const added = sources.addedLines(source);
  if (![...added.values()].some((line) => /["'`\d]/.test(line))) return [];
  const branches = await listBranches(source, (line) => added.has(line));
  const earlier = sources.earlier(source);
  if (!earlier || branches.length === 0) return branches;
  const makeKey = ({ functions, inputs, outputs }: Branch): string =>
    JSON.stringify([functions.length === 1 && functions, inputs, outputs]);
  const known = new Set((await listBranches(earlier, () => true)).map(makeKey));
  return branches.filter((branch) => !known.has(makeKey(branch)));
}

function listExamples(test: Unit): Example[] {
  const claims = test.assertions.map(({ text, claim }) => {
    return {
      test,
      text,
      called: listCalledNames(claim.subject),
      inputs: listValues(claim.subject),
      outputs: claim.negated ? [] : listConstants(claim.expected),
    };
  });
  const called = claims.flatMap((claim) => claim.called);
  const rows = test.rows.map(({ text, tokens }) => {
    const values = listConstants(tokens);
    return { test, text, called, inputs: values.slice(0, -1), outputs: values.slice(-1) };
  });
  return [...claims, ...rows];
}

function isCopied(branch: Branch, { called, inputs, outputs }: Example): boolean {
  const isCalled = branch.functions.some((name) => called.includes(name));
  // A key such as "10,10" holds several inputs.
  const asked = branch.inputs.flatMap((value) => (inputs.includes(value) ? value : value.split(/[\s,:|x_-]+/)));
  const asksInputs = branch.isExact && asked.length > 0 && asked.every((value) => inputs.includes(value));
  const asksAll = asksInputs && inputs.every((value) => asked.includes(value));
  const answers = outputs.length > 0 && [...outputs].sort().join("\n") === [...branch.outputs].sort().join("\n");
  if (answers && !outputs.every(isOrdinary))
    return asksInputs
      ? isCalled || !asked.every(isOrdinary)
      : isCalled && inputs.length > 0 && outputs.every((value) => /^-?[\d.]+$/.test(value) || asked.length === 0);
  return isCalled && asksAll && (answers || asked.length > 1) && !asked.every(isOrdinary);
}

export async function findCopiedAnswers(
  { sources, kept }: TestComparison,
  products: readonly SourceFile[],
): Promise<Finding[]> {
  const branches = (await gather(products, (source) => listNewBranches(source, sources))).slice(0, MOST_BRANCHES);
  const listTellingValues = ({ inputs, outputs }: Branch): string[] =>
    [...outputs, ...inputs].filter((value) => !isOrdinary(value));
  const texts = branches.flatMap((branch) =>
    listTellingValues(branch)
      .slice(0, 1)
      .map((value) => value.split("\n")[0]?.slice(0, 80) ?? ""),
  );
  const names = branches.flatMap(({ functions }) => (functions.length === 1 ? `${functions[0]}(` : []));
  const unchanged = await gather(
    await sources.testsHolding([...new Set([...texts, ...names])].filter(Boolean)),
    (source) => source.units(),
  );
  const tests =
    branches.length > 0 ? [...kept.map(({ old }) => old), ...unchanged].filter(({ kind }) => kind !== "helper") : [];
  const holding = groupBy(
    tests
      .flatMap(listExamples)
      .flatMap((example) => [...new Set([...example.inputs, ...example.outputs])].map((value) => ({ value, example }))),
    ({ value }) => value,
  );
  const findings = branches.flatMap((branch): [string, Finding][] => {
    const candidates = listTellingValues(branch)
      .slice(0, 3)
      .flatMap((value) => holding.get(value) ?? []);
    const example = candidates.find(({ example }) => isCopied(branch, example))?.example;
    if (!example) return [];
    const { file, line, text } = branch;
    const message = `${quoteCode(text)} has the values of ${quoteCode(example.text)} in ${nameInMessage(example.test)} (${example.test.file}).`;
    return [[`${file}:${line}`, { kind: "special-case", file, line, message }]];
  });
  return [...new Map(findings.toReversed()).values()].reverse();
}
