// The tests, suites, hooks and helper functions that a file declares, and what is said of each.
import { countBefore, groupBy } from "../../lib/collections.ts";
import { type Call, listArguments, listCalls } from "./calls.ts";
import { findAround, findName, isFunction, listWithin, readSpanCode, readSpanText, sliceTokens } from "./parts.ts";
import { isString, isWord } from "./tokens.ts";
import type { Part, Span, Tree } from "./tree.ts";

/** Something said of a test or suite. See `Language`. */
interface Label extends Span {
  code: string;
}

export interface Declaration {
  kind: "file" | "suite" | "test" | "hook" | "helper";
  /** `*` stands for what is computed. */
  title: string;
  part: Part;
  /** Its function, or its whole part if it has none of its own. */
  body: Part;
  labels: Label[];
  parent: Declaration | undefined;
  /** The call that declares it, if one does. */
  call?: Call;
}

interface Declarations {
  /** In the order of the text, beginning with the file. */
  all: Declaration[];
  /** The innermost declaration around a part. */
  findOwner(part: Part): Declaration;
}

const toLabel = (tree: Tree, span: Span): Label => ({ from: span.from, to: span.to, code: readSpanCode(tree, span) });

function listOwnAnnotations({ children }: Part): Part[] {
  return children.flatMap((child) => {
    if (child.role === "modifiers") return listOwnAnnotations(child);
    return child.role === "annotation" ? [child] : [];
  });
}

/** The annotations that a grammar makes siblings of what they are about. */
export function listAnnotationsBefore(tree: Tree, part: Part): Part[] {
  const siblings = part.parent?.children ?? [];
  const end = countBefore(siblings, (sibling) => sibling.from < part.from);
  let start = end;
  while (siblings[start - 1]?.role === "annotation") start--;
  return siblings
    .slice(start, end)
    .filter((annotation) => !tree.language.scopeLabel?.test(readSpanCode(tree, annotation)));
}

function listDefinitionLabels(tree: Tree, part: Part): Label[] {
  const annotations = [...listAnnotationsBefore(tree, part), ...listOwnAnnotations(part)];
  const from = Math.max(part.from, annotations.at(-1)?.to ?? 0);
  const modifier = tree.tokens.slice(from, from + 2).find((token) => /^(?:private|protected)$/.test(token));
  const comment = tree.comments[countBefore(tree.comments, ({ next }) => next <= part.from) - 1];
  const isDocumented = comment?.next === part.from && comment.text.startsWith("/**");
  const tags = isDocumented ? (comment.text.match(/@(?:test\b|(?:dataProvider|requires) +\S+)/g) ?? []) : [];
  const words = modifier && part.role === "function" ? [...tags, modifier] : tags;
  return [...annotations.map((span) => toLabel(tree, span)), ...words.map((code) => ({ code, from, to: from }))];
}

function listCallLabels(tree: Tree, call: Call): Label[] {
  const links = call.links.flatMap(({ name, args = [], from }, index): Label[] => {
    const [first] = args;
    const hasOwnArguments = first && index > 0 && !args.some(isFunction) && args.length === 1;
    const isTitle = index === call.links.length - 1 && !call.links[0]?.args;
    const code = `${index > 0 ? "." : ""}${name}${hasOwnArguments && !isTitle ? `(${readSpanCode(tree, first)})` : ""}`;
    return name ? [{ code, from, to: hasOwnArguments ? first.to : from + 1 }] : [];
  });
  const options = listArguments(call)
    .filter((argument) => !isFunction(argument) && argument.role !== "list" && argument.role !== "string")
    .flatMap((argument) => {
      if (tree.tokens[argument.from] === "{") return argument.children;
      return argument.to - argument.from > 1 || tree.tokens[argument.from]?.startsWith(":") ? [argument] : [];
    });
  return [...links, ...[...listAnnotationsBefore(tree, call.part), ...options].map((span) => toLabel(tree, span))];
}

function readTitle(tree: Tree, call: Call, title: Part | undefined): string {
  if (!title || isFunction(title)) return "*";
  const tokens = sliceTokens(tree, title);
  const named = tokens[0] === "{" ? tokens[tokens.indexOf("name") + 2] : undefined;
  const only = tokens.length === 1 ? tokens[0] : undefined;
  const token = named ?? only ?? "";
  if (!isString(token)) return /^\p{Lu}[\w:.]*$/u.test(readSpanCode(tree, title)) ? readSpanCode(tree, title) : "*";
  const text = token.slice(1).replace(/[$#]\{[^}]*\}/g, "*");
  const { table, placeholder } = tree.language;
  return placeholder && table?.test(call.path) ? text.replace(placeholder, "*") : text;
}

type Declared = Omit<Declaration, "parent">;

function readDeclaringCall(tree: Tree, call: Call, owner: Declaration, checks: readonly Span[]): Declared | undefined {
  const { testCall, suiteCall, hook, assertion } = tree.language;
  const { part, path, links } = call;
  const args = (links.find((link) => link.args?.some(isFunction)) ?? links.at(-1))?.args ?? [];
  const body = args.findLast(isFunction);
  const declareAs = (kind: Declaration["kind"]): Declared => {
    const title = readTitle(tree, call, args[0]);
    return { kind, title, part, call, body: body ?? part, labels: listCallLabels(tree, call) };
  };
  const isTitled = args[0]?.role === "string";
  if (suiteCall?.test(path) && (body || (isTitled && args.length > 1))) return declareAs("suite");
  if (testCall?.test(path)) {
    const isPlain = /^(?:[xf]?(?:it|test)|Deno|t)\b/.test(path);
    const needsBody = owner.kind === "test" || owner.kind === "hook" || !isPlain;
    if (body && (isPlain || isTitled || args.length === 1)) return declareAs("test");
    if (!body && !needsBody && (isTitled || args.length > 1)) return declareAs("test");
    if (isPlain && /\.(?:Run|test)\(/.test(path) && args.length > 1) return declareAs("test");
  }
  if (body && hook?.test(path)) return declareAs("hook");
  // A project's own way to declare a test: a statement with a title and a function that asserts.
  const isStatement = part.parent?.role === "block" && (owner.kind === "file" || owner.kind === "suite");
  const looksLikeTest = testCall && isStatement && isTitled && body && !assertion.test(path) && links.length <= 2;
  if (!looksLikeTest || /^(?:on|once|mock)$/.test(links.at(-1)?.name ?? "")) return undefined;
  return listWithin(checks, body).length > 0 ? declareAs("test") : undefined;
}

function readDefinition(tree: Tree, part: Part, owner: Declaration): Declared | undefined {
  const { testName, testLabel, helperLabel, testModuleLabel, hook, title: titlePattern } = tree.language;
  const name = findName(tree, part);
  if (name === undefined || (owner.kind !== "file" && owner.kind !== "suite")) return undefined;
  const labels = listDefinitionLabels(tree, part);
  const has = (pattern: RegExp | undefined): boolean => labels.some(({ code }) => pattern?.test(code));
  const declareAs = (kind: Declaration["kind"], title = name): Declared => ({ kind, title, part, body: part, labels });
  if (part.role === "class") {
    const isInclusion = has(testModuleLabel) && !part.children.some(({ role }) => role === "block");
    return isInclusion ? declareAs("test", `mod ${name}`) : declareAs("suite");
  }
  // JUnit 3 has no annotations: its tests are the `test…` methods of a class that extends TestCase.
  const isJUnit3 = /^test/.test(name) && /\bextends \w*TestCase\{/.test(readSpanCode(tree, owner.part));
  if (part.role === "function" && (has(testLabel) || isJUnit3 || (testName?.test(name) && !has(helperLabel)))) {
    const written = titlePattern?.exec(readSpanText(tree, part, 300));
    return declareAs("test", written?.slice(1).find(Boolean));
  }
  return declareAs(hook?.test(name) || has(hook) ? "hook" : "helper");
}

/** Statements and comments that speak of the whole suite or file in which they stand. */
function addScopeLabels(tree: Tree, file: Declaration, findOwner: Declarations["findOwner"]): void {
  const { scopeLabel } = tree.language;
  if (!scopeLabel) return;
  for (const part of tree.parts) {
    if (part.role !== "assignment" && part.role !== "annotation") continue;
    const label = toLabel(tree, part);
    if (scopeLabel.test(label.code)) findOwner(part).labels.push(label);
  }
  // Go's two spellings of a build constraint often stand together, and say the same.
  const comments = tree.comments.filter(({ text }) => scopeLabel.test(text));
  for (const [next, [first]] of groupBy(comments, (comment) => comment.next)) {
    if (first) file.labels.push({ code: first.text, from: next, to: next });
  }
}

const declarationsByTree = new WeakMap<Tree, Declarations>();

function readDeclarations(tree: Tree): Declarations {
  const { root } = tree;
  const file: Declaration = { kind: "file", title: "", part: root, body: root, labels: [], parent: undefined };
  const byPart = new Map([[root, file]]);
  const findOwner = (part: Part): Declaration =>
    byPart.get(findAround(part, (outer) => byPart.has(outer)) ?? root) ?? file;
  const calls = new Map(listCalls(tree).map((call) => [call.part, call]));
  const checks = listCalls(tree).filter(({ path }) => tree.language.assertion.test(path));
  for (const part of tree.parts) {
    const call = calls.get(part);
    const isDefinition = isFunction(part) || part.role === "class";
    if (!isDefinition && !(call?.links.some(({ args }) => args) && isWord(call.path))) continue;
    const parent = findOwner(part);
    const declared = call ? readDeclaringCall(tree, call, parent, checks) : readDefinition(tree, part, parent);
    if (declared) byPart.set(part, { ...declared, parent });
  }
  addScopeLabels(tree, file, findOwner);
  return { all: [...byPart.values()], findOwner };
}

export function findDeclarations(tree: Tree): Declarations {
  const declarations = declarationsByTree.get(tree) ?? readDeclarations(tree);
  declarationsByTree.set(tree, declarations);
  return declarations;
}

/** The declaration and those around it, from the outside in. */
export const listLineage = (declaration: Declaration): Declaration[] =>
  declaration.parent ? [...listLineage(declaration.parent), declaration] : [declaration];

export const listTitles = (declaration: Declaration): string[] =>
  listLineage(declaration)
    .filter(({ kind }) => kind === "suite" || kind === "test")
    .map(({ title }) => title);
