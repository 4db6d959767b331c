// YAML, in the same shapes as JSON. It is read as a JSON tree, and edited as text.
import type { Node } from "jsonc-parser";
import type { ParsedNode } from "yaml";
import { getMessage } from "../../lib/errors.ts";
import { load } from "../../lib/load.ts";
import { withoutOuterFence } from "../../lib/markdown.ts";
import { detectLineEnd, type Splice } from "../../lib/splice.ts";
import { toOneLine } from "../../lib/text.ts";
import { getNodeEnd } from "../json-edit.ts";
import { findLists } from "./data/lists.ts";
import { type Comment, openData, type Syntax } from "./data/open.ts";
import { type Format, makeErrorAt, type PlanSource } from "./document.ts";
import { JSON_SYNTAX } from "./json.ts";

const isFlow = (text: string, node: Node): boolean => /[[{]/.test(text[node.offset] ?? "");
const findColumn = (text: string, offset: number): number =>
  offset - Math.max(text.lastIndexOf("\n", offset - 1), text.lastIndexOf("\r", offset - 1)) - 1;

/** The text for the library, which takes a lone carriage return for no line end. Offsets stay as they are. */
const prepareForParser = (text: string): string => withoutOuterFence(text).replace(/\r(?!\n)/g, "\n");

function parseTree(source: PlanSource): Node {
  const { parseDocument, isAlias, isMap, isScalar } = load("yaml");
  const document = parseDocument(prepareForParser(source.text), { prettyErrors: false, uniqueKeys: false });
  const [error] = document.errors;
  if (error)
    throw makeErrorAt(
      source,
      error.pos[0],
      `${toOneLine(error.message.replace(/; please .*/, ""), 120)}. Correct the YAML and try again.`,
    );
  try {
    // Converting the document makes the library refuse aliases that would multiply without end.
    if (source.text.includes("*")) document.toJS();
  } catch (cause) {
    throw makeErrorAt(
      source,
      0,
      `its aliases cannot be read (${toOneLine(getMessage(cause), 100)}). Write the values out.`,
    );
  }
  const open = new Set<ParsedNode>();

  function convert(node: ParsedNode | null, near: number): Node {
    if (!node) return { type: "null", offset: near, length: 0 };
    const [offset, end] = node.range;
    const place = { offset, length: source.text.slice(offset, end).trimEnd().length };
    if (isAlias(node)) {
      const target = node.resolve(document) as ParsedNode;
      if (open.has(target))
        throw makeErrorAt(source, offset, "this alias is inside its own anchor. Write the value out.");
      return { ...convert(target, near), ...place };
    }
    if (isScalar(node)) {
      const type = (["string", "number", "boolean"] as const).find((each) => each === typeof node.value);
      return { ...place, type: type ?? "null", value: node.value };
    }
    open.add(node);
    const children = isMap(node)
      ? node.items.map(({ key, value }): Node => {
          const name = convert(key, offset);
          if (name.value === "<<")
            throw makeErrorAt(source, name.offset, "a merge key hides which fields a story has. Write them out.");
          const member = {
            ...convert(value, getNodeEnd(name)),
            colonOffset: source.text.indexOf(":", getNodeEnd(name)),
          };
          return {
            type: "property",
            offset: name.offset,
            length: getNodeEnd(member) - name.offset,
            children: [name, member],
          };
        })
      : node.items.map((item) => convert(item as ParsedNode, offset));
    open.delete(node);
    const last = children.at(-1);
    // The range of a block takes in the comments that follow it.
    const length = last && !node.flow ? getNodeEnd(last) - offset : place.length;
    return { offset, length, type: isMap(node) ? "object" : "array", children };
  }
  return convert(document.contents, 0);
}

function listComments(text: string): Comment[] {
  if (!text.includes("#")) return [];
  const { Parser } = load("yaml");
  const comments: Comment[] = [];
  // The replacer of JSON.stringify serves as a walk over every token, wherever the parser has put it.
  JSON.stringify(
    [...new Parser().parse(prepareForParser(text))],
    (_, token: { type?: string; offset: number; source: string } | null) => {
      if (token?.type === "comment") comments.push({ offset: token.offset, text: token.source.replace(/^#+/, "") });
      return token;
    },
  );
  return comments.sort((a, b) => a.offset - b.offset);
}

/** The value on one line. A word stays bare, unless `model`, the text that it replaces, has quotes. */
function writeValue(value: unknown, model = ""): string {
  const isWord = typeof value === "string" && /^[A-Za-z][\w -]*\w$/.test(value) && load("yaml").parse(value) === value;
  const quote = /^["']/.exec(model)?.[0] ?? "";
  if (isWord) return `${quote}${value}${quote}`;
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** New lines, after the block and any comment on its last line. */
function insertLinesAfter(text: string, block: Node, lines: string[]): Splice[] {
  const end = getNodeEnd(block);
  const restOfLine = /^[^\r\n]*/.exec(text.slice(end, end + 10_000))?.[0] ?? "";
  const start = end + restOfLine.length;
  const lead = detectLineEnd(text) + " ".repeat(findColumn(text, block.offset));
  return [{ start, end: start, text: lines.map((line) => lead + line).join("") }];
}

const writeMembers = (members: [string, unknown][]): string[] =>
  members.map(([key, value]) => `${key}: ${writeValue(value)}`);

const SYNTAX: Syntax = {
  replaceValue(text, node, value) {
    const { colonOffset = node.offset - 1 } = node;
    const lead = text.slice(colonOffset + 1, node.offset);
    const old = text.slice(node.offset, getNodeEnd(node));
    const isOnItsLine = node.length > 0 && !/[\r\n]/.test(lead);
    if (isOnItsLine) return { start: node.offset, end: getNodeEnd(node), text: writeValue(value, old) };
    return {
      start: colonOffset + 1,
      end: node.length > 0 ? getNodeEnd(node) : colonOffset + 1,
      text: ` ${writeValue(value)}`,
    };
  },
  appendMembers: (text, object, members) =>
    isFlow(text, object)
      ? JSON_SYNTAX.appendMembers(text, object, members)
      : insertLinesAfter(text, object, writeMembers(members)),
  appendItem(text, list, value) {
    if (isFlow(text, list)) {
      const close = getNodeEnd(list) - 1;
      const needsComma = !/[[,]\s*\]$/.test(text.slice(list.offset, close + 1));
      return [{ start: close, end: close, text: `${needsComma ? ", " : ""}${writeValue(value)}` }];
    }
    const members = writeMembers(Object.entries(value ?? {}));
    const lines = members.map((line, index) => (index === 0 ? "- " : "  ") + line);
    return insertLinesAfter(text, list, lines);
  },
};

export const yaml: Format = {
  names: /\.ya?ml$/i,
  recognizes: ({ text, name }) => yaml.names.test(name) || /^(tasks|stories):\s*[\r\n]\s*- \w+:/m.test(text),
  open: (source) =>
    openData(source, { ...findLists(source, parseTree(source)), syntax: SYNTAX, comments: listComments(source.text) }),
  formatEmpty: ({ projectName, description }) =>
    `projectName: ${writeValue(projectName)}\ndescription: ${writeValue(description)}\nstories: []\n`,
};
