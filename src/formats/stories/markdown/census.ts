// Lists all in a Markdown plan that looks like a task, with a wider net than the one that finds its stories.

import { groupBy } from "../../../lib/collections.ts";
import { toPrintable } from "../../../lib/text.ts";
import type { Ambiguity, Candidate } from "../account.ts";
import type { RemarkReason } from "../remarks.ts";
import { classifyState } from "../states.ts";
import { readBox } from "./boxes.ts";
import { BULLET, classifyStatus, findStateMark, findStoryLabel, isTicked, stripMarkup } from "./marks.ts";
import {
  findEnd,
  isRealHeading,
  type Line,
  listOutwards,
  type Outline,
  type Section,
  withSubsections,
} from "./outline.ts";
import { findLabel, gatherNames, isRepeat, mentionsKnown, type Names } from "./repeats.ts";
import { findDoneClaim } from "./surroundings.ts";
import {
  findAside,
  findNoWork,
  hasNamedLabel,
  isBackground,
  isInstruction,
  isNotes,
  isTitle,
  isWorkList,
  listHeadingsAbove,
} from "./topics.ts";
import type { Units } from "./units.ts";

/** A box in a quotation, a table, HTML or escapes, one that is drawn, or one with a mark of the author's own. */
const ANY_BOX =
  /^(?:<!--)?[\s>#*_`+•\d.)-]*(?:\\?\[(?<mark>\s*[xX]?\s*)\\?\](?![([])|(?<drawn>[☐☑☒⬜🔲□]))|^[\s>]*[-*+]\s+\[(?<own>[^\]\d]|(?:todo|blocked|skip|in.progress|pending)\w*)\](?![(:[])|(?:\||: )\s*(?:- )?\[(?<inner>[ x])\](?= *\|| \w)|<input[^>]*checkbox(?<html>[^>]*)/iu;

/** What the stories and their phases are called, and which sections hold them. */
interface Known {
  names: Names;
  stories: Set<Section>;
  storyParents: Set<Section | undefined>;
  groups: Set<Section>;
  withBoxes: Set<Section>;
}

function gatherKnown(sections: readonly Section[], { headings, items }: Units): Known {
  const holders = [...headings.map(({ parent }) => parent), ...items.map(({ section }) => section)];
  const groups = new Set([...new Set(holders)].flatMap(listOutwards));
  const storyTitles = [...headings, ...items].map(({ title }) => title);
  const parts = headings.flatMap(withSubsections).filter(({ title }) => hasNamedLabel(title));
  const phaseTitles = [...groups, ...parts].map(({ title }) => title);
  return {
    names: gatherNames(storyTitles, phaseTitles),
    stories: new Set(headings),
    storyParents: new Set(headings.map(({ parent }) => parent)),
    groups,
    withBoxes: new Set(sections.filter(({ lines }) => lines.some(readBox)).flatMap(listOutwards)),
  };
}

function isSettled(title: string): boolean {
  const mark = findStateMark(title);
  return /^[\s*_]*[✅✔✓]/u.test(title) || mark?.state === "done" || (mark?.state === "aside" && mark.isSure);
}

const liesUnder = (section: Section, test: (title: string) => boolean): boolean =>
  listHeadingsAbove(section).some(({ title }) => test(title));

/**
 * The subsections that are labelled like work: at least half of those with a label of the same form are or hold
 * stories.
 */
function findPeers(parent: Section, { stories, groups }: Known): Set<Section> {
  const forms = groupBy(parent.children, ({ title, level }) => `${level} ${findLabel(title)?.replace(/[\d.]+/, "1")}`);
  const isWork = (section: Section): boolean => stories.has(section) || groups.has(section);
  return new Set([...forms.values()].filter((peers) => peers.filter(isWork).length * 2 >= peers.length).flat());
}

/** Why a heading is left out, if it is. Undefined for one that is only a part of some other text. */
function judgeHeading(section: Section, isPeer: boolean, known: Known): RemarkReason | undefined {
  const { title, parent, lines, children } = section;
  const hasList = children.length > 0 || lines.some(({ text, kind }) => kind === "header" || BULLET.test(text));
  const isLabelled = hasNamedLabel(title);
  const isInBackground = parent !== undefined && liesUnder(parent, isBackground);
  const isNamedAgain = isInBackground ? mentionsKnown : isRepeat;
  if (findLabel(title) && isNamedAgain(title, known.names)) return "repeat";
  // Its boxes are accounted for one by one.
  if (known.withBoxes.has(section) && !isLabelled) return undefined;
  const isChapter = isRealHeading(section) && parent !== undefined && known.groups.has(parent);
  const asText = isChapter || isLabelled ? "text" : undefined;
  if (liesUnder(section, isNotes) || findNoWork(section)) return asText;
  const isBesideStories = parent !== undefined && known.storyParents.has(parent);
  const isLikeTask =
    isLabelled ||
    (isWorkList(title) && hasList) ||
    (isRealHeading(section) && findStateMark(title)?.state === "pending") ||
    (isChapter && !isBackground(title) && isWorkList(parent.title) && !isTitle(parent)) ||
    (isChapter && isBesideStories && isInstruction(title)) ||
    (isPeer && (isBesideStories || !isBackground(title)) && findLabel(title) !== undefined);
  if (isLikeTask) return isInBackground ? "like-work" : "no-box";
  if (/\b(?:next|remaining|to-?dos?|bugs|issues|gaps|missing|follow-?ups?|steps)\b/i.test(title) && hasList)
    return isRealHeading(section) ? "like-work" : undefined;
  return isChapter && !isBackground(title) && (hasList || isPeer || isBesideStories) ? "like-work" : asText;
}

function findBox(line: Line, section: Section | undefined, reason: RemarkReason | undefined): Candidate | undefined {
  const box = readBox(line);
  const match = box ? undefined : ANY_BOX.exec(line.text.slice(0, 500));
  if (!box && !match) return undefined;
  const { mark, drawn, own, inner, html } = match?.groups ?? {};
  const isDone = isTicked(box?.mark ?? mark ?? drawn ?? own ?? inner ?? "") || /checked/.test(html ?? "");
  // Spec Kit explains its mark [P] under "Notes".
  const isNote = own !== undefined && section !== undefined && liesUnder(section, isNotes);
  const why = reason ?? (isNote ? "text" : undefined);
  const under = section?.heading && why ? section.title : line.text;
  const isWhole = box !== undefined && findStoryLabel(box.title) !== undefined;
  return {
    form: "box",
    isWhole,
    offset: line.start,
    end: line.end,
    subject: stripMarkup(under),
    isOpen: !isDone,
    reason: why,
  };
}

/** A bullet or a paragraph that has a task's label or state, or that stands among the stories. */
function findItem(section: Section, index: number, known: Known): Candidate | undefined {
  const { lines } = section;
  const line = lines[index];
  if (line?.kind !== "prose") return undefined;
  const isBullet = BULLET.test(line.text);
  const words = toPrintable(line.text).replace(BULLET, "").trim();
  const place = { offset: line.start, end: line.end, subject: stripMarkup(words), isOpen: !isSettled(words) };
  const isNamedAgain = (): boolean => isRepeat(words.replace(/^[#>\s]+/, ""), known.names);
  if (/^[\s>]*#/.test(words) && hasNamedLabel(words))
    return { ...place, form: "heading", isWhole: true, reason: isNamedAgain() ? "repeat" : "unread" };
  if (line.indent > 1 || !words || (!isBullet && !/^\W*\w[\w .-]{0,20}\d\W{0,3}[:–—-]/.test(words))) return undefined;

  const touchesBox = [lines[index - 1], lines[index + 1]].some((other) => other && readBox(other));
  const isField = /^\W*[\w ]{1,25}[*_]*:/.test(words);
  const isIntroduction = (!section.heading || isTitle(section)) && !isWorkList(section.title);
  const isAmongStories = isBullet && known.groups.has(section) && (touchesBox || !(isField || isIntroduction));
  const isLabelled = findStoryLabel(words) !== undefined;
  const isPending = isBullet && (/^\W*(?:TODO|FIXME)\b/.test(words) || findStateMark(words)?.state === "pending");
  if (!isAmongStories && !isLabelled && !isPending) return undefined;
  if (liesUnder(section, isNotes) || findNoWork(section)) return undefined;
  if (!isAmongStories && liesUnder(section, isBackground)) return undefined;

  let last = index;
  while (lines[last + 1] && ((lines[last + 1]?.indent ?? 0) > line.indent || !lines[last + 1]?.text.trim())) last++;
  const isLikeTask = isLabelled || isPending || (touchesBox && !isField) || isWorkList(section.title);
  const ownReason = isLikeTask ? "no-box" : "like-work";
  const reason = isNamedAgain() ? "repeat" : ownReason;
  const isWhole = isLabelled && !isBullet && reason !== "repeat";
  return { ...place, form: "item", end: lines[last]?.end ?? line.end, reason, isWhole };
}

const splitCells = ({ text }: Line): string[] => text.split("|").flatMap((cell) => cell.trim() || []);

/** The rows of a table that has a column of tasks or of states. */
function findRows(section: Section, index: number, known: Known): { line: Line; candidate: Candidate }[] {
  const header = section.lines[index];
  if (header?.kind !== "header") return [];
  const columns = splitCells(header).map(stripMarkup);
  const hasTasks = columns.some((name) => /^(?:task|story|ticket|to-?do|work item)s?\b/i.test(name));
  const hasStates = columns.some((name) => /\b(?:status|done|state|progress|completed?)\b/i.test(name));
  if (!hasTasks && !hasStates) return [];
  const after = section.lines.slice(index + 2);
  const count = after.findIndex(({ text }) => !text.includes("|"));
  const isInBackground = liesUnder(section, isBackground);
  const isText = liesUnder(section, isNotes) || findNoWork(section) !== undefined || (isInBackground && !hasStates);
  const isLikeWork = (hasTasks || isWorkList(section.title)) && !isInBackground;
  const workReason = isLikeWork ? "no-box" : "like-work";
  const tableReason = isText ? "text" : workReason;
  return after.slice(0, count < 0 ? undefined : count).map((line) => {
    const cells = splitCells(line);
    const states = cells.map((cell) => (cell.length < 40 ? (classifyState(cell) ?? classifyStatus(cell)) : undefined));
    const isOpen = !hasStates || (states.findLast(Boolean) ?? "pending") === "pending";
    const isNamedAgain = cells.slice(0, 3).some((cell) => mentionsKnown(cell, known.names));
    const reason = isNamedAgain ? "repeat" : tableReason;
    const subject = stripMarkup(section.heading ? section.title : header.text);
    return { line, candidate: { form: "row", offset: line.start, end: line.end, subject, isOpen, reason } };
  });
}

function findInLines(section: Section, units: Units, known: Known, doubts: Ambiguity[]): Candidate[] {
  const found = new Map<Line, Candidate>();
  for (const [index, line] of section.lines.entries()) {
    const rows = findRows(section, index, known);
    for (const row of rows) found.set(row.line, row.candidate);
    const done = rows.find(({ candidate }) => !candidate.isOpen)?.candidate;
    if (done) doubts.push({ kind: "table-is-text", offset: line.start, subject: done.subject });
    if (found.has(line)) continue;
    const reason = line.kind === "code" ? "code" : (units.leftOut.get(line) ?? findNoWork(section));
    const candidate = findBox(line, section, reason) ?? findItem(section, index, known);
    if (candidate) found.set(line, candidate);
  }
  return [...found.values()];
}

/**
 * Whether a heading above the candidate sets all aside, or says that all is done. An open box is never taken for done.
 */
function isPutAway(section: Section, { form }: Candidate): boolean {
  const above = listHeadingsAbove(section);
  return above.some((each) => findAside(each.title)?.isSure || (form !== "box" && findDoneClaim(each) !== undefined));
}

export function takeCensus({ sections, comments }: Outline, units: Units, doubts: Ambiguity[]): Candidate[] {
  const known = gatherKnown(sections, units);
  const peers = new Set([...known.groups].flatMap((group) => [...findPeers(group, known)]));
  const inSections = sections.flatMap((section) => {
    const { heading, title } = section;
    const candidates = findInLines(section, units, known, doubts);
    const hasBox = heading !== undefined && ANY_BOX.test(heading.text);
    const judged = heading && !isTitle(section) ? judgeHeading(section, peers.has(section), known) : undefined;
    const reason = hasBox ? "unread" : judged;
    if (heading && (reason || known.stories.has(section))) {
      const place = { offset: heading.start, end: findEnd(section), subject: stripMarkup(title) };
      const isWhole = findStoryLabel(title) !== undefined;
      candidates.push({ ...place, form: "heading", isOpen: !isSettled(title), isWhole, reason });
    }
    return candidates.map((each) => (each.isOpen && isPutAway(section, each) ? { ...each, isOpen: false } : each));
  });
  return [...inSections, ...comments.flatMap((line) => findBox(line, undefined, "code") ?? [])];
}
