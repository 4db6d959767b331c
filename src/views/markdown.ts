// Markdown for GitHub, in which other people's words stay words.
import { fenced, head, oneLine } from "../lib/text.ts";
import { withoutReferences } from "./inert.ts";

/** One line of text, fit for a paragraph, a list or a table's cell. */
export const words = (text: string, limit = 1000): string =>
  withoutReferences(oneLine(text, limit))
    .replace(/[\\`*_[\]|~$]|^[#+=-]|(?<=^\d+)[.)]|:(?=[\w+-]+:)/g, "\\$&")
    .replace(/[&<>]/g, (mark) => ({ "&": "&amp;", "<": "&lt;" })[mark] ?? "&gt;");

/** Somebody's paragraphs and lists as a quotation, in which nothing else is markup. */
export function quotation(text: string, limit: number): string {
  const lines = head(text.trim(), limit)
    .replace(/\n\s*\n/g, "\n\n")
    .split("\n");
  return lines.map((line) => `> ${quoteLine(line, limit)}`.trimEnd()).join("\n");
}

function quoteLine(line: string, limit: number): string {
  const bullet = /^\s*[-*+•] +/.exec(line)?.[0];
  return bullet ? `- ${words(line.slice(bullet.length), limit)}` : words(line, limit);
}

const longestRun = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);

/** Exactly as it is, so that it can be copied. GitHub finds no mention or reference in code. Not for a table's cell. */
export function codeSpan(text: string): string {
  const line = oneLine(text, 1000);
  const marks = "`".repeat(longestRun(line) + 1);
  const pad = line.includes("`") ? " " : "";
  return `${marks}${pad}${line}${pad}${marks}`;
}

/** Like `words`, for a sentence of ours in which backticks enclose commands. */
export const sentence = (text: string, limit = 1000): string =>
  oneLine(text, limit)
    .split(/(?<!`)`([^`|]+)`(?!`)/)
    .map((part, index) => (index % 2 ? codeSpan(withoutReferences(part)) : words(`.${part}.`, limit + 2).slice(1, -1)))
    .join("")
    .replace(/^[#+=-]|(?<=^\d+)[.)]/, "\\$&");

export function codeBlock(text: string): string {
  return fenced(withoutReferences(text.trimEnd()), Number.POSITIVE_INFINITY, "text");
}

/** The cells are Markdown already. */
export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export const folded = (title: string, body: string): string =>
  `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
