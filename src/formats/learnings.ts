import { BULLET, readMarkdown, splitIntoPoints } from "../lib/markdown.ts";
import { toOneLine } from "../lib/text.ts";

/** The limits that workers are told. A section with fewer characters than `thin` is kept, but flagged as lazy. */
export const LEARNING_LIMITS = { count: 10, length: 500, thin: 50 };

const TITLE = /^(?:key |my )?(?:learnings?|lessons learn(?:ed|t))(?: \([^)]{0,40}\)| (?:for|from) [\w ]{1,40})?/i;
/** A rule, a tag such as <promise>, or a label such as "Files changed:" on a line of its own. */
const DIVIDER = /^(?:[-=*_]{3,}\s*$|<\/?[a-z-]+>|[*_]{0,2}[A-Z][\w ]{0,30}(?:[*_]{2}:|:[*_]{0,2})\s*$)/;
const NOTHING =
  /^[*_(]*(?:(?:none|nothing|n\/a)[*_]*\s*(?:$|[.,;:!()–—-])|nothing (?:new|notable|special|significant|worth|to (?:report|add|note))|(?:there (?:were|are) )?no (?:\w+ ){0,2}(?:learnings|lessons))/i;

/** If the line opens a learnings section, what follows the title on that line. */
function readAfterTitle(line: string): string | undefined {
  const text = line.replace(/^[^\p{L}]*/u, "");
  const title = TITLE.exec(text)?.[0];
  if (!title || line.includes(`</${title}`)) return undefined;
  const rest = text.slice(title.length);
  const separator = /^[*_>]*\s*(?:[:：][*_]*|[–—-]\s|$)/.exec(rest)?.[0];
  return separator === undefined ? undefined : rest.slice(separator.length);
}

/** The level of a line that is no heading. Markdown's headings have 1 to 6. */
const NO_HEADING = 7;
const readHeadingLevel = (line: string): number => /^#{1,6}(?=\s)/.exec(line)?.[0].length ?? NO_HEADING;

/** The lines of the last learnings section. A title inside a code block is quoted text and opens nothing. */
function readLastSection(reply: string): string[] {
  let lines: string[] = [];
  let open: { level: number; hasContent: boolean } | undefined;
  for (const { text: line, kind } of readMarkdown(reply).lines) {
    const rest = kind !== "prose" || (open && BULLET.test(line)) ? undefined : readAfterTitle(line);
    if (rest !== undefined) {
      lines = [rest];
      open = { level: readHeadingLevel(line), hasContent: rest.trim() !== "" };
    } else if (open && kind !== "fence") {
      const level = readHeadingLevel(line);
      const divides = kind === "prose" && (level < NO_HEADING || DIVIDER.test(line));
      lines.push(divides ? "" : line);
      if (!divides) open.hasContent ||= line.trim() !== "";
      // A heading ends the section unless it is a deeper one. Any other divider ends a section that has content.
      const ends = level < NO_HEADING ? level <= open.level : open.hasContent;
      if (divides && ends) open = undefined;
    }
  }
  return lines;
}

/** The points of a reply's "Learnings:" section, but for those that only say that there are none. */
export function extractLearnings(reply: string): { learnings: string[]; lazy: boolean } {
  const useful = splitIntoPoints(readLastSection(reply))
    .map((point) => toOneLine(point, LEARNING_LIMITS.length))
    .filter((point) => /\p{L}/u.test(point) && !NOTHING.test(point));
  const learnings = [...new Set(useful)].slice(0, LEARNING_LIMITS.count);
  return { learnings, lazy: learnings.join("").length < LEARNING_LIMITS.thin };
}
