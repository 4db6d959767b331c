// What a Markdown plan says around its stories.
import { fitParts, LIMITS } from "../context.ts";
import { quoteText } from "../document.ts";
import type { State } from "../states.ts";
import { classifyStatus, findStateMark, STATUS_LINE, stripMarkup } from "./marks.ts";
import { joinAtMargin, type Line, listLinesUnder, listOutwards, type Section } from "./outline.ts";
import type { Units } from "./units.ts";

const DONE_HEADING = /^(?:recently )?(?:done|completed?)(?: (?:tasks|items|work|features))?\W*(?:\(.*)?$/i;

/** Splits all other text into the plan's own and each phase's. A phase is a section that holds stories. */
export function readSurroundings(root: Section, { headings, items }: Units, warnings: string[]) {
  const stories = new Set(headings);
  const own = new Set(items.flatMap(({ line, details }) => [line, ...details]));
  const phases = new Set(
    [...headings.map(({ parent }) => parent), ...items.map(({ section }) => section)].flatMap(listOutwards),
  );
  const joinWithHeading = (section: Section, lines: Line[]): string =>
    joinAtMargin([...(section.heading ? [section.heading] : []), ...lines]);

  /** Its heading and own lines, and each subsection that holds no story. */
  function listParts(phase: Section): string[] {
    const others = phase.children.filter((child) => !phases.has(child) && !stories.has(child));
    const ownLines = phase.lines.filter((line) => !own.has(line));
    return [joinWithHeading(phase, ownLines), ...others.map((child) => joinWithHeading(child, listLinesUnder(child)))];
  }

  // One heading above all the stories is the plan's title, or names its list.
  const [only, second] = root.children.filter((child) => phases.has(child));
  const whole = only?.level === 1 && !second ? [root, only] : [root];
  const texts = new Map<Section, string>();
  return {
    plan: fitParts(whole.flatMap(listParts), LIMITS.plan, "the text around the stories", warnings),

    /** The text around a story that lies directly in the section. A cut is a warning only if the story is pending. */
    describePhase(section: Section, isPending: boolean): string {
      const known = texts.get(section);
      if (known !== undefined) return known;
      const around = listOutwards(section).filter((each) => !whole.includes(each));
      const parts = around.reverse().flatMap(listParts);
      const what = `line ${section.heading?.number}: the text of ${quoteText(section.title)}`;
      const text = fitParts(parts, LIMITS.phase, what, isPending ? warnings : undefined);
      texts.set(section, text);
      return text;
    },
  };
}

/** The line on which a section, or the plan at its top, says that it is done. */
export function findDoneClaim(section: Section): Line | undefined {
  const isMarked = findStateMark(section.title)?.state === "done";
  if (isMarked || DONE_HEADING.test(stripMarkup(section.title))) return section.heading;
  const status = section.children.find(({ title }) => /^status\b/i.test(stripMarkup(title)));
  const said = status && (stripMarkup(status.title).replace(/^status:? ?/i, "") || joinAtMargin(status.lines));
  return said && classifyStatus(said) === "done" ? status.heading : findStatus(section, "done");
}

/** A line near the top of the section that gives it this status. */
export function findStatus({ lines }: Section, state: State): Line | undefined {
  const short = lines.slice(0, 20).filter(({ text, indent }) => indent === 0 && text.length < 500);
  return short.find(({ text }) => classifyStatus(STATUS_LINE.exec(text)?.[2] ?? "") === state);
}
