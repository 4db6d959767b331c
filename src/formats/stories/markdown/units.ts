// Decides what the stories of a Markdown plan are: its headings, its boxes, or some of each.
import { plural } from "../../../lib/text.ts";
import { quoted } from "../document.ts";
import type { Item } from "./boxes.ts";
import {
  afterLabel,
  bare,
  CHECKBOX,
  isAboutChecking,
  isAboutWork,
  isStoryLabel,
  numberLabel,
  STATUS_LINE,
  storyLabel,
} from "./marks.ts";
import { outwards, type Section, withSubsections } from "./outline.ts";

export interface Units {
  headings: Section[];
  items: Item[];
}

const VERB =
  /^(?:add|create|implement|build|fix|write|update|remove|make|set up|refactor|support|show|move|replace|migrate|allow|display|list|send|store)\b/i;
const TO_NAME = 'If each such heading is one story, begin it with "Task 1:", "Task 2:" and so on.';

const at = (line: { number: number } | undefined): string => `line ${line?.number}`;
const isCriteria = ({ title }: Section): boolean => /^acceptance\b/i.test(bare(title));
/** The only heading of its level, above all others, names the file. */
const isTitle = ({ parent, level }: Section): boolean =>
  parent?.level === 0 && level <= 6 && parent.children.filter((each) => each.level <= 6).length === 1;

const isInChecks = (section: Section | undefined): boolean =>
  outwards(section).some((each) => !isTitle(each) && isAboutChecking(each.title));

/** The outermost of the sections that pass the test. */
function outermost(section: Section, test: (each: Section) => boolean): Section[] {
  return section.children.flatMap((child) => (test(child) ? [child] : outermost(child, test)));
}

function byStructure(root: Section, items: readonly Item[]) {
  const counts = new Map<Section, number>();
  for (const { section } of items) for (const each of outwards(section)) counts.set(each, (counts.get(each) ?? 0) + 1);
  const boxesIn = (section: Section): number => counts.get(section) ?? 0;

  const hasWork = items.some(({ section }) => !isInChecks(section));

  function isSurelyStory(section: Section): boolean {
    const { title, children, parent } = section;
    if (
      isTitle(section) &&
      withSubsections(section)
        .slice(1)
        .some((each) => isAboutWork(each.title) || isStoryLabel(each.title))
    )
      return false;
    // A review at the end of a plan may name the tasks again.
    if (CHECKBOX.test(title) || isStoryLabel(title)) return !(hasWork && isInChecks(parent));
    if (withSubsections(section).some((each) => isStoryLabel(each.title)) || isTitle(section)) return false;
    const criteria = children.find(isCriteria);
    const isListed =
      section.level <= 6 && /^(?:user )?stories$/i.test(bare(parent?.title ?? "").replace(/^[\d. ]+/, ""));
    const isGroup = children.some((child) => child.children.some(isCriteria));
    return (
      !isGroup &&
      ((criteria && boxesIn(criteria) === boxesIn(section) && boxesIn(section) > 0) ||
        (isListed && boxesIn(section) > 0))
    );
  }
  return { boxesIn, sure: outermost(root, isSurelyStory) };
}

/** For a plan with no boxes of work: numbered headings that stand where tasks would, or that have a status each. */
function numberedHeadings(root: Section): Section[] {
  const isCandidate = (section: Section): boolean =>
    section.level <= 6 &&
    numberLabel(section.title) !== undefined &&
    !isInChecks(section) &&
    (!/^\d/.test(bare(section.title)) ||
      isAboutWork(section.parent?.title ?? "") ||
      /^phase/i.test(bare(section.parent?.title ?? "")) ||
      section.lines.some(({ text }) => STATUS_LINE.test(text)));
  const groups = withSubsections(root)
    .map(({ children }) => children.filter(isCandidate))
    .filter(({ length }) => length > 1);
  const all = new Set(groups.flat());
  return [...all]
    .filter((section) => !section.children.some((child) => all.has(child)))
    .sort((a, b) => a.titleStart - b.titleStart);
}

/** Boxes that were taken for stories, but that may as well be the criteria or the steps of what stands above them. */
function otherReading(items: readonly Item[]): string | undefined {
  const unlabelled = items.filter(({ label }) => !label);
  const holders = [...new Set(unlabelled.map(({ section }) => outwards(section).find(({ level }) => level <= 6)))];
  const seen = new Map<string, Item>();
  const repeated = unlabelled.find((item) => seen.has(item.title) || !seen.set(item.title, item));
  const likeTask = holders.find((section) => {
    const label = numberLabel(section?.title ?? "") ?? "";
    return (
      section &&
      !isTitle(section) &&
      (/^(?:\d|step|feature|item|fix)/i.test(label) || (!label && VERB.test(afterLabel(section.title))))
    );
  });
  const heading = (likeTask ?? (repeated && holders.length > 1 ? repeated.section : undefined))?.heading;
  if (heading)
    return `${at(heading)}: each box under ${quoted(heading.text)} is read as a story of its own. ${TO_NAME}`;
  const under = unlabelled.find(({ under }) => under && (/^\s*\d/.test(under.text) || isStoryLabel(under.text)))?.under;
  return (
    under &&
    `${at(under)}: each box under ${quoted(under.text)} is read as a story of its own. If that line is the story, give it a box.`
  );
}

function itemsOutside(headings: readonly Section[], items: readonly Item[]): Item[] {
  const stories = new Set(headings);
  return items.filter(({ section }) => !outwards(section).some((each) => stories.has(each)));
}

export function unitsOf(root: Section, all: readonly Item[], warnings: string[]): Units {
  const { boxesIn, sure } = byStructure(root, all);
  // Spec Kit numbers its tasks through the file, under headings that name user stories.
  const isSpecKit = all.filter(({ label }) => /^T\d{3}/.test(label ?? "")).length > all.length / 2;
  const isLone =
    sure.length === 1 &&
    sure.every((each) => boxesIn(each) === 0 && !/^(?:user|story|task)/i.test(storyLabel(each.title) ?? "task"));
  let headings = isSpecKit || isLone ? [] : sure;
  const isCheck = (item: Item): boolean => !item.label && isInChecks(item.section);
  const items = itemsOutside(headings, all).filter((item) => !isCheck(item));
  const [first] = items;

  if (first && headings.length > 0 && headings.every((each) => boxesIn(each) === 0 && !CHECKBOX.test(each.title))) {
    warnings.push(
      `${at(headings[0]?.heading)}: headings such as ${quoted(headings[0]?.title ?? "")} have no boxes, so the stories are the boxes from ${at(first.line)} on. To make the headings the stories, put the boxes under them.`,
    );
    headings = [];
  } else if (first && headings.length > 0) {
    warnings.push(
      `${at(first.line)}: ${plural(items.length, "box lies", "boxes lie")} outside the headings that are stories, and each is read as a story too. If they are criteria, put them under "Definition of done".`,
    );
  } else if (!first && headings.length === 0) {
    headings = numberedHeadings(root);
    if (headings[0])
      warnings.push(
        `${at(headings[0].heading)}: no box lists the work, so each heading such as ${quoted(headings[0].title)} is read as one story. For smaller stories, give each a box.`,
      );
  }
  if (first && headings.length === 0) warnings.push(...[otherReading(items) ?? []].flat());

  const checks = itemsOutside(headings, all).filter(isCheck);
  const [check] = checks;
  if (!check) return { headings, items };
  const where = `${at(check.line)}: the boxes under ${quoted(bare(check.section.title))}`;
  if (headings.length + items.length === 0) {
    warnings.push(
      `${where} look like criteria, but the file has no other, so each is read as a story. To make them one story, put "Task 1:" and its name in a heading above them.`,
    );
    return { headings, items: checks };
  }
  warnings.push(
    `${where} and the like, ${checks.length} in all, are read as criteria, not as stories. If they are work, rename the heading.`,
  );
  return { headings, items };
}
