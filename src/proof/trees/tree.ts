// A syntax tree as plain data, in the same terms for every language.
import { type Node, parse } from "../../syntax/parse.ts";
import type { Language, NodeRole } from "../languages/language.ts";
import { splitAt, toStringToken } from "./tokens.ts";

/** What is nested deeper is kept as tokens only. This bounds every recursion and every walk to the root. */
const DEEPEST = 200;

/** A run of tokens. `to` is the first that is not in it. */
export interface Span {
  from: number;
  to: number;
}

export interface Part extends Span {
  role: NodeRole | undefined;
  /** What the grammar calls its place in its parent. */
  field: string | undefined;
  parent: Part | undefined;
  children: Part[];
}

interface Comment {
  text: string;
  offset: number;
  /** The token that follows it. */
  next: number;
}

export interface Tree {
  language: Language;
  text: string;
  /** Without comments and semicolons. A string is one token: a double quote, then its content. */
  tokens: string[];
  /** Where each token starts and ends in the text. */
  starts: number[];
  ends: number[];
  lineStarts: number[];
  root: Part;
  /** The parts that have a role, in the order of the text, the outer before the inner. */
  parts: Part[];
  comments: Comment[];
  hasError: boolean;
}

interface NodeKind {
  type: string;
  isNamed: boolean;
  role: NodeRole | undefined;
}

/** The roles whose children are told apart by their fields. */
const HAS_FIELDS = new Set<NodeRole | undefined>(["if", "loop", "assignment", "function", "lambda", "class"]);

const roleTables = new Map<Language, Map<string, NodeRole>>();

function indexRoles(language: Language): Map<string, NodeRole> {
  const entries = Object.entries(language.nodes) as [NodeRole, string][];
  const roles =
    roleTables.get(language) ??
    new Map(entries.flatMap(([role, types]) => types.split(" ").map((type) => [type, role] as const)));
  roleTables.set(language, roles);
  return roles;
}

/** Groups the children of a run of tokens by the commas between them, so that each child is one argument. */
function groupArguments(part: Part, tokens: readonly string[]): void {
  const inner = part.children;
  let from = part.from + 1;
  let next = 0;
  part.children = splitAt(tokens.slice(from, part.to - 1), /^,$/).map(({ length }) => {
    const first = next;
    while ((inner[next]?.to ?? Infinity) <= from + length) next++;
    const children = inner.slice(first, next);
    const item: Part = { role: undefined, field: undefined, from, to: from + length, parent: part, children };
    for (const child of children) child.parent = item;
    from += length + 1;
    return item;
  });
}

/** Adds a finished part to its parent. A wrapper that has no role and adds no token gives its place to its child. */
function attach(part: Part, parent: Part, tokens: readonly string[]): void {
  if (part.role === "tokens") groupArguments(part, tokens);
  const [only] = part.children;
  const isWrapper = (!part.role || part.role === "case") && only?.from === part.from && only.to === part.to;
  if (isWrapper) {
    only.parent = parent;
    only.field = part.field;
    part.role = undefined;
  }
  if (part.to > part.from) parent.children.push(isWrapper ? only : part);
}

function convert(node: Node, language: Language, text: string, parsed: string): Tree {
  const roles = indexRoles(language);
  const root: Part = { role: "block", field: undefined, from: 0, to: 0, parent: undefined, children: [] };
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const { hasError } = node;
  const tree: Tree = {
    language,
    text,
    lineStarts,
    root,
    hasError,
    tokens: [],
    starts: [],
    ends: [],
    parts: [],
    comments: [],
  };
  const { tokens } = tree;
  const cursor = node.walk();
  // Each question to the cursor is a call into WebAssembly, so what holds for a whole type of node is asked once.
  const kinds = new Map<number, NodeKind>();
  const readKind = (): NodeKind => {
    const id = cursor.nodeTypeId;
    let kind = kinds.get(id);
    if (!kind) {
      const { nodeType: type, nodeIsNamed: isNamed } = cursor;
      kind = { type, isNamed, role: isNamed ? roles.get(type) : undefined };
      kinds.set(id, kind);
    }
    return kind;
  };
  const addLeaf = ({ type, isNamed, role }: NodeKind): void => {
    if (type === ";") return;
    const start = cursor.startIndex;
    const end = !isNamed && parsed.startsWith(type, start) ? start + type.length : cursor.endIndex;
    const source = parsed.slice(start, end).trim();
    if (role === "comment") tree.comments.push({ text: source, offset: start, next: tokens.length });
    else if (source !== "") {
      tokens.push(role === "string" ? toStringToken(source) : source);
      tree.starts.push(start);
      tree.ends.push(end);
    }
  };
  const open: (Part | undefined)[] = [];
  let parent = root;
  const close = (part: Part | undefined): void => {
    if (!part) return;
    part.to = tokens.length;
    parent = part.parent ?? root;
    attach(part, parent, tokens);
  };
  // The walk keeps its own stack, `open`, as a file may be nested too deeply for recursion.
  for (let more = cursor.gotoFirstChild(); more; ) {
    const kind = readKind();
    const { isNamed, role } = kind;
    let part: Part | undefined;
    if (isNamed && role !== "comment" && open.length < DEEPEST) {
      const field = (HAS_FIELDS.has(parent.role) && cursor.currentFieldName) || undefined;
      part = { role, field, from: tokens.length, to: tokens.length, parent, children: [] };
      if (role) tree.parts.push(part);
    }
    if (isNamed && role !== "string" && role !== "name" && role !== "comment" && cursor.gotoFirstChild()) {
      open.push(part);
      parent = part ?? parent;
      continue;
    }
    addLeaf(kind);
    close(part);
    for (more = cursor.gotoNextSibling(); !more && open.length > 0; more = cursor.gotoNextSibling()) {
      cursor.gotoParent();
      close(open.pop());
    }
  }
  cursor.delete();
  root.to = tokens.length;
  return tree;
}

/** The tree from the first of the language's grammars that reads the text without an error, or else from the first. */
export async function readTree(language: Language, path: string, text: string): Promise<Tree> {
  const parsed = language.prepare?.(text) ?? text;
  let first: Tree | undefined;
  for (const grammar of language.listGrammars(path)) {
    const tree = await parse(grammar, parsed, (root) => convert(root, language, text, parsed));
    if (!tree.hasError) return tree;
    first ??= tree;
  }
  if (!first) throw new Error(`${language.name} names no grammar for ${path}`);
  return first;
}
