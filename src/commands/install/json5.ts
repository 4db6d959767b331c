import { evaluate, type MemberNode, parse, type ValueNode } from "@humanwhocodes/momoa";
import type { Node } from "jsonc-parser";
import { JsonEditor } from "../../formats/json-edit.ts";

const MODE = { mode: "json5" } as const;

export const readJson5 = (text: string): unknown => evaluate(parse(text, MODE));

/** Momoa's tree in the shape of jsonc-parser's, as far as the editor reads it: places, children and keys. */
function toNode(node: ValueNode | MemberNode | MemberNode["name"]): Node {
  const place = { offset: node.loc.start.offset, length: node.loc.end.offset - node.loc.start.offset };
  if (node.type === "Object") return { ...place, type: "object", children: node.members.map(toNode) };
  if (node.type === "Array")
    return { ...place, type: "array", children: node.elements.map(({ value }) => toNode(value)) };
  if (node.type === "Member") return { ...place, type: "property", children: [node.name, node.value].map(toNode) };
  return { ...place, type: "string", value: node.type === "Identifier" ? node.name : evaluate(node) };
}

export const editJson5 = (text: string): JsonEditor =>
  new JsonEditor(text, (current) => toNode(parse(current, MODE).body), { addsFirst: true });
