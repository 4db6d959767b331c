// A plan in Markdown: a checklist, tasks as headings, or the task list of Spec Kit, Kiro or OpenSpec.

import { groupBy } from "../../../lib/collections.ts";
import { toOneLine } from "../../../lib/text.ts";
import type { Ambiguity } from "../account.ts";
import { type Format, type PlanSource, quoteText, type StoryDocument, type StoryEntry } from "../document.ts";
import type { Story } from "../story.ts";
import { readBoxStory } from "./box-story.ts";
import { type Item, listItems } from "./boxes.ts";
import { takeCensus } from "./census.ts";
import { readFileStory, refuseEdit } from "./file-story.ts";
import { readHeadingStory } from "./heading-story.ts";
import { listNeededLabels, mentionsDone, stripMarkup } from "./marks.ts";
import { listLinesUnder, listOutwards, type Outline, readOutline, type Section } from "./outline.ts";
import { findDoneClaim, findStatus, readSurroundings } from "./surroundings.ts";
import { findAside, findNoWork, isTitle, mayBeUnwanted } from "./topics.ts";
import { chooseUnits, type Units } from "./units.ts";
import { findUnrunChecks } from "./verify.ts";
import { withBox, withHeading } from "./write.ts";

/** A story, with the heading or box that it was read from and the section that it lies in. */
interface Placed {
  entry: StoryEntry;
  unit: Section | Item;
  holder: Section;
}

const isPending = ({ done, setAside }: Story): boolean => !done && !setAside;

const makeKey = (label = ""): string =>
  label.toLowerCase().replace(/^(?:user story|story|task|step|phase) ?#?|[ -]/g, "");

/** The file's order is the order of work, so only a story further up can be needed. */
function linkDependencies(entries: readonly StoryEntry[], warnings: string[]): void {
  const byLabel = groupBy(entries, ({ story }) => makeKey(story.label));
  for (const entry of entries) {
    const { title, body, description, criteria, label, done } = entry.story;
    for (const name of listNeededLabels([title, body, description, ...criteria].join("\n"))) {
      const [needed, twin] = byLabel.get(makeKey(name)) ?? [];
      if (!needed || twin || needed === entry) continue;
      if (needed.offset < entry.offset) entry.needs = [...(entry.needs ?? []), needed];
      else if (!done && !needed.story.done)
        warnings.push(
          `${quoteText(label || title)} depends on ${quoteText(name)}, which comes later and is built later. Move it up.`,
        );
    }
  }
}

function readStories(source: PlanSource, root: Section, units: Units, doubts: Ambiguity[]): Placed[] {
  const placed = units.items.map(
    (unit): Placed => ({ entry: readBoxStory(source, unit, doubts), unit, holder: unit.section }),
  );
  let followsOpen = false;
  for (const unit of units.headings) {
    const entry = readHeadingStory(source, unit, followsOpen, doubts);
    followsOpen ||= isPending(entry.story);
    placed.push({ entry, unit, holder: unit.parent ?? root });
  }
  return placed.sort((a, b) => a.entry.offset - b.entry.offset);
}

/** Sets aside the open stories of a section if a heading above says so, and notes what else those headings may mean. */
function heedHeadings(holder: Section, stories: readonly Placed[], doubts: Ambiguity[]): void {
  const doubt = (kind: Ambiguity["kind"], { heading, title }: Section): number =>
    doubts.push({ kind, offset: heading?.start ?? 0, subject: stripMarkup(title) });
  const above = listOutwards(holder).filter((section) => section.level > 1 || (section.heading && !isTitle(section)));
  const asides = above.flatMap((section) => {
    const aside = findAside(section.title);
    return aside ? { ...aside, section } : [];
  });
  const aside = asides.find(({ isSure }) => isSure) ?? asides[0];
  if (aside) {
    for (const { entry } of stories) entry.story.setAside = aside.word;
    if (!aside.isSure) doubt("is-aside", aside.section);
    return;
  }
  for (const section of above.filter((each) => mayBeUnwanted(each.title) || findStatus(each, "aside")))
    doubt("is-wanted", section);
  for (const section of listOutwards(holder))
    if (findDoneClaim(section) || mentionsDone(section.title)) doubt("not-done", section);
}

function survey(outline: Outline, units: Units, entries: readonly StoryEntry[], known: readonly Ambiguity[]) {
  const tables: Ambiguity[] = [];
  const candidates = takeCensus(outline, units, tables);
  if (!entries.some(({ story }) => isPending(story))) return { candidates, doubts: [...known] };
  const unrun = findUnrunChecks(listLinesUnder(outline.sections[0]), entries);
  return { candidates, doubts: [...known, ...tables, ...unrun] };
}

function open(source: PlanSource): StoryDocument {
  const warnings: string[] = [];
  const doubts: Ambiguity[] = [];
  const outline = readOutline(source);
  const { sections } = outline;
  const [root] = sections;
  const boxes = sections.flatMap((section) => listItems(source, section));
  const units = chooseUnits(root, boxes);

  const hasTasks = units.headings.length > 0 || units.items.some(({ section }) => !findNoWork(section));
  const whole = hasTasks ? undefined : readFileStory(source, outline, doubts);
  if (whole)
    return {
      header: { context: "", checks: [], totalIterations: 0, warnings },
      entries: [whole],
      survey: () => survey(outline, units, [whole], doubts),
      add: () => refuseEdit(source),
    };

  const placed = readStories(source, root, units, doubts);
  const entries = placed.map(({ entry }) => entry);
  const pending = placed.filter(({ entry }) => isPending(entry.story));
  for (const [holder, group] of groupBy(pending, (each) => each.holder)) heedHeadings(holder, group, doubts);
  const surroundings = readSurroundings(root, units, warnings);
  for (const { entry, unit, holder } of placed) {
    entry.story.context = surroundings.describePhase(holder, isPending(entry.story));
    const doubt = units.doubts.get(unit);
    if (doubt && isPending(entry.story)) doubts.push(doubt);
  }
  // A plan may number its tasks anew in each phase. Stories that share a number get ids from their content.
  for (const twins of groupBy(entries, ({ story }) => story.id).values())
    for (const { story } of twins.length > 1 ? twins : []) story.id = "";
  linkDependencies(entries, warnings);

  const projectName = sections.find(
    ({ level, titleStart }) => level === 1 && titleStart < (entries[0]?.offset ?? Infinity),
  )?.title;
  const wanted = new Set(placed.flatMap(({ entry, unit }) => (entry.story.setAside ? [] : unit)));
  const lastHeading = units.headings.findLast((unit) => wanted.has(unit));
  const lastItem = units.items.findLast((unit) => wanted.has(unit));
  return {
    header: { projectName, context: surroundings.plan, checks: [], totalIterations: 0, warnings },
    entries,
    survey: () => survey(outline, units, entries, doubts),
    add(fields) {
      if (!lastHeading) return withBox(source, lastItem, fields);
      const labels = entries.map(({ story }) => story.label);
      return withHeading(source, lastHeading, labels, fields);
    },
  };
}

export const markdown: Format = {
  names: /\.(md|markdown)$/i,
  recognizes: () => true,
  open,
  howToAdd: 'as a line such as "- [ ] Add a login page", or a heading such as "## Task 1: Add a login page"',
  formatEmpty: ({ projectName, description }) =>
    `# ${toOneLine(projectName, Infinity)}\n${description && `\n${toOneLine(description, Infinity)}\n`}`,
};
