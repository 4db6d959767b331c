// Decides what the stories of a Markdown plan are: its headings, its boxes, or some of each.

import type { Ambiguity } from "../account.ts";
import type { GuessKind, RemarkReason } from "../remarks.ts";
import type { Item } from "./boxes.ts";
import { BULLET, CHECKBOX, findNumberLabel, findStoryLabel, isStoryLabel, STATUS_LINE, stripMarkup } from "./marks.ts";
import { isRealHeading, type Line, listOutwards, type Section, withSubsections } from "./outline.ts";
import {
  findNoWork,
  hasNamedLabel,
  introducesWork,
  isAboutWork,
  isInstruction,
  isTitle,
  isWorkList,
  listHeadingsAbove,
  mayBeUnwanted,
} from "./topics.ts";

export interface Units {
  headings: Section[];
  items: Item[];
  /** The lines of the boxes that are no stories though no heading says so. */
  leftOut: Map<Line, RemarkReason>;
  /** The guess, if it is one, by which a heading or a box is a story. */
  doubts: Map<Section | Item, Ambiguity>;
}

const isCriteria = ({ title }: Section): boolean => /^acceptance\b/i.test(stripMarkup(title));
const isInChecks = (section: Section | undefined): boolean => findNoWork(section) !== undefined;

/** The outermost of the sections that pass the test. */
function findOutermost(section: Section, test: (each: Section) => boolean): Section[] {
  return section.children.flatMap((child) => (test(child) ? [child] : findOutermost(child, test)));
}

/** The headings that are stories by their form alone, and a count of the boxes under any heading. */
function findSureStories(root: Section, items: readonly Item[]) {
  const counts = new Map<Section, number>();
  for (const { section } of items)
    for (const each of listOutwards(section)) counts.set(each, (counts.get(each) ?? 0) + 1);
  const countBoxes = (section: Section): number => counts.get(section) ?? 0;

  const hasWork = items.some(({ section }) => !isInChecks(section));

  function isSurelyStory(section: Section): boolean {
    const { title, children, parent } = section;
    const namesWork = (each: Section): boolean => isAboutWork(each.title) || isStoryLabel(each.title);
    if (isTitle(section) && children.flatMap(withSubsections).some(namesWork)) return false;
    // A review at the end of a plan may name the tasks again.
    if (CHECKBOX.test(title) || isStoryLabel(title)) return !(hasWork && isInChecks(parent));
    if (withSubsections(section).some((each) => isStoryLabel(each.title)) || isTitle(section)) return false;
    const criteria = children.find(isCriteria);
    const isListed =
      isRealHeading(section) && /^(?:user )?stories$/i.test(stripMarkup(parent?.title ?? "").replace(/^[\d. ]+/, ""));
    const isGroup = children.some((child) => child.children.some(isCriteria));
    if (isGroup || countBoxes(section) === 0) return false;
    const hasOnlyCriteria = criteria !== undefined && countBoxes(criteria) === countBoxes(section);
    return hasOnlyCriteria || isListed;
  }
  return { countBoxes, sure: findOutermost(root, isSurelyStory) };
}

/** For a plan with no boxes of work: numbered headings that stand where tasks would, or of which several have a status. */
function findNumberedHeadings(root: Section): Section[] {
  const isNumbered = (section: Section): boolean =>
    isRealHeading(section) && findNumberLabel(section.title) !== undefined && !isInChecks(section);
  const hasStatus = ({ lines }: Section): boolean => lines.some(({ text }) => STATUS_LINE.test(text));

  function findGroup({ title, children }: Section): Section[] {
    const numbered = children.filter(isNumbered);
    const holdsTasks =
      isAboutWork(title) || /^phase/i.test(stripMarkup(title)) || numbered.filter(hasStatus).length > 1;
    return holdsTasks ? numbered : numbered.filter((each) => hasNamedLabel(each.title));
  }
  const groups = withSubsections(root)
    .map(findGroup)
    .filter(({ length }) => length > 1);
  // Where phases or milestones lie in one of the numbered chapters, the other chapters are no tasks.
  const named = groups.flat().filter(({ title }) => hasNamedLabel(title));
  const chapters = new Set(
    named.flatMap(({ parent }) => listOutwards(parent)).filter(({ title }) => !hasNamedLabel(title)),
  );
  const all = new Set(groups.filter((group) => !group.some((each) => chapters.has(each))).flat());
  return [...all]
    .filter((section) => !section.children.some((child) => all.has(child)))
    .sort((a, b) => a.titleStart - b.titleStart);
}

const hasTaskLabel = ({ title }: Item): boolean =>
  isStoryLabel(title) || /^\d+(?:\.\d+)+[.:]? /.test(stripMarkup(title));

/** Whether the box is work beyond doubt: its label or heading says so, or it has no heading but the file's title. */
function isSurelyWork(item: Item): boolean {
  if (hasTaskLabel(item)) return findNoWork(item.section) !== "criteria";
  const [nearest] = listHeadingsAbove(item.section);
  return !nearest || introducesWork(nearest.title) || /^\d+\. /.test(stripMarkup(item.title));
}

function doubtSection(kind: GuessKind, { heading, title }: Section): Ambiguity {
  return { kind, offset: heading?.start ?? 0, subject: stripMarkup(title) };
}

/** A box that was taken for a story may as well be a criterion or a step of what stands above it, or no work at all. */
function doubtBox(item: Item, besideHeadings: boolean): Ambiguity | undefined {
  const { section, under, label } = item;
  const holder = listHeadingsAbove(section).find(isRealHeading);
  if (holder && !label) {
    const number = findNumberLabel(holder.title) ?? "";
    const isLikeTask =
      /^(?:\d|step|feature|item|fix)/i.test(number) ||
      isStoryLabel(holder.title) ||
      (!number && isInstruction(holder.title));
    if (isLikeTask && !isWorkList(holder.title)) return doubtSection("boxes-not-heading", holder);
  }
  if (under && !label)
    return { kind: "boxes-not-bullet", offset: under.start, subject: stripMarkup(under.text.replace(BULLET, "")) };
  if (isSurelyWork(item) && !besideHeadings) return undefined;
  if (mayBeUnwanted(section.title)) return doubtSection("is-wanted", section);
  return section.heading
    ? doubtSection("boxes-are-work", section)
    : { kind: "boxes-are-work", offset: item.line.start, subject: item.title };
}

function listItemsOutside(headings: readonly Section[], items: readonly Item[]): Item[] {
  const stories = new Set(headings);
  return items.filter(({ section }) => !listOutwards(section).some((each) => stories.has(each)));
}

export function chooseUnits(root: Section, all: readonly Item[]): Units {
  const { countBoxes, sure } = findSureStories(root, all);
  // Spec Kit numbers its tasks through the file, under headings that name user stories.
  const isSpecKit = all.filter(({ label }) => /^T\d{3}/.test(label ?? "")).length > all.length / 2;
  const isLone =
    sure.length === 1 &&
    sure.every((each) => countBoxes(each) === 0 && !/^(?:user|story|task)/i.test(findStoryLabel(each.title) ?? "task"));
  const labelled = isSpecKit || isLone ? [] : sure;
  const work = all.filter((item) => hasTaskLabel(item) || !isInChecks(item.section));

  function takeBoxes(items: Item[], headings: Section[] = []): Units {
    const doubts: Units["doubts"] = new Map();
    for (const item of items) {
      const doubt = doubtBox(item, headings.length > 0);
      if (doubt) doubts.set(item, doubt);
    }
    return { headings, items, leftOut: new Map(), doubts };
  }

  if (labelled.some((each) => countBoxes(each) > 0 || CHECKBOX.test(each.title)))
    return takeBoxes(listItemsOutside(labelled, work), labelled);

  // Headings that have no boxes of work are the stories, unless some box elsewhere is surely one.
  const headings = labelled.length > 0 ? labelled : findNumberedHeadings(root);
  const outside = listItemsOutside(headings, work);
  if (headings.length > 0 && outside.length === work.length && !work.some(isSurelyWork)) {
    const lines = outside.flatMap(({ line, details }) => [line, ...details]);
    const guessed = labelled.length > 0 ? [] : headings;
    return {
      headings,
      items: [],
      leftOut: new Map(lines.map((line) => [line, "like-checks"])),
      doubts: new Map(guessed.map((each) => [each, doubtSection("headings-are-stories", each)])),
    };
  }
  if (work.length > 0) return takeBoxes(work);
  const checks = all.filter(({ section }) => /^(?:criteria|like-checks)$/.test(findNoWork(section) ?? ""));
  const doubts = new Map(checks.map((item) => [item, doubtSection("criteria-are-stories", item.section)]));
  return { headings: [], items: checks, leftOut: new Map(), doubts };
}
