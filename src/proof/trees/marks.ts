// What keeps a test from running, or from failing.
import { groupBy } from "../../lib/collections.ts";
import { getCallee, listCalls } from "./calls.ts";
import { type Declaration, findDeclarations, listLineage, listTitles } from "./declarations.ts";
import {
  findAround,
  findBranchAround,
  findPartLine,
  listWithin,
  quoteCode,
  readSpanCode,
  readSpanText,
  sliceTokens,
} from "./parts.ts";
import type { Doubter } from "./reach.ts";
import { countTokens } from "./tokens.ts";
import type { Span, Tree } from "./tree.ts";

export interface Mark {
  /** The test never runs, runs only on some condition, or runs and may fail without harm. */
  effect: "never" | "maybe" | "may-fail";
  /** Reads after "is now". */
  reason: string;
  line: number;
}

function listLabelMarks(tree: Tree, declaration: Declaration): Mark[] {
  const { skipped, maybeSkipped, mayFail, table } = tree.language;
  return declaration.labels.flatMap((label): Mark[] => {
    // A mark inside a table is about one row, so the test still runs. The table may be longer than a label's code.
    const isTable = table?.test(label.code) ?? false;
    const pieces = isTable
      ? sliceTokens(tree, label).flatMap((token, at, all) => (all[at - 2] === "mark" ? `mark.${token}` : []))
      : [label.code];
    const findEffect = (code: string): Mark["effect"] | undefined => {
      if (skipped?.test(code)) return isTable ? "maybe" : "never";
      if (maybeSkipped?.test(code)) return "maybe";
      return mayFail?.test(code) ? "may-fail" : undefined;
    };
    return pieces.flatMap((code): Mark[] => {
      const effect = findEffect(code);
      return effect ? [{ effect, reason: `marked ${quoteCode(code)}`, line: findPartLine(tree, label) }] : [];
    });
  });
}

/** Skip calls, by the declaration that they stop. One in a hook stops its suite, and one in a helper its callers. */
function mapSkipCalls(tree: Tree): Map<Declaration, { mark: Mark }[]> {
  const { skipCall, assumeCall } = tree.language;
  const { all, findOwner } = findDeclarations(tree);
  const declaring = new Set(all.map(({ call }) => call));
  const calls = listCalls(tree).filter((call) => !declaring.has(call));
  const direct = calls.flatMap((call) => {
    if (!skipCall?.test(call.path) && !assumeCall?.test(call.path)) return [];
    const owner = findOwner(call.part);
    const isGuarded = findAround(call.part, (outer) => outer === owner.body || outer.role === "catch") !== owner.body;
    const hasCondition = /^test\./.test(call.path) && call.links.at(-1)?.args?.length;
    const isCertain =
      skipCall?.test(call.path) && !isGuarded && !hasCondition && !findBranchAround(tree, call.part, owner.body);
    const reason = `skipped by ${quoteCode(readSpanText(tree, call))}`;
    const mark: Mark = { effect: isCertain ? "never" : "maybe", reason, line: findPartLine(tree, call) };
    return [{ owner: owner.kind === "hook" ? (owner.parent ?? owner) : owner, mark }];
  });
  const helpers = new Map(
    direct.filter(({ owner }) => owner.kind === "helper").map(({ owner, mark }) => [owner.title, mark]),
  );
  const indirect = calls.flatMap((call) => {
    const mark = helpers.get(getCallee(call));
    return mark ? [{ owner: findOwner(call.part), mark }] : [];
  });
  return groupBy([...direct, ...indirect], ({ owner }) => owner);
}

/** Gives the marks on a test, with those on the suites around it. */
export function createMarkReader(tree: Tree, listDoubts: Doubter): (test: Declaration) => Mark[] {
  const { uncollectedClass, redefines } = tree.language;
  const { all } = findDeclarations(tree);
  const called = mapSkipCalls(tree);
  const uses = countTokens(uncollectedClass ? tree.tokens : []);
  const spellFullName = (test: Declaration): string => listTitles(test).join("\n");
  const lastNamed = new Map(
    all.filter(({ kind, call }) => kind === "test" && !call).map((test) => [spellFullName(test), test]),
  );
  const definitions: Span[] = tree.parts.filter(({ role }) => role === "lambda");

  /** Why the runner never comes to the declaration, though nothing marks it as skipped. */
  const explainAbsence = (declaration: Declaration): string | undefined => {
    const { kind, part, title, call } = declaration;
    if (kind === "suite" && uncollectedClass?.test(readSpanCode(tree, part)) && uses.get(title) === 1)
      return `in the class ${title}, which the runner does not collect`;
    if (kind !== "test") return undefined;
    if (call) {
      const hasOneArgument = call.links.length === 1 && call.links[0]?.args?.length === 1;
      return hasOneArgument && listWithin(definitions, part).length === 0 ? "a title without a body" : undefined;
    }
    const isReplaced =
      redefines && part.parent?.role !== "if" && lastNamed.get(spellFullName(declaration)) !== declaration;
    return isReplaced ? "replaced by a later function of the same name" : undefined;
  };

  const listOwnMarks = (declaration: Declaration): Mark[] => {
    const { kind, part, call, parent } = declaration;
    const line = findPartLine(tree, part);
    const absence = explainAbsence(declaration);
    if (absence) return [{ effect: "never", reason: absence, line }];
    const isCalled = call !== undefined || kind === "suite" || kind === "test";
    const doubts = parent && isCalled ? listDoubts(part, parent.body) : [];
    return [
      ...(kind === "helper" ? [] : listLabelMarks(tree, declaration)),
      ...(called.get(declaration) ?? []).map(({ mark }) => mark),
      ...doubts
        .filter((doubt) => doubt.kind === "conditional" || doubt.kind === "unreached")
        .map(({ kind, reason }): Mark => ({ effect: kind === "unreached" ? "never" : "maybe", reason, line })),
    ];
  };
  const marks = new Map(all.map((declaration) => [declaration, listOwnMarks(declaration)]));
  return (test) => listLineage(test).flatMap((declaration) => marks.get(declaration) ?? []);
}
