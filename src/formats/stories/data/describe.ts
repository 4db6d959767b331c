// Fields that we do not know, as text for a prompt.
import type { Node } from "jsonc-parser";
import type { PlanSource } from "../document.ts";

/** Times and hashes that tools keep. They tell an agent nothing. */
const BOOKKEEPING =
  /^(\$schema|content_?hash|(created|updated|closed|deleted|generated)(_?(at|by))?|last_?(updated|modified|iteration)|total_?iterations)$/i;
const DEEPEST = 8;

const indent = (text: string): string => text.replace(/\r\n?|\n/g, "\n  ");

function describeValue(source: PlanSource, node: Node, depth: number): string {
  const { type, children = [], value, offset, length } = node;
  if (type === "null") return "";
  if (type === "string" || type === "boolean") return String(value).trim();
  if (type === "number" || depth > DEEPEST) return source.text.slice(offset, offset + length);
  const lines = children.map((child) => {
    const [key, member] = child.children ?? [];
    if (type === "object")
      return member ? describeField(source, { key: String(key?.value), value: member }, depth + 1) : "";
    const item = describeValue(source, child, depth + 1);
    return item && `- ${indent(item)}`;
  });
  return lines.filter(Boolean).join("\n");
}

/** Empty if the field says nothing. */
export function describeField(source: PlanSource, { key, value }: { key: string; value: Node }, depth = 0): string {
  const text = BOOKKEEPING.test(key) ? "" : describeValue(source, value, depth);
  return text && `${key}:${value.children ? "\n  " : " "}${indent(text)}`;
}

export const describeOnOneLine = (source: PlanSource, node: Node): string =>
  describeValue(source, node, 0).replace(/\n\s*/g, "; ");
