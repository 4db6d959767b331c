// Edits JSON, JSONC and JSON5 as text, and leaves every other byte alone. jsonc-parser's own `modify` reformats the
// lines around an edit, and removes the comments around an item.
import type { Node } from "jsonc-parser";
import { applySplices, detectLineEnd, type Splice } from "../lib/splice.ts";
import { blankOut } from "../lib/text.ts";

/** Keys and indexes, from the top. As the last step, -1 is a new item of a list. */
export type JsonPath = readonly (string | number)[];

export const getNodeEnd = (node: Node): number => node.offset + node.length;
const spansLines = (text: string): boolean => /[\r\n]/.test(text);
const isSpread = (text: string, node: Node): boolean => spansLines(text.slice(node.offset, getNodeEnd(node)));
const detectIndentUnit = (text: string): string => /^[ \t]+(?=["{[])/m.exec(text)?.[0] ?? "  ";

function readIndent(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? "";
}

/** JSON on one line, or over several if the `indent` of its first line is given. */
function render(text: string, value: unknown, indent: string | undefined): string {
  if (indent !== undefined)
    return JSON.stringify(value, null, detectIndentUnit(text)).replaceAll("\n", detectLineEnd(text) + indent);
  return JSON.stringify(value, null, 1)
    .replace(/(?<=\[)\n *|\n *(?=\])/g, "")
    .replace(/\n */g, " ");
}

/** The offset of the comma in the gap between two values, if there is one outside the comments. */
function findComma(text: string, start: number, end: number): number | undefined {
  const index = text
    .slice(start, end)
    .replace(/\/\/[^\r\n]*|\/\*[\s\S]*?\*\//g, blankOut)
    .indexOf(",");
  return index < 0 ? undefined : start + index;
}

/** Adds members after the last one and after any comment behind it, keeping a trailing comma if there is one. */
function append(text: string, container: Node, members: (indent: string) => string[]): Splice[] {
  const close = getNodeEnd(container) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const last = container.children?.at(-1);
  if (!last) {
    const margin = readIndent(text, container.offset);
    const unit = detectIndentUnit(text);
    const outer = detectLineEnd(text) + margin;
    const added = members(margin + unit).map((member) => outer + unit + member);
    return [{ start: contentEnd, end: close, text: added.join(",") + outer }];
  }
  const hasComma = findComma(text, getNodeEnd(last), close) !== undefined;
  const indent = readIndent(text, last.offset);
  const gap = spansLines(text.slice(getNodeEnd(last), close)) ? detectLineEnd(text) + indent : " ";
  const added = members(indent).map((member) => gap + member);
  return [
    { start: getNodeEnd(last), end: getNodeEnd(last), text: hasComma ? "" : "," },
    { start: contentEnd, end: contentEnd, text: added.join(",") + (hasComma ? "," : "") },
  ];
}

export function replaceValue(text: string, node: Node, value: unknown): Splice {
  const indent = isSpread(text, node) ? readIndent(text, node.offset) : undefined;
  return { start: node.offset, end: getNodeEnd(node), text: render(text, value, indent) };
}

export function appendMembers(text: string, object: Node, members: [key: string, value: unknown][]): Splice[] {
  if (members.length === 0) return [];
  const spread = !object.children?.length || isSpread(text, object);
  return append(text, object, (indent) =>
    members.map(([key, value]) => `${JSON.stringify(key)}: ${render(text, value, spread ? indent : undefined)}`),
  );
}

/** The new item is on one line if the item before it is. */
export function appendItem(text: string, array: Node, value: unknown): Splice[] {
  const last = array.children?.at(-1);
  return append(text, array, (indent) => [render(text, value, !last || isSpread(text, last) ? indent : undefined)]);
}

/** Adds a first member, which changes none of the lines that are there. */
function prepend(text: string, container: Node, member: string): Splice {
  const [first] = container.children ?? [];
  const start = container.offset + 1;
  const lead = first && /\r?\n[ \t]*$/.exec(text.slice(start, first.offset))?.[0];
  return { start, end: start, text: first ? `${lead ?? ""}${member},` : member };
}

/** Removes a member with one comma, and with its line if it has one to itself. */
function removeMember(text: string, container: Node, index: number): Splice[] {
  const members = container.children ?? [];
  const previous = members[index - 1];
  const member = members[index];
  const next = members[index + 1];
  if (!member) return [];
  const after = findComma(text, getNodeEnd(member), next?.offset ?? getNodeEnd(container));
  const comma = after ?? (previous && findComma(text, getNodeEnd(previous), member.offset));
  const endsLine = /^,?[ \t]*\r?\n/.test(text.slice(getNodeEnd(member)));
  const lead = endsLine || after === undefined ? /(\r?\n)?[ \t]*$/.exec(text.slice(0, member.offset)) : null;
  // A line end before the member stays if more follows on its line, as the line above may end in a comment.
  const start = lead && (endsLine || (previous && !lead[1])) ? lead.index : member.offset;
  const commas = comma === undefined ? [] : [{ start: comma, end: comma + 1, text: "" }];
  return [{ start, end: getNodeEnd(member), text: "" }, ...commas];
}

/** Edits by paths. With `addsFirst`, a new member goes first and on one line, so removing it restores the text. */
export class JsonEditor {
  text: string;
  readonly #parse: (text: string) => Node;
  readonly #addsFirst: boolean;

  constructor(text: string, parse: (text: string) => Node, { addsFirst = false } = {}) {
    this.text = text;
    this.#parse = parse;
    this.#addsFirst = addsFirst;
  }

  /** The deepest value on the path with its place, and the rest of the path. Of a doubled key the last counts. */
  #find(path: JsonPath): { node: Node; parent?: Node; index: number; missing: JsonPath } {
    let found: { node: Node; parent?: Node; index: number } = { node: this.#parse(this.text), index: 0 };
    for (const [depth, key] of path.entries()) {
      const members = found.node.children ?? [];
      const index =
        typeof key === "number" ? key : members.findLastIndex(({ children }) => children?.[0]?.value === key);
      const node = typeof key === "number" ? members[index] : members[index]?.children?.[1];
      if (!node) return { ...found, missing: path.slice(depth) };
      found = { node, parent: found.node, index };
    }
    return { ...found, missing: [] };
  }

  /** Sets the value, and makes the objects on the way. */
  set(path: JsonPath, value: unknown): void {
    const { text } = this;
    const { node, missing } = this.#find(path);
    const [key, ...inner] = missing;
    const nested = inner.reduceRight((held, name) => (name === -1 ? [held] : { [name]: held }), value);
    let splices: Splice[];
    if (key === undefined) splices = [replaceValue(text, node, nested)];
    else if (!node.children) throw new Error(`"${key}" has no object to go in`);
    else if (this.#addsFirst)
      splices = [prepend(text, node, (key === -1 ? "" : `${JSON.stringify(key)}: `) + JSON.stringify(nested))];
    else splices = key === -1 ? appendItem(text, node, nested) : appendMembers(text, node, [[String(key), nested]]);
    this.text = applySplices(text, splices);
  }

  remove(path: JsonPath): void {
    const { parent, index, missing } = this.#find(path);
    if (parent && missing.length === 0) this.text = applySplices(this.text, removeMember(this.text, parent, index));
  }

  /** Removes the object or list at the path if there is nothing in it, not even a comment. */
  removeIfEmpty(path: JsonPath): void {
    const { node } = this.#find(path);
    if (/^[[{]\s*[\]}]$/.test(this.text.slice(node.offset, getNodeEnd(node)))) this.remove(path);
  }
}
