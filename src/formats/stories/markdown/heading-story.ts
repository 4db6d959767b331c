// A story that is a heading, with all that stands under it.
import { InputError } from "../../../lib/errors.ts";
import type { Splice } from "../../../lib/splice.ts";
import { type Entry, quoted, type Source } from "../document.ts";
import { inCaseOf, type State, stateOf } from "../states.ts";
import { type StoryFields, storySchema } from "../story.ts";
import { type Box, boxOf, openBoxes, requiredBoxes } from "./boxes.ts";
import {
  afterLabel,
  BULLET,
  isTicked,
  numberLabel,
  STATUS_LINE,
  stateMarkOf,
  stateOfStatus,
  storyLabel,
} from "./marks.ts";
import { type Line, linesUnder, type Section, textOf } from "./outline.ts";
import { flat, insertion, refuseDataFields, ticked } from "./write.ts";

/** One place in which the story says how it stands. */
interface Statement {
  /** Undefined for a word that we do not know. */
  state: State | undefined;
  word: string;
  /** The change that makes it say done, or not done. */
  set(done: boolean): Splice;
}

function inHeading({ title, titleStart, heading }: Section): Statement[] {
  const lead = /^\*\*/.exec(title)?.[0].length ?? 0;
  const box: Box | undefined = heading && boxOf({ ...heading, text: title.slice(lead), start: titleStart + lead });
  const statements: Statement[] = box
    ? [{ state: isTicked(box.mark) ? "done" : "pending", word: `[${box.mark}]`, set: (done) => ticked(box, done) }]
    : [];
  const mark = stateMarkOf(title);
  if (!mark) return statements;
  const isSymbol = !/[a-z]/i.test(mark.word);
  const start = titleStart + mark.index + (isSymbol ? 0 : mark.text.indexOf(mark.word));
  const end = start + (isSymbol || !mark.text ? mark.text.length : mark.word.length);
  function set(done: boolean): Splice {
    if (!mark?.text) return insertion(titleStart + title.length, done ? " (done)" : "");
    const symbol = mark.text.replace(/[^\s*_].*?(?=[*_]*$)/u, done ? "✅" : "⬜");
    return { start, end, text: isSymbol ? symbol : inCaseOf(mark.word, done ? "done" : "todo") };
  }
  return [...statements, { ...mark, set }];
}

function inStatusLine(lines: readonly Line[]): Statement[] {
  const leadIn = lines.find(({ text }) => !BULLET.test(text) && /:[*_]*\s*$/.test(text));
  return lines.flatMap(({ text, start, kind }) => {
    const [, lead = "", word = ""] = (kind === "prose" && text.length < 500 && STATUS_LINE.exec(text)) || [];
    const pair = /^(true|false)$/i.test(word)
      ? ["false", "true"]
      : /^(yes|no)$/i.test(word)
        ? ["no", "yes"]
        : ["todo", "done"];
    const set = (done: boolean): Splice => ({
      start: start + lead.length,
      end: start + lead.length + word.length,
      text: inCaseOf(word, pair[Number(done)] ?? ""),
    });
    // "Status: 404" and "State: the cart is empty" are about the product.
    const isOurs = word && (stateOfStatus(word) || (/status/i.test(lead) && /^\D{1,24}$/.test(word)));
    // So are the fields of a record, listed after "Each order has:" or with their types.
    const isField =
      /^[^A-Z*_]*$/.test(lead.replace(BULLET, "")) &&
      ((leadIn !== undefined && leadIn.start < start) || !stateOfStatus(word) || /[|/,]| or /.test(word));
    return isOurs && !isField ? { state: stateOfStatus(word), word, set } : [];
  });
}

/** Without its label and its mark, so that it stays the same when the story is marked done. */
function titleOf(heading: string, label: string | undefined): string {
  const { text = "", index = 0 } = stateMarkOf(heading) ?? {};
  const opensBracket = /^[([]/.test(text) && !/[)\]]$/.test(text);
  const unmarked =
    heading.slice(0, index) + heading.slice(index + text.length).replace(opensBracket ? /^[^)\]]*./ : /^/, "");
  return afterLabel(unmarked, label).replace(/[\s*_:–—-]+$/, "") || (label ?? heading);
}

export function headingStory(source: Source, section: Section, warnings: string[]): Entry {
  const { heading, titleStart } = section;
  const lines = linesUnder(section);
  const label = storyLabel(section.title) ?? numberLabel(section.title);
  const title = titleOf(section.title, label);
  const statements = [...inHeading(section), ...inStatusLine(section.lines).slice(0, 1)];
  const [boxes, [open]] = [requiredBoxes(lines), openBoxes(lines)];
  const saying = (state: State | undefined): Statement | undefined => statements.find((each) => each.state === state);
  const [yes, no, unknown] = [saying("done"), saying("pending"), saying(undefined)];
  const allTicked = boxes.length > 0 && !open;
  const done = !no && (yes !== undefined || allTicked);

  const warn = (text: string): number => warnings.push(`line ${heading?.number}: ${quoted(label ?? title)} ${text}`);
  if (done && open)
    warn(
      `is marked done above an open box (line ${open.line.number}), and counts as done. Remove the mark to have it built.`,
    );
  if (no && (yes || allTicked))
    warn(`is marked both as done and as ${quoted(no.word)}, so it counts as not done. Make the marks agree.`);
  if (unknown && !done && !no)
    warn(`has the unknown status ${quoted(unknown.word)}, so it counts as not done. Use "todo", "done" or "deferred".`);
  const lastWord = / ([A-Z]{4,12})$/.exec(title)?.[1] ?? "";
  if (!done && (stateOf(lastWord) ?? "pending") !== "pending")
    warn(`ends in ${lastWord}, which is read as part of the title. If it is a mark, put it in brackets.`);
  const setAside = saying("aside")?.word ?? "";
  const story = storySchema.parse({
    ...{ title, label, setAside, done: done && !setAside, body: textOf(lines) },
    id: /^\d/.test(label ?? "") || !label?.includes(" ") ? label : label.toLowerCase().replace(/[ #]+/g, "-"),
    criteria: boxes.map((box) => box.title),
  });

  function marked(passes: boolean): Splice[] {
    const stated = statements
      .filter(({ state }) => state !== (passes ? "done" : "pending") && (passes || state))
      .map(({ set }) => set(passes));
    if (!passes) return [...stated, ...(open || stated.length > 0 ? [] : boxes.map((box) => ticked(box, false)))];
    const hasNoMark = statements.length + boxes.length === 0;
    const end = titleStart + section.title.replace(/\*\*:?$|__:?$/, "").length;
    return hasNoMark ? [insertion(end, " (done)")] : [...stated, ...openBoxes(lines).map((box) => ticked(box, true))];
  }

  function edit(fields: StoryFields): Splice[] {
    refuseDataFields(source, fields);
    const at = section.title.lastIndexOf(title);
    if ((fields.description ?? fields.acceptanceCriteria) !== undefined || (fields.title && at < 0))
      throw new InputError(
        `${source.name}, line ${heading?.number}: this story is a section of free text. Edit it there.`,
      );
    const renamed = fields.title
      ? [{ start: titleStart + at, end: titleStart + at + title.length, text: flat(fields.title) }]
      : [];
    return [...renamed, ...((fields.passes ?? story.done) === story.done ? [] : marked(!story.done))];
  }
  return { story, offset: heading?.start ?? 0, section: section.parent?.title ?? "", edit };
}
