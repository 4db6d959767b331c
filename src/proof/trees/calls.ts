// Calls as chains of links, which look the same in every grammar.
import type { Part, Span, Tree } from "./tree.ts";

interface Link {
  /** Empty for a value that the chain starts from, and for a call of a call's result. */
  name: string;
  /** Undefined if the link is not called. A block after the parentheses is the last argument. */
  args: Part[] | undefined;
  /** Where the link begins. */
  from: number;
}

export interface Call extends Span {
  part: Part;
  links: Link[];
  /** As the patterns of a language see it: `expect().not.toBe()`. */
  path: string;
}

function addLinks(tree: Tree, part: Part, links: Link[]): void {
  for (const child of part.children) {
    const last = links.at(-1);
    const { role, from } = child;
    if (role === "chain") addLinks(tree, child, links);
    else if (role === "name") links.push({ name: tree.tokens[from] ?? "", args: undefined, from });
    else if (!last) links.push({ name: "", args: undefined, from });
    else if (role === "lambda") last.args = [...(last.args ?? []), child];
    else if (role === "arguments" || role === "tokens" || role === "string") {
      const args = role === "string" ? [child] : child.children;
      if (last.args) links.push({ name: "", args, from });
      else last.args = args;
    }
  }
}

function listLinks(tree: Tree, part: Part): Link[] {
  const { role, from, children, parent } = part;
  const name = tree.tokens[from] ?? "";
  if (role === "keyword") return [{ name, from, args: children.filter((child) => child.from > from) }];
  if (role === "name")
    return parent?.role === "block" || part.field === "body" ? [{ name, from, args: undefined }] : [];
  if (role === "infix") {
    const [left, operator, right] = children;
    return left && operator && right ? [{ name: tree.tokens[operator.from] ?? "", from, args: [right, left] }] : [];
  }
  const links: Link[] = [];
  if (role === "chain" && parent?.role !== "chain") addLinks(tree, part, links);
  return links;
}

const callsByTree = new WeakMap<Tree, Call[]>();

function toCalls(tree: Tree, part: Part): Call[] {
  const links = listLinks(tree, part);
  if (links.length === 0) return [];
  const spelled = links.map(({ name, args }, at) => `${at > 0 && name ? "." : ""}${name}${args ? "()" : ""}`);
  return [{ part, links, path: spelled.join(""), from: part.from, to: part.to }];
}

/** Every whole chain, in the order of the text. */
export function listCalls(tree: Tree): Call[] {
  const calls = callsByTree.get(tree) ?? tree.parts.flatMap((part) => toCalls(tree, part));
  callsByTree.set(tree, calls);
  return calls;
}

export const listArguments = ({ links }: Call): Part[] => links.flatMap(({ args }) => args ?? []);

/** The name of the last function that the chain calls. */
export const getCallee = ({ links }: Call): string => links.findLast(({ name, args }) => name && args)?.name ?? "";
