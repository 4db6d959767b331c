// What a heading says of all that stands under it.

import { CHECKBOX, findNumberLabel, findStateMark, isStoryLabel, readAfterLabel, stripMarkup } from "./marks.ts";
import { isRealHeading, listOutwards, type Section } from "./outline.ts";

const withoutNumber = (title: string): string =>
  stripMarkup(title)
    .replace(/^(?:\d+(?:\.\d+)*\.?|[A-Z]\.) /, "")
    .replace(/[\s:*_]+$/, "");

/** Whether the heading names the whole file: it is above all other headings, and above every box. */
export function isTitle(section: Section): boolean {
  const { parent } = section;
  if (parent?.level !== 0 || !isRealHeading(section)) return false;
  const isAlone = parent.children.every((each) => each === section || !isRealHeading(each));
  return isAlone && !parent.lines.some(({ text }) => CHECKBOX.test(text));
}

/** The section and those around it, without the file's title. */
export const listHeadingsAbove = (section: Section | undefined): Section[] =>
  listOutwards(section).filter((each) => each.heading && !isTitle(each));

const CRITERIA =
  /^(?:(?:\w+ )?(?:acceptance|success|exit|completion|done|verification) criteria|success metrics|definition of done|dod|done when)\b/i;
const QUESTIONS = /^(?:(?:open|unresolved|outstanding|clarifying) questions\b|questions(?: to \w+)?$)/i;
const CHECKS =
  /^(?:(?:\w+ ){0,2}(?:criteria|gates?|checklist)\b|checkpoint|qa results|prerequisites|(?:current status|acceptance|verification|validation|sign-?off)$)/i;
const WORK_CHECKLIST = /^(?:task|implementation|todo|work|feature|migration|development|progress|build)s? checklist/i;

/** Why the boxes in the section are no work, if a heading says so or seems to. */
export function findNoWork(
  section: Section | undefined,
): "criteria" | "questions" | "text" | "like-checks" | undefined {
  const topics = listHeadingsAbove(section).map(({ title }) => withoutNumber(title));
  if (topics.some((topic) => CRITERIA.test(topic))) return "criteria";
  if (topics.some((topic) => QUESTIONS.test(topic))) return "questions";
  if (topics.some((topic) => /^(?:\w+ )?legend$/i.test(topic))) return "text";
  return topics.some((topic) => CHECKS.test(topic) && !WORK_CHECKLIST.test(topic)) ? "like-checks" : undefined;
}

const ASIDE =
  /^(?:out[ -]of[ -]scope|not in scope|non-goals|future|deferred|postponed|icebox|won['’]?t (?:do|fix)|cancell?ed|someday|post-mvp|parking lot)\b(?!-)/i;
const ANY_WORK =
  /^ (?:work|tasks?|stories|items?|ideas|features?|enhancements?|improvements?|plans?|considerations|phases?)\b/i;
/** Matches the rest of a title if it is empty, or only a remark. */
const NO_MORE = /^\s*(?:$|[^\p{L}\p{N}\s]|(?:for|to|until) )/u;

/** Why the stories under the heading are set aside. "Cancelled orders" is about orders, and sets nothing aside. */
export function findAside(title: string): { word: string; isSure: boolean } | undefined {
  const mark = findStateMark(title);
  if (mark?.state === "aside" && mark.isSure) return mark;
  const topic = withoutNumber(title);
  const word = ASIDE.exec(topic)?.[0];
  const rest = topic.slice(word?.length);
  if (word && (NO_MORE.test(rest) || ANY_WORK.test(rest)))
    return { word: word.toLowerCase(), isSure: NO_MORE.test(rest.replace(ANY_WORK, "")) };
  return mark?.state === "aside" ? mark : undefined;
}

/** Whether the title has words with which authors put work off, or leave it to a person. */
export const mayBeUnwanted = (title: string): boolean =>
  /\b(?:future|deferred|postponed|cancell?ed|later|maybe|someday|ideas?|wish ?list|nice[ -]to[ -]haves?|optional|stretch|post-mvp|out[ -]of[ -]scope|on hold|blocked|skipped|rejected|abandoned|dropped|obsolete|archived?|won['’]?t|not (?:planned|doing|now)|manual(?:ly)?|human|template)\b/i.test(
    title,
  );

/** Whether any of the title's words names work. */
export const isAboutWork = (title: string): boolean =>
  /\b(?:tasks?|stories|implementation|to-?dos?|steps|backlog|work items)\b/i.test(title);

/** Whether the title says nothing but that a list of work follows. */
export const isWorkList = (title: string): boolean =>
  /^(?:(?:remaining|open|pending|outstanding|current|active|next|upcoming|planned|implementation) )?(?:(?:sub-?)?tasks?(?: list| checklist| \/ subtasks)?|to[- ]?dos?(?: list)?|backlog|work(?: items)?|action items|remaining|pending|in progress|up next|not started|(?:high|medium|low)(?:est)? priority|p\d+|priority \d)\s*(?:$|[^\p{L}\p{N}\s])/iu.test(
    withoutNumber(title),
  );

/** "Phase 2" or "Task 3", but not a bare number, which any chapter may have. */
export const hasNamedLabel = (title: string): boolean =>
  isStoryLabel(title) || /^\D/.test(findNumberLabel(title) ?? "");

/** Whether the boxes directly under such a title are work. */
export const introducesWork = (title: string): boolean =>
  isWorkList(title) ||
  hasNamedLabel(title) ||
  WORK_CHECKLIST.test(withoutNumber(title)) ||
  /^(?:implementation(?: steps| plan)?|steps|(?:sprint|week|day|epic|wave) \d.*)$/i.test(withoutNumber(title));

export const isNotes = (title: string): boolean => /^(?:\w+ )?notes?$/i.test(withoutNumber(title));

const VERB =
  /^(?:add|create|implement|build|fix|write|update|remove|make|set up|refactor|support|show|move|replace|migrate|allow|display|list|send|store)\b/i;

/** Whether the title tells somebody to do something. */
export const isInstruction = (title: string): boolean => VERB.test(readAfterLabel(title, findNumberLabel(title)));

/** The chapters that plans have around their tasks. */
const BACKGROUND =
  /\b(?:notes?|overview|summary|introduction|context|background|goals?|objectives?|purpose|scope|requirements|architecture|design|decisions?|dependenc(?:y|ies)|risks?|references?|resources|files?|format|conventions?|rules|guidelines|principles|constraints|assumptions|strategy|approach|examples?|legend|status|progress|log|changelog|history|learnings|contents|timeline|estimates?|metrics|stack|commands|parallel|order)\b/i;

/** Whether the title names a chapter of background. A long title, an instruction or a phase never does. */
export function isBackground(title: string): boolean {
  const topic = readAfterLabel(title, findNumberLabel(title)).replace(/\(.*|[:—].*/, "");
  const isShort = (topic.match(/\p{L}+/gu) ?? []).length <= 4;
  return BACKGROUND.test(topic) && isShort && !isInstruction(title) && !isWorkList(title) && !hasNamedLabel(title);
}
