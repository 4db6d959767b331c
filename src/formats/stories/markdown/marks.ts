// What the words of a heading or of a box say: that it is a story, which one, and how it stands.
import { toPrintable } from "../../../lib/text.ts";
import { classifyState, type State } from "../states.ts";

export const BULLET = /^\s*(?:[-*+•]|\d{1,9}[.)])\s+/;
export const CHECKBOX =
  /^(\s*(?:(?:[-*+•]|\d{1,9}[.)])\s*)?)\[(\s*(?:(?:[xX✓✔✅~/?!>.-]|\p{Extended_Pictographic}|done|DONE|wip|WIP)\ufe0f?\s*)?)\](?![(:[])\s*/u;

export const isTicked = (mark: string): boolean => /^x$/i.test(mark.trim()) || classifyState(mark) === "done";

const NUMBER = String.raw`[A-Z]{0,4}[-.]?\d+(?:[.-]\d+)*[a-z]?`;
const NAMED = new RegExp(String.raw`^(?:(?:user\s)?story|task|ticket|issue|bug)\s*#?\s*${NUMBER}\b`, "i");
const CODED =
  /^[a-z][a-z-]{0,15}-\d{3,}(?=:)|^(?:(?:US|T)\d+|[A-Z][A-Z\d]{0,11}(?:-[A-Z]{1,8})?-\d+)(?:[.-]\d+)*[a-z]?\b/;
/** Codes that number requirements, decisions and products, which are no work of their own. */
const OTHER_CODE = /^(?:N?FR|REQ|A[CD]|ADR|RFC|[RQDG]|TC|SC|UC|RISK|DEC|CVE|UTF|GPT|ISO|SHA|PHASE|EPIC|SPRINT)-/;

/** Without emphasis, and without the pictures that stand before the words. */
export const stripMarkup = (title: string): string =>
  toPrintable(title.slice(0, 2000))
    .replace(/\s+/g, " ")
    .replace(/\*\*|__|~~/g, "")
    .replace(/^[^\p{L}\p{N}`"'([@/.<]+/u, "")
    .trim();

const withoutBox = (title: string): string => stripMarkup(title.replace(/^\*\*/, "").replace(CHECKBOX, ""));

/** "US-002" or "Task 3", if the title begins as only a story's does. */
export function findStoryLabel(title: string): string | undefined {
  const text = withoutBox(title).replace(/^\d+(?:\.\d+)*\.? (?=\D)|^\[(?=[A-Z]+-?\d)/, "");
  return NAMED.exec(text)?.[0] ?? (OTHER_CODE.test(text) ? undefined : CODED.exec(text)?.[0]);
}
export const isStoryLabel = (title: string): boolean => findStoryLabel(title) !== undefined;

/** "Task 2" becomes task-2. A code or a number stays as it is. */
export const makeId = (label = ""): string =>
  /^\d/.test(label) || !label.includes(" ") ? label : label.toLowerCase().replace(/[ #]+/g, "-");

/** "2.1" or "Step 4". Such a heading may be a story, or may hold several. */
export const findNumberLabel = (title: string): string | undefined =>
  /^(?:(?:step|feature|phase|stage|milestone|item|fix) #?\d+(?:\.\d+)*[a-z]?\b|\d{1,3}(?:\.\d+)*(?=[.):]? ))/i.exec(
    withoutBox(title),
  )?.[0];

/** The words of a title after its box and label. */
export function readAfterLabel(title: string, label = ""): string {
  const text = withoutBox(title);
  return text.slice(text.indexOf(label) + label.length).replace(/^[\s:.)\]–—-]+/, "");
}

interface StateMark {
  state: State;
  /** As written, and its place in the text. */
  text: string;
  index: number;
  word: string;
  /** It stands apart from the title, and so cannot be what the task is about. */
  isSure: boolean;
}

const SYMBOL =
  /^[*_]*\s*([✅✔✓☑⬜🚧🔄⏳🔲⏭🚫])\ufe0f?|(?<!\b(?:[Tt]he|an?|with|as|to|by|of|or|and) )([✅✔✓☑⬜🚧🔄⏳🔲⏭🚫])\ufe0f?(?: [*_]*(?:[A-Z]{3,}|[Dd]one|[Cc]ompleted?|[Ii]mplemented)[*_]*)?[*_]*(?=(?: \([^()]*\))?$)/u;
/** A word in brackets, one in capitals that does not go on from the title's words, or one that ends it after a dash. */
const WORDED =
  /[([]([A-Za-z' ]{3,14})(?:[)\]]|[:,;]| [-–—])|(?:^|(?<=[\s*_])(?<![A-Za-z] ))([A-Z][A-Z' ]{2,11}[A-Z])[*_]*(?::|$)|[–—-] [*_]*([A-Za-z' ]{3,14})[*_]*$/g;

function standsApart(title: string, { 0: text, index }: RegExpExecArray, state: State): boolean {
  const before = title.slice(0, index);
  const after = title.slice(index + text.length);
  const isFirst = /^\W*(?:[\w ]{0,12}-?[\d.]+\W*)?$/.test(before);
  if (/^[([]/.test(text)) {
    const isClosed = /[)\]]$/.test(text);
    return !/[,;]$/.test(text) && (isFirst || /^\W*$/.test(isClosed ? after : after.replace(/^[^)\]]*/, "")));
  }
  if (index === 0 || state === "aside") return index === 0;
  const isSymbol = !/^[\w–—-]/.test(text);
  return /[A-Z]{3}/.test(text) || (isSymbol && (/[a-z]/.test(text) || /[*_:)|–—-]\s*$/.test(before)));
}

/** What the title itself says of its state. A word that sets it aside counts before a tick. */
export function findStateMark(title: string): StateMark | undefined {
  if (title.length > 2000) return undefined;
  // Words that follow at once may stand in place of those that are struck out.
  const isReplaced = /\S~~ ?[\p{L}\p{N}`]/u.test(title);
  const struck = /^(?:\S{1,12}\s){0,2}~~(?=\S)/.test(title)
    ? [{ state: "aside" as const, text: "", index: 0, word: "struck out", isSure: !isReplaced }]
    : [];
  const marks = [...title.matchAll(WORDED), SYMBOL.exec(title)].flatMap((match) => {
    const word = match?.slice(1).find(Boolean) ?? "";
    const state = classifyState(word);
    // Unless they are in capitals, these words are as often what a task is about as how it stands.
    const isCommon =
      /^(new|open|active|draft|skip|duplicate|removed|deleted|rejected|archived|closed|fixed)$/i.test(word) &&
      word !== word.toUpperCase();
    if (!match || !state || isCommon) return [];
    return { state, word, text: match[0], index: match.index, isSure: standsApart(title, match, state) };
  });
  marks.sort((a, b) => Number(b.isSure) - Number(a.isSure));
  return (
    marks.find(({ state }) => state === "aside") ?? marks.find(({ state }) => state === "done") ?? struck[0] ?? marks[0]
  );
}

/** Whether the title has a tick or a word that may say done, even one that is not read as a mark. */
export const mentionsDone = (title: string): boolean =>
  /[✅✔✓☑]|\b(?:DONE|COMPLETED?|FIXED|IMPLEMENTED|SHIPPED|RESOLVED)\b|[([–—-] ?(?:already )?(?:[Dd]one|[Cc]ompleted|[Ss]hipped|[Ff]ixed|[Ii]mplemented|[Rr]esolved)\b(?!-)/u.test(
    title,
  );

/**
 * Whether the title has a word in capitals or in a remark that may set it aside, even one that is not read as a mark.
 */
export const mentionsAside = (title: string): boolean =>
  /[❌🚫⏸]|~~|\?\s*$|\b(?:DEFERRED|SKIP(?:PED)?|CANCELL?ED|BLOCKED|OPTIONAL|MANUAL|HUMAN|N\/A)\b/u.test(title) ||
  /(?:^\W*|[([]|[–—-] )[*_]*(?:deferred|skipped|postponed|blocked|optional|future|later|manual|not needed|out of scope|won['’]?t)\b/i.test(
    title,
  );

export const STATUS_LINE =
  /^(\s*(?:[-*+]\s+)?[*_]{0,2}(?:status|state|passes|done)[*_]{0,2}\s?:[*_]{0,2}\s*)(\S.*?)\s*$/i;

const FLAGS = new Map<string, State>([
  ["true", "done"],
  ["yes", "done"],
  ["false", "pending"],
  ["no", "pending"],
]);

/** The state that a value such as "✅ Done (2 May)" gives: by up to three of its first words, or else by its symbol. */
export function classifyStatus(value: string): State | undefined {
  const text = stripMarkup(value).replace(/^\[[ x]\] ?|^[`[]/i, "");
  const opening = /^[A-Za-z' _-]+/.exec(text)?.[0] ?? "";
  const words = opening.trim().split(" ");
  const worded = [3, 2, 1].map((count) => classifyState(words.slice(0, count).join(""))).find(Boolean);
  const flag = FLAGS.get(words[0]?.toLowerCase() ?? "");
  const symbol = /^\[x\]/i.test(value) ? "done" : classifyState([...value][0] ?? "");
  return worded ?? flag ?? symbol;
}

/** The labels that follow "depends on" or "blocked by". */
export function listNeededLabels(text: string): string[] {
  const phrases = text.matchAll(
    /(?:depends on|dependencies|blocked by)[*_]*:?[*_]*((?:[ \t,&]{1,4}(?:and )?(?:tasks? |story )?#?[A-Z]{0,12}-?\d[\d.]{0,12}\b){1,40})/gi,
  );
  return [...phrases].flatMap(([, list = ""]) => list.match(/[A-Z]{0,12}-?\d+(?:\.\d+)*/gi) ?? []);
}
