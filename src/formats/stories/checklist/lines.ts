import { errorAt, type Source } from "../document.ts";

export interface Line {
  /** Without the line end. */
  text: string;
  start: number;
  end: number;
  /** Where the line before it ends. */
  previousEnd: number;
  /** In columns. */
  indent: number;
  /** Part of a fenced code block, so never a story or a heading. */
  isCode: boolean;
}

/**
 * The lines that are neither blank nor an HTML comment. A full Markdown parser is not used because editing needs
 * the lines as they were typed, and reading must stay quick at thousands of items.
 */
export function contentLines(source: Source): Line[] {
  const lines: Line[] = [];
  let fence: { mark: string; start: number } | undefined;
  let commentStart: number | undefined;
  for (const { 0: text, index: start } of source.text.matchAll(/[^\r\n]+/g)) {
    const content = text.trim();
    if (!fence && content.startsWith("<!--")) commentStart ??= start;
    if (commentStart !== undefined) {
      if (content.includes("-->")) commentStart = undefined;
      continue;
    }
    if (!content) continue;
    const mark = /^(?:`{3,}(?=[^`]*$)|~{3,})/.exec(content)?.[0];
    const isCode = fence !== undefined || mark !== undefined;
    if (!fence) fence = mark ? { mark, start } : undefined;
    else if (mark === content && mark.startsWith(fence.mark)) fence = undefined;
    const indent = text.slice(0, text.length - text.trimStart().length).replaceAll("\t", "    ").length;
    const previousEnd = Math.max(0, start - (source.text.endsWith("\r\n", start) ? 2 : 1));
    lines.push({ text, start, end: start + text.length, previousEnd, indent, isCode });
  }
  if (fence) throw errorAt(source, fence.start, `this code block never ends. Close it with ${fence.mark.slice(0, 9)}.`);
  if (commentStart !== undefined) throw errorAt(source, commentStart, "this comment never ends. Close it with -->.");
  return lines;
}
