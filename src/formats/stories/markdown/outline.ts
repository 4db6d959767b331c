// A Markdown file as sections of lines.
import { load } from "../../../lib/load.ts";
import { readMarkdown } from "../../../lib/markdown.ts";
import { makeErrorAt, type PlanSource } from "../document.ts";
import { BULLET, CHECKBOX, isStoryLabel } from "./marks.ts";

export interface Line {
  /** Without the line end. */
  text: string;
  /** From 1. */
  number: number;
  start: number;
  end: number;
  /** Where the line before it ends. */
  previousEnd: number;
  /** In columns. */
  indent: number;
  /** `code` is a fenced block or front matter. `header` is the first row of a table. */
  kind: "prose" | "code" | "header" | "comment";
}

export interface Section {
  /** 0 for the whole file, else the heading's level, `STORY_LINE_LEVEL` or `CAPTION_LEVEL`. */
  level: number;
  heading: Line | undefined;
  title: string;
  /** Where the title begins in the file. */
  titleStart: number;
  /** The lines before its first subsection, without HTML comments. */
  lines: Line[];
  children: Section[];
  parent: Section | undefined;
}

export interface Outline {
  /** In the order of the file. The first is the whole. */
  sections: [Section, ...Section[]];
  /** The lines of HTML comments, which are in no section. */
  comments: Line[];
  /** The lines of the front matter, with which the first section begins. */
  matter: Line[];
}

/** Lines that only name what follows count as headings below Markdown's six: "**Task 1**", and below that "Files:". */
const STORY_LINE_LEVEL = 7;
export const CAPTION_LEVEL = 8;

/** False for a section that begins with a line which only names what follows. */
export const isRealHeading = ({ level }: Section): boolean => level < STORY_LINE_LEVEL;

const FRONT_MATTER = /^---[ \t]*[\r\n]+(?=[\w-]+:)[\s\S]{0,20000}?[\r\n]---[ \t]*(?=[\r\n]|$)/;
const NAMING_LINE = /^(?:(\*\*|__)(?=\S)[^*_]{1,200}\1:?|[A-Za-z][A-Za-z /-]{2,40}:)\s*$/;

function readLines(source: PlanSource, matterEnd: number): Line[] {
  const { lines, blocks } = readMarkdown(source.text, { comments: true });
  const open = blocks.find(({ closed }) => !closed);
  if (open?.mark)
    throw makeErrorAt(source, open.start, `this code block never ends. Close it with ${open.mark.slice(0, 9)}.`);
  if (open) throw makeErrorAt(source, open.start, "this comment never ends. Close it with -->.");
  return lines.map(({ text, start, kind }, index): Line => {
    const indent = text.slice(0, text.length - text.trimStart().length).replaceAll("\t", "    ").length;
    const previousEnd = Math.max(0, start - (source.text.endsWith("\r\n", start) ? 2 : 1));
    const isCode = kind !== "prose" || start < matterEnd;
    const textKind = isCode ? "code" : "prose";
    return {
      text,
      number: index + 1,
      start,
      end: start + text.length,
      previousEnd,
      indent,
      kind: kind === "comment" ? kind : textKind,
    };
  });
}

/** The level of each heading outside a list, by the index of its line. It also marks the headers of tables. */
function findHeadings(lines: Line[]): Map<number, number> {
  const parser = new (load("markdown-it"))("zero").enable(["heading", "lheading", "hr", "list", "table"]);
  parser.core.ruler.enableOnly(["block"]);
  // Any box is given to the parser as a list item, however it was typed.
  const respell = ({ text, kind }: Line): string =>
    kind === "code" ? "" : text.replace(/[^\S\t]/g, " ").replace(CHECKBOX, (box) => `${/^\s*/.exec(box)?.[0]}- `);
  const levels = new Map<number, number>();
  for (const { type, tag, level, map } of parser.parse(lines.map(respell).join("\n"), {})) {
    const [first = 0, after = 0] = map ?? [];
    const line = lines[first];
    if (type === "table_open" && line) line.kind = "header";
    // Several lines above a rule are a paragraph that lacks its blank line.
    if (type === "heading_open" && level === 0 && after - first <= 2) levels.set(first, Number(tag[1]));
  }
  return levels;
}

function findNamingLevel({ text, kind }: Line): number | undefined {
  if (kind !== "prose" || BULLET.test(text)) return undefined;
  if (text.startsWith("**") && isStoryLabel(text) && !/ (?:is|are|was|has|can|must)\b/.test(text.slice(0, 24)))
    return STORY_LINE_LEVEL;
  if (!NAMING_LINE.test(text)) return undefined;
  return isStoryLabel(text) ? STORY_LINE_LEVEL : CAPTION_LEVEL;
}

export function readOutline(source: PlanSource): Outline {
  const matterEnd = FRONT_MATTER.exec(source.text)?.[0].length ?? 0;
  const all = readLines(source, matterEnd);
  const lines = all.filter(({ kind }) => kind !== "comment");
  const headings = findHeadings(lines);
  const root: Section = {
    level: 0,
    heading: undefined,
    title: "",
    titleStart: 0,
    lines: [],
    children: [],
    parent: undefined,
  };
  const sections: [Section, ...Section[]] = [root];
  let current = root;
  for (const [index, line] of lines.entries()) {
    const level = headings.get(index) ?? findNamingLevel(line);
    if (level === undefined) {
      current.lines.push(line);
      continue;
    }
    while (current.parent && current.level >= level) current = current.parent;
    const lead = /^\s*#*\s*/.exec(line.text)?.[0].length ?? 0;
    const title = line.text.slice(lead).trimEnd().replace(/ #+$/, "");
    const section = {
      level,
      heading: line,
      title,
      titleStart: line.start + lead,
      lines: [],
      children: [],
      parent: current,
    };
    current.children.push(section);
    sections.push(section);
    current = section;
  }
  const comments = all.filter(({ kind }) => kind === "comment");
  return { sections, comments, matter: lines.filter(({ start }) => start < matterEnd) };
}

/** The section and all in it, in the order of the file. */
export const withSubsections = (section: Section): Section[] => [section, ...section.children.flatMap(withSubsections)];

/** The section, and then those around it. */
export const listOutwards = (section: Section | undefined): Section[] =>
  section ? [section, ...listOutwards(section.parent)] : [];

/** Where the section's last line ends, or that of its last subsection. */
export function findEnd({ heading, lines, children }: Section): number {
  const last = children.at(-1);
  return last ? findEnd(last) : ((lines.at(-1) ?? heading)?.end ?? 0);
}

/** All lines under the heading, those of subsections too. */
export const listLinesUnder = (section: Section): Line[] =>
  withSubsections(section).flatMap(({ heading, lines }, index) => (heading && index > 0 ? [heading, ...lines] : lines));

/** The lines as they were written, moved to the margin, without the blank lines and rules around them. */
export function joinAtMargin(lines: readonly Line[]): string {
  const margin = lines.reduce((least, { text, indent }) => (text.trim() ? Math.min(least, indent) : least), 1000);
  const texts = lines.map(({ text, indent }) => (" ".repeat(Math.max(0, indent - margin)) + text.trim()).trimEnd());
  const isContent = (text: string): boolean => !/^([-*_]{3,})?$/.test(text);
  return texts.slice(texts.findIndex(isContent), texts.findLastIndex(isContent) + 1).join("\n");
}
