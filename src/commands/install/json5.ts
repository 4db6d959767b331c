// Edits JSON5 as text, so that comments and layout stay.
import {
  type ArrayNode,
  type ElementNode,
  evaluate,
  type MemberNode,
  type ObjectNode,
  parse,
  tokenize,
  type ValueNode,
} from "@humanwhocodes/momoa";

const MODE = { mode: "json5" } as const;
type Path = readonly (string | number)[];
type Item = MemberNode | ElementNode;

export const readJson5 = (text: string): unknown => evaluate(parse(text, MODE));

const itemsOf = (node: ValueNode): Item[] =>
  node.type === "Object" ? node.members : node.type === "Array" ? node.elements : [];

function itemAt(node: ValueNode, key: string | number): Item | undefined {
  if (typeof key === "number") return itemsOf(node)[key];
  const members = node.type === "Object" ? node.members : [];
  return members.findLast(({ name }) => (name.type === "String" ? name.value : name.name) === key);
}

/** The deepest value on the path, and the part of the path that does not exist. */
function descend(node: ValueNode, path: Path): { node: ValueNode; missing: Path } {
  const item = path[0] === undefined ? undefined : itemAt(node, path[0]);
  return item ? descend(item.value, path.slice(1)) : { node, missing: path };
}

const splice = (text: string, from: number, to: number, content: string): string =>
  text.slice(0, from) + content + text.slice(to);

/** As the first item, which needs no comma added to a line of the user's. */
function insert(text: string, parent: ObjectNode | ArrayNode, content: string): string {
  const [first] = itemsOf(parent);
  const at = parent.loc.start.offset + 1;
  if (!first) return splice(text, at, at, content);
  const lead = /\r?\n[ \t]*$/.exec(text.slice(at, first.loc.start.offset))?.[0] ?? "";
  return splice(text, at, at, `${lead}${content},`);
}

/** Sets the value, and makes the objects on the way. A path that ends in -1 adds to a list. */
export function withValue(text: string, path: Path, value: unknown): string {
  const { node, missing } = descend(parse(text, MODE).body, path);
  const [key, ...inner] = missing;
  const json = JSON.stringify(inner.reduceRight((held, name) => (name === -1 ? [held] : { [name]: held }), value));
  if (key === undefined) return splice(text, node.loc.start.offset, node.loc.end.offset, json);
  if (node.type !== "Object" && node.type !== "Array") throw new Error(`"${key}" has no object to go in`);
  return insert(text, node, key === -1 ? json : `${JSON.stringify(key)}: ${json}`);
}

/** Removes the item and the comma after it. JSON5 allows a comma to be left at the end. */
export function withoutValue(text: string, path: Path): string {
  const { node, missing } = descend(parse(text, MODE).body, path.slice(0, -1));
  const item = missing.length === 0 ? itemAt(node, path.at(-1) ?? "") : undefined;
  if (!item) return text;
  const { start, end } = item.loc;
  const next = tokenize(text, MODE).find(
    ({ loc, type }) => loc.start.offset >= end.offset && !type.endsWith("Comment"),
  );
  const rest = next?.type === "Comma" ? splice(text, next.loc.start.offset, next.loc.end.offset, "") : text;
  const alone = /^[ \t]*\r?\n/.test(rest.slice(end.offset));
  const lead = (alone && /\r?\n[ \t]*$/.exec(text.slice(0, start.offset))?.[0]) || "";
  return splice(rest, start.offset - lead.length, end.offset, "");
}

/** Removes the object or list at the path if there is nothing in it, not even a comment. */
export function withoutEmpty(text: string, path: Path): string {
  const { node, missing } = descend(parse(text, MODE).body, path);
  const empty = missing.length === 0 && /^[[{]\s*[\]}]$/.test(text.slice(node.loc.start.offset, node.loc.end.offset));
  return empty ? withoutValue(text, path) : text;
}
