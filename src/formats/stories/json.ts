// JSON, with comments and trailing commas, in any of the shapes that data/lists.ts finds.
import { createScanner, type Node } from "jsonc-parser";
import { withoutOuterFence } from "../../lib/markdown.ts";
import { appendItem, appendMembers, replaceValue } from "../json-edit.ts";
import { parseJsonc } from "../jsonc.ts";
import { findLists } from "./data/lists.ts";
import { type Comment, openData, type Syntax } from "./data/open.ts";
import type { Format, PlanSource } from "./document.ts";

export const JSON_SYNTAX: Syntax = { replaceValue, appendMembers, appendItem };

export const parseJsonTree = ({ text, name }: PlanSource): Node => parseJsonc(withoutOuterFence(text), name);

function listComments(text: string): Comment[] {
  if (!/\/[/*]/.test(text)) return [];
  const comments: Comment[] = [];
  const scanner = createScanner(text, false);
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const offset = scanner.getTokenOffset();
    const token = text.slice(offset, scanner.getPosition());
    if (/^\/[/*]/.test(token)) comments.push({ offset, text: token.replace(/^\/[/*]+|\*\/$/g, "") });
  }
  return comments;
}

export const json: Format = {
  names: /\.json[c5]?$/i,
  recognizes: ({ text, name }) => json.names.test(name) || /^(?:[{/]|\[(?![ xX]\] ))/.test(text.trimStart()),
  open: (source) =>
    openData(source, {
      ...findLists(source, parseJsonTree(source)),
      syntax: JSON_SYNTAX,
      comments: listComments(source.text),
    }),
};
