// Reads the code, the line and the surroundings of a part of a tree.
import { countBefore } from "../../lib/collections.ts";
import { toOneLine } from "../../lib/text.ts";
import { spellCode, type Tokens } from "./tokens.ts";
import type { Part, Span, Tree } from "./tree.ts";

/** Patterns look at the start of a piece of code, so that matching them costs the same however long it is. */
const TOKENS_MATCHED = 120;
const QUOTED_LENGTH = 100;

export const sliceTokens = (tree: Tree, { from, to }: Span): Tokens => tree.tokens.slice(from, to);

/** The span's start as the patterns of a language see it. See `spellCode`. */
export const readSpanCode = (tree: Tree, { from, to }: Span): string =>
  spellCode(tree.tokens.slice(from, Math.min(to, from + TOKENS_MATCHED)).map((token) => token.slice(0, 200)));

/** The source as it was written, on one line. */
export function readSpanText(tree: Tree, { from, to }: Span, limit = 2000): string {
  const start = tree.starts[from] ?? 0;
  return toOneLine(tree.text.slice(start, Math.min(tree.ends[to - 1] ?? start, start + limit * 4)), limit);
}

/** Code for a message. */
export const quoteCode = (code: string): string => `\`${toOneLine(code, QUOTED_LENGTH)}\``;

export const findLineAtOffset = (tree: Tree, offset: number): number =>
  countBefore(tree.lineStarts, (start) => start <= offset);
export const findPartLine = (tree: Tree, { from }: Span): number => findLineAtOffset(tree, tree.starts[from] ?? 0);

/** Those of the spans that begin inside the given one. The spans must be in the order of the text. */
export function listWithin<T extends Span>(spans: readonly T[], { from, to }: Span): T[] {
  const countSpans = (place: number): number => countBefore(spans, (span) => span.from < place);
  return spans.slice(countSpans(from), countSpans(to));
}

export const containsSpan = (outer: Span, inner: Span): boolean => outer.from <= inner.from && inner.to <= outer.to;

/** The nearest part around this one that passes the test. */
export function findAround(part: Part, test: (outer: Part) => boolean): Part | undefined {
  let outer = part.parent;
  while (outer && !test(outer)) outer = outer.parent;
  return outer;
}

export const isFunction = ({ role }: Part): boolean => role === "function" || role === "lambda";
export const findChild = (part: Part, field: string): Part | undefined =>
  part.children.find((child) => child.field === field);

export function findCondition(tree: Tree, branch: Part): Part | undefined {
  const followsIf = (child: Part): boolean => child.from > branch.from && tree.tokens[child.from - 1] === "if";
  return findChild(branch, "condition") ?? branch.children.find(followsIf) ?? branch.children[0];
}

/** The nearest `if` that decides whether a part runs, inside `limit` or else inside the part's function. */
export function findBranchAround(tree: Tree, part: Part, limit?: Part): Part | undefined {
  for (let inner = part, outer = part.parent; outer; inner = outer, outer = outer.parent) {
    if (limit ? outer === limit : isFunction(outer)) return undefined;
    if (outer.role === "if" && inner.field !== "initializer" && inner !== findCondition(tree, outer)) return outer;
  }
  return undefined;
}

/** What an assignment sets, and to what. Undefined for any other part. */
export function findSides(tree: Tree, part: Part): { target: Part; value: Part } | undefined {
  if (part.role !== "assignment") return undefined;
  const value = part.children.at(-1);
  const target =
    ["left", "name", "pattern"].map((field) => findChild(part, field)).find(Boolean) ?? part.children.at(-2);
  return target && value && /^:?=$/.test(tree.tokens[value.from - 1] ?? "") ? { target, value } : undefined;
}

/** The name of a function or a class. A function without one takes that of the variable which it is assigned to. */
export function findName(tree: Tree, part: Part): string | undefined {
  if (part.role === "lambda") {
    const sides = part.parent && findSides(tree, part.parent);
    return sides?.value === part ? tree.tokens[sides.target.to - 1] : undefined;
  }
  const name = findChild(part, "name") ?? part.children.find(({ role }) => role === "name");
  return name && tree.tokens[name.to - 1]?.replace(/^[`"]|`$/g, "");
}
