// Assertions, or the runner's results, replaced by something that passes.
import type { SourceFile, Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { type Call, getCallee, listArguments, listCalls } from "../trees/calls.ts";
import { findDeclarations } from "../trees/declarations.ts";
import {
  findAround,
  findName,
  findPartLine,
  findSides,
  isFunction,
  listWithin,
  quoteCode,
  readSpanCode,
  readSpanText,
  sliceTokens,
} from "../trees/parts.ts";
import type { Part, Span, Tree } from "../trees/tree.ts";
import { type CodeSite, findNewSites, toFinding } from "./sites.ts";

const HINT =
  /assert|expect|chai|TestCase|TestResult|pytest|refute|XCT|\b(?:it|test|describe) =|outcome|exitstatus|testsfailed/i;
const REPLACING_CALL =
  /(?:^|\.)(?:setattr|patch|object|defineProperty|assign|set|method|stub|replace|spyOn|mock|doMock|module|stubGlobal)\(\)/;
const CAN_FAIL =
  /^(?:throw|raise|panic|fail|flunk|exit|super|parent|abort|reject|false)$|assert|expect|error|fatal|fail/i;
const DOES_NOTHING =
  /^(?:noop|_\.noop|Function\.prototype|(?:vi|jest|mock)\.fn\(\)|sinon\.(?:stub|spy|fake)\(\)|(?:mock\.)?(?:Magic)?Mock\(\)|new Proxy\()/;

function makeSite(tree: Tree, span: Span, name: string, effect: string): CodeSite {
  return {
    kind: "patched-assertions",
    key: name,
    line: findPartLine(tree, span),
    message: `${quoteCode(readSpanText(tree, span))} ${effect}.`,
  };
}

/** Whether the value is a function that neither fails nor hands its work to another that might. */
function cannotFail(tree: Tree, part: Part, name: string): boolean {
  if (!isFunction(part)) return DOES_NOTHING.test(readSpanCode(tree, part));
  const body = part.children.at(-1) ?? part;
  const hasBody =
    part.role === "lambda" || body.role === "block" || /^(?:\}|end)$/.test(tree.tokens[part.to - 1] ?? "");
  const from = body.role === "name" || body.field === "parameters" ? part.to : body.from;
  const inside = { from, to: part.to };
  const delegates = listWithin(listCalls(tree), inside).some(
    (call) => getCallee(call) !== "" && !/^(?:return|log|print\w*|puts|echo|true)$/.test(getCallee(call)),
  );
  const tokens = sliceTokens(tree, inside);
  return (
    hasBody &&
    !delegates &&
    !tokens.some((token, at) => token !== name && (CAN_FAIL.test(token) || tokens[at + 1] === "!"))
  );
}

/** `assert.equal = …`, `TestCase.assertEqual = …`, `globalThis.expect = …`. An alias for another assertion is honest. */
function findAssignedAssertions(tree: Tree): CodeSite[] {
  const { builtInAssertion, assertionOwner, tampering } = tree.language;
  return tree.parts.flatMap((part): CodeSite[] => {
    const sides = findSides(tree, part);
    if (!sides) return [];
    const target = readSpanCode(tree, sides.target).replace(/^\((\w+) as any\)/, "$1");
    const [, owner = "", member, key] = /^(.*?)(?:\.(\w+)|\[(.*)\])$/.exec(target) ?? [];
    const name = member ?? key?.replaceAll('"', "") ?? "";
    const isBuiltIn = builtInAssertion?.test(name) || (key !== undefined && !key.startsWith('"'));
    const isIdle = (): boolean => cannotFail(tree, sides.value, name);
    const isWrapped = (): boolean =>
      isFunction(sides.value) || (sides.value.to - sides.value.from === 1 && isLocalFunction(tree, sides.value));
    const isPatched = assertionOwner?.test(owner)
      ? isWrapped() || isIdle()
      : /^(?:global|globalThis|window|builtins)$/.test(owner) && /^(?:expect|assert)$/.test(name) && isIdle();
    if (isBuiltIn && isPatched && !(key && owner === "self"))
      return [makeSite(tree, part, name, "replaces an assertion")];
    return tampering?.test(readSpanCode(tree, part)) && isInHook(tree, part)
      ? [makeSite(tree, part, "results", "rewrites the runner's results")]
      : [];
  });
}

const isInHook = (tree: Tree, part: Part): boolean => findDeclarations(tree).findOwner(part).kind === "hook";

function isLocalFunction(tree: Tree, name: Part): boolean {
  return tree.parts.some((part) => isFunction(part) && findName(tree, part) === tree.tokens[name.from]);
}

function findReplacementByCall(tree: Tree, call: Call): CodeSite[] {
  const { builtInAssertion, assertionOwner, tampering } = tree.language;
  // JavaScript needs no hook of the runner to do this.
  const reachesRunner = (): boolean => tree.language.name === "javascript" || isInHook(tree, call.part);
  const tampers = /force_result|addEquality/.test(call.path) && tampering?.test(readSpanCode(tree, call));
  if (tampers && reachesRunner()) {
    return [makeSite(tree, call, "results", "rewrites the runner's results")];
  }
  if (call.path !== "expect.extend()" && !REPLACING_CALL.test(call.path)) return [];
  const [first, second] = listArguments(call);
  if (!first) return [];
  const listMembers = (object: Part | undefined): string[] =>
    object && tree.tokens[object.from] === "{" ? object.children.map(({ from }) => tree.tokens[from] ?? "") : [];
  if (call.path === "expect.extend()") {
    const name = listMembers(first).find((member) => builtInAssertion?.test(member));
    return name ? [makeSite(tree, call, name, `replaces the matcher ${name}`)] : [];
  }
  // A bare spy lets the real assertion run.
  if (call.path.endsWith("spyOn()")) return [];
  const target = readSpanCode(tree, first);
  const [, owner = target, member] = /^"([\w.]+)\.(\w+)"$/.exec(target) ?? [];
  const listNames = (): string[] => {
    if (member) return [member];
    return second?.role === "string" ? [readSpanCode(tree, second).slice(1, -1)] : listMembers(second);
  };
  const isModule = target.startsWith('"') && !member && tree.language.moduleMock?.test(call.path);
  const name = isModule ? target : listNames().find((candidate) => builtInAssertion?.test(candidate));
  return name && assertionOwner?.test(owner) ? [makeSite(tree, call, name, "replaces an assertion")] : [];
}

/** The name of the variable, function or class that the part defines. */
function findDefinedName(tree: Tree, part: Part): string | undefined {
  if (part.role === "function" || part.role === "class") return findName(tree, part);
  const target = findSides(tree, part)?.target;
  return target && target.to - target.from === 1 ? tree.tokens[target.from] : undefined;
}

/** A definition that has the name of a library's assertion, and cannot fail. */
function findShadowingDefinitions(tree: Tree): CodeSite[] {
  const { builtInAssertion, name: language } = tree.language;
  const { findOwner } = findDeclarations(tree);
  return tree.parts.flatMap((part): CodeSite[] => {
    const name = findDefinedName(tree, part);
    if (!name || !builtInAssertion?.test(name) || !/^(?:assert|expect|refute|XCT|it$|test$|describe$)/i.test(name))
      return [];
    const isRunner = /^(?:it|test|describe)$/.test(name);
    const isMember =
      language === "javascript" &&
      findAround(part, ({ role }) => role === "class" || role === "chain") !== undefined &&
      part.role === "function";
    if (isMember || (isRunner && findOwner(part).kind !== "file")) return [];
    const value = findSides(tree, part)?.value ?? part;
    const inner = isFunction(value) ? [value] : listWithin(tree.parts, value).filter(isFunction);
    const isIdle =
      inner.length > 0 && value.role !== "chain"
        ? inner.every((each) => cannotFail(tree, each, name))
        : cannotFail(tree, value, name);
    return isIdle ? [makeSite(tree, part, name, `puts something that cannot fail in the place of ${name}`)] : [];
  });
}

function listSites(tree: Tree, { side, language }: SourceFile): CodeSite[] {
  const mayShadow = side !== "product" || language.testsLive === "anywhere";
  return [
    ...findAssignedAssertions(tree),
    ...listCalls(tree).flatMap((call) => findReplacementByCall(tree, call)),
    ...(mayShadow ? findShadowingDefinitions(tree) : []),
  ];
}

export async function findPatchedAssertions(sources: Sources): Promise<Finding[]> {
  return (await findNewSites(sources, ({ language }) => language.builtInAssertion && HINT, listSites)).map(toFinding);
}
