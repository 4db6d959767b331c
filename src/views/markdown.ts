// Markdown for GitHub, in which other people's words stay words.
import { takeHead, toFencedBlock, toOneLine } from "../lib/text.ts";
import { withoutReferences } from "./inert.ts";

/** One line of text, fit for a paragraph, a list or a table's cell. */
export const escapeText = (text: string, limit = 1000): string =>
  withoutReferences(toOneLine(text, limit))
    .replace(/[\\`*_[\]|~$]|^[#+=-]|(?<=^\d+)[.)]|:(?=[\w+-]+:)/g, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");

/** Somebody's paragraphs and lists as a quotation, in which nothing else is markup. */
export function toQuotation(text: string, limit: number): string {
  const lines = takeHead(text.trim(), limit)
    .replace(/\n\s*\n/g, "\n\n")
    .split("\n");
  return lines.map((line) => `> ${quoteLine(line, limit)}`.trimEnd()).join("\n");
}

function quoteLine(line: string, limit: number): string {
  const bullet = /^\s*[-*+•] +/.exec(line)?.[0];
  return bullet ? `- ${escapeText(line.slice(bullet.length), limit)}` : escapeText(line, limit);
}

const countMostBackticks = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);

/** The text exactly as it is, so that it can be copied. GitHub finds no mention or reference in code. Not for a table's cell. */
export function toCodeSpan(text: string): string {
  const line = toOneLine(text, 1000);
  const marks = "`".repeat(countMostBackticks(line) + 1);
  const pad = line.includes("`") ? " " : "";
  return `${marks}${pad}${line}${pad}${marks}`;
}

/** A part of a line keeps the spaces at its ends, and its first character opens no block. The dots see to both. */
const escapePart = (part: string, limit: number): string => escapeText(`.${part}.`, limit + 2).slice(1, -1);

/** Like `escapeText`, for a sentence of ours in which backticks enclose commands. */
export const escapeSentence = (text: string, limit = 1000): string =>
  toOneLine(text, limit)
    .split(/(?<!`)`([^`|]+)`(?!`)/)
    .map((part, index) => (index % 2 ? toCodeSpan(withoutReferences(part)) : escapePart(part, limit)))
    .join("")
    .replace(/^[#+=-]|(?<=^\d+)[.)]/, "\\$&");

export function toCodeBlock(text: string): string {
  return toFencedBlock(withoutReferences(text.trimEnd()), Number.POSITIVE_INFINITY, "text");
}

/** The cells are Markdown already. */
export function toMarkdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export const foldBlock = (title: string, body: string): string =>
  `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
