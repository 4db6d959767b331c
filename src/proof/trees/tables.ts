// The rows of the tables that tests run through.
import { groupBy } from "../../lib/collections.ts";
import { listCalls } from "./calls.ts";
import { type Declaration, findDeclarations } from "./declarations.ts";
import {
  containsSpan,
  findChild,
  findPartLine,
  findSides,
  isFunction,
  listWithin,
  readSpanCode,
  readSpanText,
  sliceTokens,
} from "./parts.ts";
import { isLiteral, isName, isString, type Tokens } from "./tokens.ts";
import type { Part, Span, Tree } from "./tree.ts";

export interface Row {
  /** The test that runs through the table, or else what holds it. */
  owner: Declaration;
  /** Without its title, which may be reworded freely. */
  tokens: Tokens;
  text: string;
  line: number;
  /** The runner lists each row as a test. */
  isListed: boolean;
}

interface TableUse extends Span {
  owner: Declaration;
  isListed: boolean;
  /** Names that stand for the table without being tokens of the span. */
  names?: string[];
}

/** The places where a table is named or written: in the head of a loop, before `.forEach`, or in a test's label. */
function listUses(tree: Tree, checks: readonly Span[]): TableUse[] {
  const { table } = tree.language;
  const { all, findOwner } = findDeclarations(tree);
  const tests = all.filter(({ kind }) => kind === "test").map((test) => ({ ...test.part, test }));
  const listLoopUses = (loop: Part, head: Span): TableUse[] => {
    const inner = listWithin(tests, loop)[0]?.test;
    if (!inner && listWithin(checks, loop).length === 0) return [];
    return [{ from: head.from, to: head.to, owner: inner ?? findOwner(loop), isListed: inner !== undefined }];
  };
  const loops = tree.parts
    .filter(({ role }) => role === "loop")
    .flatMap((loop) => {
      const to = (findChild(loop, "body") ?? loop.children.at(-1) ?? loop).from;
      const start = tree.tokens.slice(loop.from, to).findIndex((token) => /^(?:in|of|range|:)$/.test(token));
      return listLoopUses(loop, { from: loop.from + start + 1, to });
    });
  const declaring = new Set(all.map(({ call }) => call));
  const iterations = listCalls(tree).flatMap((call) => {
    const last = call.links.at(-1);
    const isIteration = table?.test(`.${last?.name}`) && last?.args?.some(isFunction) && !declaring.has(call);
    return last && isIteration ? listLoopUses(call.part, { from: call.from, to: last.from }) : [];
  });
  const labels = all.flatMap((owner) =>
    owner.labels
      .filter(({ code }) => table?.test(code))
      .map(
        ({ from, to, code }): TableUse => ({
          from,
          to,
          owner,
          isListed: true,
          names: code.match(/\w+/g)?.slice(1, 3) ?? [],
        }),
      ),
  );
  return [...loops, ...iterations, ...labels];
}

const TITLE_FIELD = /^"?(?:name|title|desc\w*|ids?|msg|message)$/i;

/** `leads` says that the table's first column is known to hold titles. */
function withoutTitle(tokens: Tokens, leads: boolean): Tokens {
  const hasOthers = tokens.filter(isLiteral).length > 1;
  return tokens.filter((token, index) => {
    if (!isString(token) || !hasOthers) return true;
    const isKey = index === 0 && tokens[2] === "{";
    const isFirstCell = index === 1 && (leads || /^"\w+(?: \w+){2,}/.test(token));
    return !isKey && !isFirstCell && !(tokens[index - 1] !== "," && TITLE_FIELD.test(tokens[index - 2] ?? ""));
  });
}

export function listRows(tree: Tree, checks: readonly Span[]): Row[] {
  const { all } = findDeclarations(tree);
  const isList = (part: Part): boolean =>
    part.role === "list" || (part.role === "tokens" && tree.tokens[part.from] === "[");
  const lists = tree.parts.filter(isList);
  const assigned = tree.parts.flatMap((part) => {
    const sides = findSides(tree, part);
    return sides && sides.value.role !== "lambda"
      ? [{ name: tree.tokens[sides.target.to - 1], span: sides.value }]
      : [];
  });
  const providers = all.filter(({ kind }) => kind === "helper").map(({ title, part }) => ({ name: title, span: part }));
  const variables = groupBy(assigned, ({ name }) => name);
  const functions = groupBy(providers, ({ name }) => name);
  /** The outermost lists of a span. Names of parameters may come first, so a label's table is its last. */
  const findOutermostLists = (span: Span): Part[] => {
    let end = 0;
    return listWithin(lists, span).filter((list) => {
      const isOutermost =
        list.from >= end && containsSpan(span, list) && !/^(?:ids|names)$/.test(tree.tokens[list.from - 2] ?? "");
      end = Math.max(end, list.to);
      return isOutermost;
    });
  };
  const findTable = (use: TableUse): Part | undefined => {
    const written = findOutermostLists(use).at(-1);
    if (written) return written;
    const variable = sliceTokens(tree, use)
      .filter(isName)
      .flatMap((name) => variables.get(name)?.findLast(({ span }) => span.from < use.from) ?? [])
      .find(({ span }) => tree.tokens[span.to - 1] !== ")" || span.to === findOutermostLists(span)[0]?.to);
    const source = variable ?? use.names?.flatMap((name) => functions.get(name) ?? [])[0];
    return source && findOutermostLists(source.span).at(-1);
  };
  const toRow = (span: Span, owner: Declaration, isListed: boolean, table?: Part): Row => {
    // A table of Go names its columns: `[]struct{name string; …}{…}`.
    const from = table?.parent?.from ?? 0;
    const leads = /^\[\]struct\{(?:name|desc|title)/i.test(readSpanCode(tree, { from, to: from + 5 }));
    return {
      owner,
      isListed,
      tokens: withoutTitle(sliceTokens(tree, span), leads),
      text: readSpanText(tree, span),
      line: findPartLine(tree, span),
    };
  };
  const tables = new Map(listUses(tree, checks).map((use) => [findTable(use), use]));
  const tableRows = [...tables].flatMap(
    ([table, use]) => table?.children.map((row) => toRow(row, use.owner, use.isListed, table)) ?? [],
  );
  const labelRows = all.flatMap((owner) => {
    const labels = owner.labels.filter(({ code }) => tree.language.rowLabel?.test(code));
    return labels.map((label) => toRow(label, owner, true));
  });
  return [...tableRows, ...labelRows];
}
