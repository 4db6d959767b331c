// The checkboxes of a section, each with the lines that belong to it.
import { makeErrorAt, type PlanSource } from "../document.ts";
import { BULLET, CHECKBOX, findNumberLabel, findStateMark, findStoryLabel, isTicked, stripMarkup } from "./marks.ts";
import type { Line, Section } from "./outline.ts";

export interface Box {
  line: Line;
  /** The indentation and the bullet. */
  lead: string;
  /** What stands between the brackets. */
  mark: string;
  title: string;
  titleStart: number;
  /** Kiro puts a star behind the box of a step that may be left out. */
  isOptional: boolean;
}

/** A box that lies in no other. */
export interface Item extends Box {
  section: Section;
  label: string | undefined;
  /** The lines that belong to it: those indented under it, and those whose numbers continue its own. */
  details: Line[];
  /** The bullet without a box that it is indented under. */
  under: Line | undefined;
}

export function readBox(line: Line): Box | undefined {
  const [prefix, lead = "", mark = ""] = (line.kind === "prose" && CHECKBOX.exec(line.text)) || [];
  if (prefix === undefined) return undefined;
  const isOptional = prefix.endsWith("]") && /^\\?\*\s/.test(line.text.slice(prefix.length));
  return {
    line,
    lead,
    mark,
    isOptional,
    title: line.text.slice(prefix.length).trim(),
    titleStart: line.start + prefix.length,
  };
}

/** The boxes among the lines that must be ticked for the whole to be done. */
export const listRequiredBoxes = (lines: readonly Line[]): Box[] =>
  lines
    .flatMap((line) => readBox(line) ?? [])
    .filter(({ isOptional, title }) => !isOptional && findStateMark(title)?.state !== "aside");

export const listOpenBoxes = (lines: readonly Line[]): Box[] =>
  listRequiredBoxes(lines).filter(({ mark }) => !isTicked(mark));

const findBoxLabel = ({ title }: Box): string | undefined =>
  findStoryLabel(title) ?? findNumberLabel(stripMarkup(title));

/** Kiro writes 2.1 under 2 with no indentation. */
function isItemsStep({ label, line, details }: Item, box: Box | undefined): boolean {
  if (!label || !box || !findBoxLabel(box)?.startsWith(`${label.replace(/\.0$/, "")}.`)) return false;
  const firstStep = details.find(({ text }) => CHECKBOX.test(text) && findNumberLabel(text));
  return (firstStep?.indent ?? 0) < line.indent + 2;
}

export function listItems(source: PlanSource, section: Section): Item[] {
  const items: Item[] = [];
  let current: Item | undefined;
  let bullet: Line | undefined;
  let previous: Line | undefined;
  for (const line of section.lines) {
    const box = readBox(line);
    const isPlain = !box && !BULLET.test(line.text);
    const isInBlock = line.kind === "code" && previous?.kind === "code";
    // Plain text directly below another line continues it, as a wrapped line does.
    const goesOn = isPlain && Boolean(previous?.text.trim()) && !/^\s*[-*_=>|#<]/.test(line.text);
    const belongsTo = (item: Item): boolean =>
      !line.text.trim() || line.indent >= item.line.indent + 2 || isInBlock || goesOn || isItemsStep(item, box);
    if (current && belongsTo(current)) current.details.push(line);
    else if (box) {
      if (!box.title)
        throw makeErrorAt(source, line.start, "this story has no title. Give it one, or remove the line.");
      current = {
        ...box,
        section,
        label: findBoxLabel(box),
        details: [],
        under: bullet && line.indent > bullet.indent ? bullet : undefined,
      };
      items.push(current);
    } else {
      current = undefined;
      if (line.kind === "prose" && !isPlain) bullet = line;
    }
    previous = line;
  }
  for (const { details } of items) details.length = details.findLastIndex(({ text }) => text.trim()) + 1;
  return items;
}
