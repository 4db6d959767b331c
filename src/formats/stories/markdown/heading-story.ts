// A story that is a heading, with all that stands under it.

import { InputError } from "../../../lib/errors.ts";
import { detectLineEnd, type Splice } from "../../../lib/splice.ts";
import type { Ambiguity } from "../account.ts";
import type { PlanSource, StoryEntry } from "../document.ts";
import type { GuessKind } from "../remarks.ts";
import { matchCase, type State } from "../states.ts";
import { type StoryFields, storySchema } from "../story.ts";
import { type Box, listOpenBoxes, listRequiredBoxes, readBox } from "./boxes.ts";
import {
  BULLET,
  classifyStatus,
  findNumberLabel,
  findStateMark,
  findStoryLabel,
  isTicked,
  makeId,
  mentionsAside,
  mentionsDone,
  readAfterLabel,
  STATUS_LINE,
  stripMarkup,
} from "./marks.ts";
import { CAPTION_LEVEL, findEnd, joinAtMargin, type Line, listLinesUnder, type Section } from "./outline.ts";
import { readChecks, writeCheck } from "./verify.ts";
import { insertAt, refuseDataFields, removeChecks, setTick, toUncutLine } from "./write.ts";

/** One place in which the story says how it stands. */
interface Statement {
  /** Undefined for a word that we do not know. */
  state: State | undefined;
  word: string;
  /** False for a mark that may be a part of the title. */
  isSure?: boolean;
  /** The change that makes it say done, or not done. */
  set(done: boolean): Splice;
}

function readHeadingStatements({ title, titleStart, heading }: Section): Statement[] {
  const lead = /^\*\*/.exec(title)?.[0].length ?? 0;
  const box: Box | undefined = heading && readBox({ ...heading, text: title.slice(lead), start: titleStart + lead });
  const statements: Statement[] = box
    ? [{ state: isTicked(box.mark) ? "done" : "pending", word: `[${box.mark}]`, set: (done) => setTick(box, done) }]
    : [];
  const mark = findStateMark(title);
  if (!mark) return statements;
  const isSymbol = !/[a-z]/i.test(mark.word);
  const start = titleStart + mark.index + (isSymbol ? 0 : mark.text.indexOf(mark.word));
  const end = start + (isSymbol || !mark.text ? mark.text.length : mark.word.length);
  function set(done: boolean): Splice {
    if (!mark?.text) return insertAt(titleStart + title.length, done ? " (done)" : "");
    const symbol = mark.text.replace(/[^\s*_].*?(?=[*_]*$)/u, done ? "✅" : "⬜");
    return { start, end, text: isSymbol ? symbol : matchCase(mark.word, done ? "done" : "todo") };
  }
  return [...statements, { ...mark, set }];
}

/** The words for not done and for done, in the style of the present one. */
function chooseWords(word: string): [string, string] {
  if (/^(true|false)$/i.test(word)) return ["false", "true"];
  return /^(yes|no)$/i.test(word) ? ["no", "yes"] : ["todo", "done"];
}

function readStatusLines(lines: readonly Line[]): Statement[] {
  const leadIn = lines.find(({ text }) => !BULLET.test(text) && /:[*_]*\s*$/.test(text));
  return lines.flatMap(({ text, start, kind }) => {
    const [, lead = "", word = ""] = (kind === "prose" && text.length < 500 && STATUS_LINE.exec(text)) || [];
    const pair = chooseWords(word);
    const set = (done: boolean): Splice => ({
      start: start + lead.length,
      end: start + lead.length + word.length,
      text: matchCase(word, pair[Number(done)] ?? ""),
    });
    // "Status: 404" and "State: the cart is empty" are about the product.
    const isOurs = word && (classifyStatus(word) || (/status/i.test(lead) && /^\D{1,24}$/.test(word)));
    // So are the fields of a record, listed after "Each order has:" or with their types.
    const isField =
      /^[^A-Z*_]*$/.test(lead.replace(BULLET, "")) &&
      ((leadIn !== undefined && leadIn.start < start) || !classifyStatus(word) || /[|/,]| or /.test(word));
    return isOurs && !isField ? { state: classifyStatus(word), word, set } : [];
  });
}

/** The heading without its label and its mark, so that the title stays the same when the story is marked done. */
function readTitle(heading: string, label: string | undefined): string {
  const { text = "", index = 0 } = findStateMark(heading) ?? {};
  const opensBracket = /^[([]/.test(text) && !/[)\]]$/.test(text);
  const unmarked =
    heading.slice(0, index) + heading.slice(index + text.length).replace(opensBracket ? /^[^)\]]*./ : /^/, "");
  return readAfterLabel(unmarked, label).replace(/[\s*_:–—-]+$/, "") || (label ?? heading);
}

/** The text says done in a form that is not read, such as a line "Completed: 2026-01-02" or a section "Status". */
const CLAIMS_DONE =
  /\b(?:status|passes|completed?)\b[*_]*(?::|\n| \|)\W{0,8}(?:✅|(?:done|completed?|true|\d{4}-\d\d)\b)/iu;

/** `followsOpen` says that a story further up is still to be built. */
export function readHeadingStory(
  source: PlanSource,
  section: Section,
  followsOpen: boolean,
  doubts: Ambiguity[],
): StoryEntry {
  const { heading, titleStart } = section;
  const lines = listLinesUnder(section);
  const label = findStoryLabel(section.title) ?? findNumberLabel(section.title);
  const title = readTitle(section.title, label);
  // Below a line such as "Files:", only a status in bold is surely the story's.
  const later = section.children.flatMap((child) => (child.level === CAPTION_LEVEL ? child.lines : []));
  const ownLines = [...section.lines, ...later.filter(({ text }) => text.startsWith("**"))];
  const statements = [...readHeadingStatements(section), ...readStatusLines(ownLines).slice(0, 1)];
  const boxes = listRequiredBoxes(lines);
  const [open] = listOpenBoxes(lines);
  const findStatement = (state: State | undefined): Statement | undefined =>
    statements.find((each) => each.state === state);
  const isOnlyInTitle = (state: State): boolean =>
    statements.every((each) => each.state !== state || each.isSure === false);
  const yes = findStatement("done");
  const no = findStatement("pending");
  const unknown = findStatement(undefined);
  const allTicked = boxes.length > 0 && !open;
  const done = !no && (yes !== undefined || allTicked);

  const aside = findStatement("aside");
  const setAside = aside?.word ?? "";
  const body = joinAtMargin(lines);

  function findGuess(): GuessKind | undefined {
    if (aside) return isOnlyInTitle("aside") ? "is-aside" : undefined;
    if (done && !allTicked && isOnlyInTitle("done")) return open || followsOpen ? "is-done-early" : "is-done";
    if (done) return open && "done-above-open";
    if (yes || allTicked || mentionsDone(section.title) || (!no && CLAIMS_DONE.test(body))) return "not-done";
    if (unknown && !no) return "unknown-state";
    return mentionsAside(section.title) ? "is-wanted" : undefined;
  }
  const offset = heading?.start ?? 0;
  const kind = findGuess();
  if (kind)
    doubts.push({
      kind,
      offset,
      subject: kind === "unknown-state" ? (unknown?.word ?? "") : stripMarkup(section.title),
    });

  const story = storySchema.parse({
    title,
    label,
    setAside,
    done: done && !setAside,
    body,
    id: makeId(label),
    criteria: boxes.map((box) => box.title),
    checks: readChecks(lines),
  });

  function markAs(passes: boolean): Splice[] {
    const stated = statements
      .filter(({ state }) => state !== (passes ? "done" : "pending") && (passes || state))
      .map(({ set }) => set(passes));
    if (!passes) return [...stated, ...(open || stated.length > 0 ? [] : boxes.map((box) => setTick(box, false)))];
    const hasNoMark = statements.length + boxes.length === 0;
    const end = titleStart + section.title.replace(/\*\*:?$|__:?$/, "").length;
    return hasNoMark
      ? [insertAt(end, " (done)")]
      : [...stated, ...listOpenBoxes(lines).map((box) => setTick(box, true))];
  }

  function edit(fields: StoryFields): Splice[] {
    refuseDataFields(source, fields);
    const at = section.title.lastIndexOf(title);
    if ((fields.description ?? fields.acceptanceCriteria) !== undefined || (fields.title && at < 0))
      throw new InputError(
        `${source.name}, line ${heading?.number}: this story is a section of free text. Edit it there.`,
      );
    const splices: Splice[] = [];
    if (fields.title) {
      const start = titleStart + at;
      splices.push({ start, end: start + title.length, text: toUncutLine(fields.title) });
    }
    if (fields.validationCommand !== undefined) {
      const check = writeCheck(fields.validationCommand).map((line) => detectLineEnd(source.text) + line);
      const last = lines.findLast(({ text }) => text.trim()) ?? heading;
      splices.push(...removeChecks(source, lines), insertAt(last?.end ?? 0, check.join("")));
    }
    if (fields.passes === !story.done) splices.push(...markAs(fields.passes));
    return splices;
  }
  return { story, offset, end: findEnd(section), section: section.parent?.title ?? "", edit };
}
