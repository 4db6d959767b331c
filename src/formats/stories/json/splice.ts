import type { Node } from "jsonc-parser";
import { lineEndOf, type Splice } from "../document.ts";

// jsonc-parser's own `modify` reformats the lines around an edit; these splices leave every other byte alone.

const endOf = (node: Node): number => node.offset + node.length;
const spansLines = (text: string): boolean => /[\r\n]/.test(text);
const isSpread = (text: string, node: Node): boolean => spansLines(text.slice(node.offset, endOf(node)));
const indentUnit = (text: string): string => /^[ \t]+(?=["{[])/m.exec(text)?.[0] ?? "  ";

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? "";
}

/** JSON on one line, or over several if the `indent` of its first line is given. */
function render(text: string, value: unknown, indent: string | undefined): string {
  if (indent !== undefined)
    return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEndOf(text) + indent);
  return JSON.stringify(value, null, 1)
    .replace(/(?<=\[)\n *|\n *(?=\])/g, "")
    .replace(/\n */g, " ");
}

/** Adds members after the last one and after any comment behind it, keeping a trailing comma if there is one. */
function append(text: string, container: Node, members: (indent: string) => string[]): Splice[] {
  const close = endOf(container) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const last = container.children?.at(-1);
  if (!last) {
    const outer = lineEndOf(text) + indentAt(text, container.offset);
    const added = members(indentAt(text, container.offset) + indentUnit(text)).map(
      (member) => outer + indentUnit(text) + member,
    );
    return [{ start: contentEnd, end: close, text: added.join(",") + outer }];
  }
  const rest = text.slice(endOf(last), close);
  const hasComma = rest.replace(/\/\/[^\r\n]*|\/\*[\s\S]*?\*\//g, "").includes(",");
  const indent = indentAt(text, last.offset);
  const gap = spansLines(rest) ? lineEndOf(text) + indent : " ";
  const added = members(indent).map((member) => gap + member);
  return [
    { start: endOf(last), end: endOf(last), text: hasComma ? "" : "," },
    { start: contentEnd, end: contentEnd, text: added.join(",") + (hasComma ? "," : "") },
  ];
}

export function replaceValue(text: string, node: Node, value: unknown): Splice {
  const indent = isSpread(text, node) ? indentAt(text, node.offset) : undefined;
  return { start: node.offset, end: endOf(node), text: render(text, value, indent) };
}

export function appendMembers(text: string, object: Node, members: [key: string, value: unknown][]): Splice[] {
  if (members.length === 0) return [];
  const spread = isSpread(text, object);
  return append(text, object, (indent) =>
    members.map(([key, value]) => `${JSON.stringify(key)}: ${render(text, value, spread ? indent : undefined)}`),
  );
}

/** The new item is on one line if the item before it is. */
export function appendItem(text: string, array: Node, value: unknown): Splice[] {
  const last = array.children?.at(-1);
  return append(text, array, (indent) => [render(text, value, !last || isSpread(text, last) ? indent : undefined)]);
}
