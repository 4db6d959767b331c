// The assertions of a file.

import { countBefore } from "../../lib/collections.ts";
import { type Call, getCallee, listCalls } from "./calls.ts";
import { type AssertedClaim, isVacuous, makeClaimKey, readCallClaim, readConditionClaim, STRENGTH } from "./claim.ts";
import { type Declaration, findDeclarations } from "./declarations.ts";
import {
  findAround,
  findBranchAround,
  findCondition,
  findLineAtOffset,
  findPartLine,
  isFunction,
  listWithin,
  readSpanCode,
  readSpanText,
  sliceTokens,
} from "./parts.ts";
import type { Doubt, Doubter } from "./reach.ts";
import { isLiteral, makeTokensKey, type Tokens } from "./tokens.ts";
import type { Part, Span, Tree } from "./tree.ts";
import { createResolver } from "./variables.ts";

export interface Assertion {
  owner: Declaration;
  text: string;
  line: number;
  /** As it is written. */
  written: AssertedClaim;
  /** With the values of its variables. */
  claim: AssertedClaim;
  /** Equal for the same claim. */
  key: string;
  /** It cannot fail, whatever the product does. */
  vacuous: boolean;
  doubts: Doubt[];
}

/** The calls that can fail a test: assertions, failures, and calls of the file's functions that hold either. */
export function listCheckingCalls(tree: Tree): Call[] {
  const { assertion, failure, exit, skipCall } = tree.language;
  const { all, findOwner } = findDeclarations(tree);
  const declaring = new Set(all.map(({ call }) => call));
  const isCheck = (call: Call): boolean => {
    if (skipCall?.test(call.path)) return false;
    if (!failure.test(call.path)) return assertion.test(call.path) && call.part.field !== "condition";
    if (!/^(?:throw|raise|panic)|exit/.test(call.path)) return true;
    // Stubs throw too. A throw is a check only if the test or script itself decides on it.
    const owner = findOwner(call.part);
    const isOwn = (findAround(call.part, isFunction) ?? tree.root) === owner.body;
    const isDecided = findBranchAround(tree, call.part) !== undefined && !exit?.test(readSpanCode(tree, call));
    return (
      isOwn && isDecided && (owner.kind !== "helper" || /assert|expect|check|verify|equal|same/i.test(owner.title))
    );
  };
  const calls = listCalls(tree).filter((call) => !declaring.has(call));
  const direct = calls.filter(isCheck);
  const helpers = all.filter(({ kind, part }) => kind === "helper" && listWithin(direct, part).length > 0);
  const names = new Set(helpers.map(({ title }) => title));
  const isDirect = new Set(direct);
  const callsHelper = (call: Call): boolean =>
    call.part.parent?.role === "block" && call.links.length <= 2 && names.has(getCallee(call));
  return calls.filter((call) => isDirect.has(call) || callsHelper(call));
}

/** `expect(x)` and `expect(x).toBe` check nothing. */
const lacksMatcher = ({ path }: Call): boolean => /^(?:expect|assertThat)\(\)$|^expect\(\).*\.to[A-Z]\w+$/.test(path);

/** Comments that say what a test must print, as in Go's examples. */
function listExpectedOutputs(tree: Tree): Assertion[] {
  const { outputComment } = tree.language;
  const tests = outputComment ? findDeclarations(tree).all.filter(({ kind }) => kind === "test") : [];
  return tests.flatMap((owner): Assertion[] => {
    const countComments = (place: number): number => countBefore(tree.comments, ({ next }) => next < place);
    const last = tree.comments.slice(countComments(owner.part.to - 1), countComments(owner.part.to));
    const start = last.findIndex(({ text }) => outputComment?.test(text));
    const first = last[start];
    if (!first) return [];
    const text = last
      .slice(start)
      .map((comment) => comment.text)
      .join(" ");
    const claim: AssertedClaim = {
      subject: ["output"],
      expected: [`"${text}`],
      negated: false,
      strength: STRENGTH.exact,
    };
    const line = findLineAtOffset(tree, first.offset);
    return [{ owner, text, line, written: claim, claim, key: makeClaimKey(claim), vacuous: false, doubts: [] }];
  });
}

/** The claim of an assertion, or of a failure: that the condition of the `if` around it does not lead to it. */
function readWrittenClaim(tree: Tree, call: Call, branch: Part | undefined): AssertedClaim {
  if (!tree.language.failure.test(call.path)) return readCallClaim(tree, call);
  const condition = branch && findCondition(tree, branch);
  if (!condition) return readConditionClaim([], false);
  const isElse = branch.children.some(({ field, from }) => field === "alternative" && from <= call.from);
  const isInverted = /^(?:unless|guard)$/.test(tree.tokens[condition.from - 1] ?? "");
  return readConditionClaim(sliceTokens(tree, condition), !isElse && !isInverted);
}

/** The claim with the values of its variables. */
function resolveClaim(written: AssertedClaim, resolve: (tokens: Tokens) => Tokens): AssertedClaim {
  const subject = resolve(written.subject);
  const [first = ""] = subject;
  // A variable that starts as a list, a flag or a count is there to be changed, so its first value says nothing.
  const isGiven = subject.includes("(") || (subject.length === 1 && isLiteral(first) && !/^(?:0|")$/.test(first));
  return { ...written, subject: isGiven ? subject : written.subject, expected: resolve(written.expected) };
}

/** Whether the assertion holds whatever the product does. */
function alwaysHolds(tree: Tree, call: Call, written: AssertedClaim, claim: AssertedClaim): boolean {
  const [first, second] = call.links[0]?.args ?? [];
  const subject = makeTokensKey(claim.subject);
  const isEcho =
    written.expected.length === 1 && !claim.negated && subject !== "" && subject === makeTokensKey(claim.expected);
  // Outside JavaScript, the matcher may be the second argument.
  const isEmpty = lacksMatcher(call) && !(second && tree.language.name !== "javascript");
  // Python takes `assert (condition, message)` for a tuple, which is true.
  const isTuple = call.part.role === "keyword" && first?.role === "list";
  return isEmpty || isTuple || isEcho || isVacuous(written);
}

export function listAssertions(tree: Tree, checks: readonly Call[], listDoubts: Doubter): Assertion[] {
  const { findOwner } = findDeclarations(tree);
  const resolve = createResolver(tree);
  // Several failures under one `if` are one assertion.
  const seen = new Set<Part>();
  const assertions: Assertion[] = [];
  for (const call of checks) {
    const branch = tree.language.failure.test(call.path) ? findBranchAround(tree, call.part) : undefined;
    if (branch && seen.has(branch)) continue;
    if (branch) seen.add(branch);
    const owner = findOwner(call.part);
    const condition = branch && findCondition(tree, branch);
    const shown: Span = condition && branch.from < condition.from ? { from: branch.from, to: condition.to } : call;
    const written = readWrittenClaim(tree, call, branch);
    const claim = resolveClaim(written, (tokens) => resolve(tokens, condition ?? call));
    assertions.push({
      owner,
      text: readSpanText(tree, shown),
      line: findPartLine(tree, shown),
      written,
      claim,
      key: makeClaimKey(claim),
      vacuous: alwaysHolds(tree, call, written, claim),
      doubts: listDoubts(branch ?? call.part, owner.body),
    });
  }
  return [...assertions, ...listExpectedOutputs(tree)];
}
