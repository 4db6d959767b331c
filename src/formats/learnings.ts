import { readMarkdown } from "../lib/markdown.ts";
import { oneLine } from "../lib/text.ts";

const MIN_LENGTH = 50;
const MAX_LENGTH = 500;
const MAX_LEARNINGS = 10;

const TITLE = /^(?:key |my )?(?:learnings?|lessons learn(?:ed|t))(?: \([^)]{0,40}\)| (?:for|from) [\w ]{1,40})?/i;
const BULLET = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
/** A rule, a tag such as <promise>, or a label such as "Files changed:" on a line of its own. */
const DIVIDER = /^(?:[-=*_]{3,}\s*$|<\/?[a-z]+>|[*_]{0,2}[A-Z][\w ]{0,30}(?:[*_]{2}:|:[*_]{0,2})\s*$)/;
const NOTHING =
  /^[*_(]*(?:(?:none|nothing|n\/a)[*_]*\s*(?:$|[.,;:!()–—-])|nothing (?:new|notable|special|significant|worth|to (?:report|add|note))|(?:there (?:were|are) )?no (?:\w+ ){0,2}(?:learnings|lessons))/i;

/** If the line opens a learnings section, what follows the title on that line. */
function afterTitle(line: string): string | undefined {
  const text = line.replace(/^[^\p{L}]*/u, "");
  const title = TITLE.exec(text)?.[0];
  if (!title || line.includes(`</${title}`)) return undefined;
  const rest = text.slice(title.length);
  const separator = /^[*_>]*\s*(?:[:：][*_]*|[–—-]\s|$)/.exec(rest)?.[0];
  return separator === undefined ? undefined : rest.slice(separator.length);
}

/** 1 to 6 for a Markdown heading, else 7. */
const levelOf = (line: string): number => /^#{1,6}(?=\s)/.exec(line)?.[0].length ?? 7;

/** The lines of the last learnings section. A title inside a code block is quoted text and opens nothing. */
function lastSection(reply: string): string[] {
  let lines: string[] = [];
  let open: { level: number; hasContent: boolean } | undefined;
  for (const { text: line, kind } of readMarkdown(reply).lines) {
    const rest = kind !== "prose" || (open && BULLET.test(line)) ? undefined : afterTitle(line);
    if (rest !== undefined) {
      lines = [rest];
      open = { level: levelOf(line), hasContent: rest.trim() !== "" };
    } else if (open && kind !== "fence") {
      const level = levelOf(line);
      const divides = kind === "prose" && (level < 7 || DIVIDER.test(line));
      lines.push(divides ? "" : line);
      if (!divides) open.hasContent ||= line.trim() !== "";
      else if (level < 7 ? level <= open.level : open.hasContent) open = undefined;
    }
  }
  return lines;
}

/** One text for each bullet or paragraph. */
function points(lines: string[]): string[] {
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

/** The points of a reply's "Learnings:" section that are worth keeping. `lazy` means that no point was. */
export function extractLearnings(reply: string): { learnings: string[]; lazy: boolean } {
  const useful = points(lastSection(reply))
    .map((point) => oneLine(point, MAX_LENGTH))
    .filter((point) => point.length >= MIN_LENGTH && !NOTHING.test(point));
  const learnings = [...new Set(useful)].slice(0, MAX_LEARNINGS);
  return { learnings, lazy: learnings.length === 0 };
}
