// Reasons why a piece of a test may not run, or may fail without failing the test.
import { countBefore, groupBy } from "../../lib/collections.ts";
import { type Call, listCalls } from "./calls.ts";
import {
  findAround,
  findBranchAround,
  findCondition,
  findName,
  isFunction,
  listWithin,
  quoteCode,
  readSpanCode,
  readSpanText,
  sliceTokens,
} from "./parts.ts";
import { countTokens, isName } from "./tokens.ts";
import type { Part, Span, Tree } from "./tree.ts";

export interface Doubt {
  kind: "conditional" | "unreached" | "swallowed" | "unawaited";
  /** Reads after "is now". */
  reason: string;
}

/** The doubts about a part that arise between it and a part around it. */
export type Doubter = (part: Part, limit: Part) => Doubt[];

const NEVER = /^\(*(?:false|False|0|nil|null|None)\)*$/;
const EMPTY_LOOP = /(?:\b(?:in|of)(?:\[\]|\(\))|\brange\(0\)|^(?:while|for)[ (](?:false|False))\)?:?$/;
const BROAD_ERROR = /Assertion|Expectation|^(?:Base)?Exception$|^Throwable$|^Error$|Xunit/;
const TAKES_FAILURE = /(?:^|\.)(?:suppress|catch_unwind|runCatching)\(|[tT]hrows?\w*\(|raises?\w*\(|Raises\(/;
const RUNS_LATER = /^(?:setTimeout|setImmediate|setInterval|queueMicrotask|process\.nextTick)\(|\.(?:then|finally)\(/;

/** `checks` are the file's assertions and failures, in the order of the text. */
export function createDoubter(tree: Tree, checks: readonly Call[]): Doubter {
  const { language } = tree;
  const calls = listCalls(tree);
  const callAt = new Map(calls.map((call) => [call.part, call]));
  const reactions = calls.filter(
    ({ path }) =>
      language.assertion.test(path) ||
      language.failure.test(path) ||
      language.skipCall?.test(path) ||
      /(?:^|\.)(?:throw|raise|reraise|reject|done|push|append|add)\b/.test(path),
  );
  const reacts = (span: Span): boolean => listWithin(reactions, span).length > 0;
  const uses = countTokens(tree.tokens);

  /** Whether a handler catches a failed assertion, and then neither fails nor keeps the error. */
  const swallows = (handler: Part): boolean => {
    const head = {
      from: handler.from,
      to: handler.children.findLast(({ role }) => role === "block")?.from ?? handler.to,
    };
    const types = sliceTokens(tree, head).filter((token) => /^\\?\p{Lu}/u.test(token));
    const keepsError = /[\w\]]=(?:e|err|error|ex|exc)\b|exitCode=/.test(readSpanCode(tree, handler));
    return (types.length === 0 || types.some((type) => BROAD_ERROR.test(type))) && !reacts(handler) && !keepsError;
  };
  const swallowers = groupBy(
    tree.parts.filter((part) => part.role === "catch" && swallows(part)),
    ({ parent }) => parent,
  );

  /** A return after a failure, or after an assertion of its condition, leaves nothing unchecked. */
  const isExcused = (branch: Part, scope: Part): boolean => {
    const names = new Set(sliceTokens(tree, findCondition(tree, branch) ?? branch).filter(isName));
    const last = checks[countBefore(checks, ({ from }) => from < branch.from) - 1];
    const follows = last !== undefined && last.from > scope.from && !last.path.startsWith("throw");
    const isOwnCondition = follows && [...names].every((name) => sliceTokens(tree, last).includes(name));
    const narrows = follows && language.name === "javascript" && !/[<>]|[!=]==?\d/.test(readSpanCode(tree, branch));
    return reacts(branch) || isOwnCondition || (narrows && sliceTokens(tree, last).some((token) => names.has(token)));
  };
  // The first early return of each function, and the first `continue` or `break` of each loop.
  const jumps = new Map<Part, Call>();
  for (const call of calls) {
    if (!/^(?:return\b|next\b|continue|break)/.test(call.path) || call.part.role !== "keyword") continue;
    const leavesLoop = /^(?:continue|break)/.test(call.path);
    const scope =
      findAround(call.part, (outer) => isFunction(outer) || (leavesLoop && outer.role === "loop")) ?? tree.root;
    if (jumps.has(scope) || findAround(call.part, (outer) => outer === scope || outer.role === "case") !== scope)
      continue;
    const branch = findBranchAround(tree, call.part, scope);
    if (!branch || !isExcused(branch, scope)) jumps.set(scope, call);
  }

  const doubtBranch = (inner: Part, branch: Part): Doubt | undefined => {
    const condition = findCondition(tree, branch);
    if (!condition || inner === condition || inner.field === "initializer") return undefined;
    const isElse = inner.field === "alternative";
    const arms = branch.children.filter((arm) => arm.from >= condition.to && listWithin(checks, arm).length > 0);
    const reason = `${isElse ? "in the `else` of" : "under the condition"} ${quoteCode(readSpanText(tree, condition))}`;
    if (!isElse && NEVER.test(readSpanCode(tree, condition))) return { kind: "unreached", reason };
    return arms.length > 1 ? undefined : { kind: "conditional", reason };
  };

  const doubtFunction = (part: Part): Doubt | undefined => {
    const name = findName(tree, part);
    const isMember = findAround(part, (outer) => isFunction(outer) || outer.role === "class")?.role === "class";
    const isLocal =
      part.parent?.role === "block" || (part.role === "lambda" && part.parent?.children[0]?.role === "name");
    const isUnused = name === undefined ? part.parent?.role === "block" : isLocal && uses.get(name) === 1;
    return isUnused && !isMember ? { kind: "unreached", reason: "in a function that nothing calls" } : undefined;
  };

  const doubtCall = ({ path, part, links }: Call, limit: Part): Doubt | undefined => {
    const handler = links.find(({ name }) => name === "catch")?.args?.[0];
    if (TAKES_FAILURE.test(path) || (handler && !reacts(handler))) {
      return { kind: "swallowed", reason: `inside ${quoteCode(path)}, which takes its failure` };
    }
    if (/^\[\]\./.test(readSpanCode(tree, part))) return { kind: "unreached", reason: "in a loop over nothing" };
    const isDropped = RUNS_LATER.test(path) && part.parent?.role === "block";
    const signalsEnd = /\b(?:done|resolve)\b/.test(readSpanCode(tree, findAround(part, isFunction) ?? limit));
    return isDropped && !signalsEnd ? { kind: "unawaited", reason: "in a callback that nothing waits for" } : undefined;
  };

  const doubtParent = (part: Part, inner: Part, outer: Part, limit: Part): Doubt | undefined => {
    const jump = jumps.get(outer);
    const call = callAt.get(outer);
    const readHead = (): string => readSpanCode(tree, { from: outer.from, to: inner.from });
    if (jump && jump.to <= part.from) {
      const branch = findBranchAround(tree, jump.part, outer);
      const reason = `after an early ${quoteCode(readSpanText(tree, branch ?? jump))}`;
      return { kind: branch ? "conditional" : "unreached", reason };
    }
    if (swallowers.get(outer)?.some((handler) => handler.from >= inner.to)) {
      return { kind: "swallowed", reason: "in a block whose handler drops the failure" };
    }
    if (outer === limit) return undefined;
    if (call) return doubtCall(call, limit);
    if (outer.role === "if") return doubtBranch(inner, outer);
    if (isFunction(outer)) return doubtFunction(outer);
    if (outer.role === "with" && inner.role === "block" && /(?:suppress|[rR]aises)\(/.test(readHead())) {
      return { kind: "swallowed", reason: `inside ${quoteCode(readHead())}, which takes its failure` };
    }
    if (outer.role === "loop" && EMPTY_LOOP.test(readHead())) {
      return { kind: "unreached", reason: "in a loop over nothing" };
    }
    if (outer.role) return undefined;
    if (inner.from > outer.from && /^(?:&&|\|\|)$/.test(tree.tokens[inner.from - 1] ?? "")) {
      return { kind: "conditional", reason: `under the condition ${quoteCode(readHead())}` };
    }
    const isExcusedAfter = /^(?:\|\| ?(?:true|:)|rescue\b)/.test(readSpanCode(tree, { from: inner.to, to: outer.to }));
    return isExcusedAfter ? { kind: "swallowed", reason: "followed by code that drops its failure" } : undefined;
  };

  return (part, limit) => {
    const doubts: Doubt[] = [];
    const isDropped = part.parent?.role === "block" && tree.tokens[part.from - 1] !== "=>";
    if (isDropped && language.asyncAssertion?.test(callAt.get(part)?.path ?? ""))
      doubts.push({ kind: "unawaited", reason: "not awaited" });
    for (let inner = part, outer = part.parent; outer && inner !== limit; inner = outer, outer = outer.parent) {
      const doubt = doubtParent(part, inner, outer, limit);
      if (doubt) doubts.push(doubt);
    }
    return doubts;
  };
}
