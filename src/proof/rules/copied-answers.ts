// The inputs and the expected value of an existing test, newly written into the product as a branch or an entry.
import { groupByEach } from "../../lib/collections.ts";
import { nameInMessage, type TestComparison } from "../compare/comparison.ts";
import { listBareLiterals, listConstants } from "../compare/gains.ts";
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
  readSpanText,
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
  /** The function around it. A table outside any function has all the functions of its file. */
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

/** The constants that the code returns, assigns or prints. Empty if it computes its value. */
function readAnswer(tokens: Tokens): string[] {
  const start = tokens.findIndex((token) => /^(?:return|=|echo)$/.test(token));
  const value = tokens.slice(start + 1);
  const isComputed = value.some(
    (token, at) => isName(token) && !/^(?:\p{Lu}|new$|break$|vec$|to_|into$)/u.test(token) && value[at + 1] !== ":",
  );
  return isComputed ? [] : listConstants(value);
}

/** What the branch asks, and what it then answers. A function's own `return` asks nothing. */
function splitBranch(tree: Tree, part: Part): { question: Tokens; answer: Tokens } | undefined {
  const { role, children } = part;
  const first = children[0];
  const last = children.at(-1);
  if (!first || !last) return undefined;
  if (role === "keyword") {
    const outer = part.parent?.parent;
    const endsFunction = tree.tokens[part.from] === "return" && outer && isFunction(outer);
    return endsFunction ? { question: [], answer: sliceTokens(tree, last) } : undefined;
  }
  if (role === "if") {
    const condition = findCondition(tree, part) ?? first;
    const answer = children.find((child) => child !== condition && child.field !== "initializer");
    return answer && { question: sliceTokens(tree, condition), answer: sliceTokens(tree, answer) };
  }
  const isRow = role === "list" && part.parent?.role === "list";
  if (first === last || (role !== "case" && !isRow)) return undefined;
  const split = isRow ? last.from : (children[1] ?? last).from;
  return { question: tree.tokens.slice(part.from, split), answer: tree.tokens.slice(split, part.to) };
}

/** The branches that have a literal on a line which `hasLine` accepts. */
async function listBranches(source: SourceFile, hasLine: (line: number) => boolean): Promise<Branch[]> {
  const tree = await source.readTree();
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
    const { question, answer } = sides;
    const owner = findAround(part, isNamedFunction);
    // In a table outside any function, a bare key such as `small:` is an input too.
    const isBareKey = part.role === "case" && question.length === 2 && isName(question[0] ?? "") && !owner;
    const branch = {
      file: source.path,
      line: findPartLine(tree, part),
      text: readSpanText(tree, part),
      functions: owner ? [findName(tree, owner) ?? ""] : all,
      inputs: isBareKey ? question.slice(0, 1) : listBareLiterals(question),
      isExact: !question.some((token) => /^(?:[<>]=?|!==?|%)$/.test(token)),
      outputs: readAnswer(answer),
    };
    const isTelling =
      branch.outputs.some((value) => !isOrdinary(value)) ||
      (part.role === "if" && branch.isExact && !branch.inputs.every(isOrdinary));
    return isTelling && (part.role === "keyword" || part.role === "if" || branch.inputs.length > 0) ? [branch] : [];
  });
}

/** The branches that the change adds. One that was only reformatted or reworded keeps its values, and is not new. */
async function listNewBranches(source: SourceFile, sources: Sources): Promise<Branch[]> {
  const added = sources.getAddedLines(source);
  if (![...added.values()].some((line) => /["'`\d]/.test(line))) return [];
  const branches = await listBranches(source, (line) => added.has(line));
  const earlier = sources.findEarlier(source);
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
      inputs: listBareLiterals(claim.subject),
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
  const hasTellingInput = !asked.every(isOrdinary);
  if (!answers || outputs.every(isOrdinary))
    return isCalled && asksAll && (answers || asked.length > 1) && hasTellingInput;
  if (asksInputs) return isCalled || hasTellingInput;
  const isNumeric = outputs.every((value) => /^-?[\d.]+$/.test(value));
  return isCalled && inputs.length > 0 && (isNumeric || asked.length === 0);
}

const listTellingValues = ({ inputs, outputs }: Branch): string[] =>
  [...outputs, ...inputs].filter((value) => !isOrdinary(value));

/** The units of the unchanged test files that name a branch's first value or its function. */
async function findUnchangedUnits(branches: readonly Branch[], sources: Sources): Promise<Unit[]> {
  const values = branches.flatMap((branch) => listTellingValues(branch).slice(0, 1));
  const texts = values.map((value) => value.split("\n")[0]?.slice(0, 80) ?? "");
  const calls = branches.flatMap(({ functions }) => (functions.length === 1 ? `${functions[0]}(` : []));
  const files = await sources.findTestsHolding([...new Set([...texts, ...calls])].filter(Boolean));
  return gather(files, (source) => source.readUnits());
}

export async function findCopiedAnswers(
  { sources, kept }: TestComparison,
  products: readonly SourceFile[],
): Promise<Finding[]> {
  const added = await gather(products, (source) => listNewBranches(source, sources));
  if (added.length === 0) return [];
  const branches = added.slice(0, MOST_BRANCHES);
  const units = [...kept.map(({ old }) => old), ...(await findUnchangedUnits(branches, sources))];
  const examples = units.filter(({ kind }) => kind !== "helper").flatMap(listExamples);
  const byValue = groupByEach(examples, ({ inputs, outputs }) => new Set([...inputs, ...outputs]));
  const byLine = new Map<string, Finding>();
  for (const branch of branches) {
    const values = listTellingValues(branch).slice(0, 3);
    const candidates = values.flatMap((value) => byValue.get(value) ?? []);
    const example = candidates.find((candidate) => isCopied(branch, candidate));
    if (!example) continue;
    const { file, line, text } = branch;
    const message = `${quoteCode(text)} has the values of ${quoteCode(example.text)} in ${nameInMessage(example.test)} (${example.test.file}).`;
    const place = `${file}:${line}`;
    // The outermost branch of a line comes first, and is the one to quote.
    if (!byLine.has(place)) byLine.set(place, { kind: "special-case", file, line, message });
  }
  return [...byLine.values()];
}
