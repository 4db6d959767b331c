import type { Token } from "markdown-it";
import { load } from "./load.ts";
import { applySplices } from "./splice.ts";
import { blankOut } from "./text.ts";

interface MarkdownLine {
  /** Without the line end. */
  text: string;
  start: number;
  /** A `fence` opens or closes a code block, and `code` is what lies between. */
  kind: "prose" | "fence" | "code" | "comment";
}

/** A fenced code block or an HTML comment. One that is not `closed` runs to the end of the text. */
interface Block {
  /** The backticks or tildes of a fence. Empty for a comment. */
  mark: string;
  start: number;
  end: number;
  /** What lies between the fences. */
  code: string;
  closed: boolean;
}

interface Options {
  /** Also finds the HTML comments that open a line. */
  comments?: boolean;
  /**
   * Follows CommonMark, where a fence counts only at the right depth and a code block ends with its list item. Models
   * and people indent carelessly, so by default indentation is ignored, and only a fence closes a fence.
   */
  strict?: boolean;
}

function parseBlocks(lines: readonly MarkdownLine[], { comments = false, strict = false }: Options): Token[] {
  // Block quotes stay off: that rule takes quadratic time on hostile input.
  const rules = ["fence", "html_block", ...(strict ? ["list"] : [])];
  const parser = new (load("markdown-it"))("zero", { html: comments }).enable(rules);
  parser.core.ruler.enableOnly(["block"]);
  // Tags are escaped, as CommonMark sees no fence in the lines that follow one such as <details>.
  const source = lines.map(({ text }) => (strict ? text : text.trim()).replace(/^<(?!!--)/, "\\<"));
  // Only a block that is never closed takes in this extra line.
  const tokens = parser.parse([...source, "end"].join("\n"), {});
  return tokens.filter(({ type }) => type === "fence" || type === "html_block");
}

/** Finds the fenced code blocks, in linear time. */
export function readMarkdown(text: string, options: Options = {}): { lines: MarkdownLine[]; blocks: Block[] } {
  const lines = Array.from(
    text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g),
    ({ 1: text = "", index }): MarkdownLine => ({ text, start: index, kind: "prose" }),
  );
  const tokens = /```|~~~|<!--/.test(text) ? parseBlocks(lines, options) : [];
  const blocks = tokens.map(({ map, markup: mark }) => {
    const [first, after] = map ?? [0, 0];
    const closed = after <= lines.length;
    const own = lines.slice(first, after);
    for (const [index, line] of own.entries()) {
      const isFence = index === 0 || (closed && index === own.length - 1);
      if (!mark) line.kind = "comment";
      else line.kind = isFence ? "fence" : "code";
    }
    const code = own.flatMap((line) => (line.kind === "code" ? line.text : [])).join("\n");
    return { mark, code, closed, start: lines[first]?.start ?? 0, end: lines[after]?.start ?? text.length };
  });
  return { lines, blocks };
}

export function withoutBlocks(text: string, blocks: readonly Block[]): string {
  const blanks = blocks.map(({ start, end }) => ({ start, end, text: blankOut(text.slice(start, end)) }));
  return applySplices(text, blanks);
}

/** The code blocks that any reader of Markdown takes for such: closed, and opened by backticks at the margin. */
export const findPlainCodeBlocks = (text: string): Block[] =>
  readMarkdown(text, { strict: true }).blocks.filter(({ start, closed }) => closed && text.startsWith("```", start));

/** Blanks a fence around the whole text. Text pasted from a chat may have both ends on lines of the content. */
export const withoutOuterFence = (text: string): string =>
  text.trimStart().startsWith("```") ? text.replace(/```\w*/, blankOut).replace(/```\s*$/, blankOut) : text;

export const BULLET = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;

/** One text for each bullet or paragraph. */
export function splitIntoPoints(lines: readonly string[]): string[] {
  const found: string[] = [];
  let continues = false;
  for (const line of lines) {
    if (line.trim() === "") continues = false;
    else {
      const bullet = BULLET.exec(line)?.[0];
      found.push(continues && !bullet ? `${found.pop()} ${line}` : line.slice(bullet?.length));
      continues = true;
    }
  }
  return found;
}
