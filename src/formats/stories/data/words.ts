// How a story in JSON or YAML says that it is done, and how urgent it is.
import { toPlainWord } from "../../../lib/text.ts";
import type { Ambiguity } from "../account.ts";
import { makeErrorAt, type PlanSource, quoteText } from "../document.ts";
import { classifyState, matchCase, toStateWord } from "../states.ts";
import { NO_PRIORITY } from "../story.ts";
import { type JsonObject, KEYS, type Member, makeValueError, readScalar } from "./object.ts";

const BOOLEAN_WORDS = [
  ["false", "true"],
  ["no", "yes"],
  ["n", "y"],
  ["off", "on"],
  ["0", "1"],
] as const;
/** These keys say whether a story is done only if it has none of `KEYS.passes`. */
const OTHER_DONE_KEYS =
  "passed passing pass tested implemented verified finished checked isDone isComplete isCompleted state".split(" ");
const ASIDE_KEYS = "cancelled canceled deferred skip skipped wontfix".split(" ");
/** Other keys that may well say whether a story is done. */
const LIKE_DONE =
  /done|complet|finish|pass(?!word)|status|^(is)?(shipp|deploy|deliver|merg|resolv|accept|approv|releas|validat|fix|clos)ed(at|on)?$|^(is)?(built|works|working)$/;
const PRIORITY_WORDS = new Map(
  Object.entries({ critical: 0, urgent: 0, highest: 0, high: 1, medium: 2, normal: 2, low: 3, lowest: 4 }).concat(
    Object.entries({ must: 1, musthave: 1, should: 2, shouldhave: 2, could: 3, couldhave: 3, nicetohave: 3 }),
  ),
);

const isStatus = ({ key }: Member): boolean => ["status", "state"].includes(toPlainWord(key));
const readWord = ({ value }: Member): string => toStateWord(String(value.value ?? ""));
const isBlank = (member: Member): boolean => !member.value.children && readWord(member) === "";
const isAside = (member: Member): boolean => classifyState(readWord(member)) === "aside";

/** Whether a boolean or a status says done, if it is a word we know. */
function readTruth(member: Member): boolean | undefined {
  const word = readWord(member);
  const pair = BOOLEAN_WORDS.find(([no, yes]) => word === no || word === yes);
  if (pair) return word === pair[1];
  const state = classifyState(word);
  return state === undefined ? undefined : state === "done";
}

export function readBoolean(source: PlanSource, member: Member | undefined): boolean {
  if (!member || isBlank(member)) return false;
  const value = readTruth(member);
  if (value === undefined) throw makeValueError(source, member, "true or false");
  return value;
}

export function listDoneFields(story: JsonObject): Member[] {
  const usual = story.findAll(KEYS.passes);
  if (usual.length > 0) return usual;
  const mayBeDoneField = (member: Member): boolean =>
    isBlank(member) || isStatus(member) || readTruth(member) !== undefined;
  return story.findAll(OTHER_DONE_KEYS).filter(mayBeDoneField);
}

/**
 * Refuses a story without a done field if another field of it is set and may mean done. A guess would either skip the
 * story, or pay for it a second time.
 */
function refuseUnsureField(story: JsonObject): void {
  const isSet = (member: Member): boolean => readTruth(member) ?? /^\d{4}-\d\d-\d\d/.test(String(member.value.value));
  const unsure = story.listOthers([]).find((member) => LIKE_DONE.test(toPlainWord(member.key)) && isSet(member));
  if (!unsure) return;
  const problem = `${quoteText(unsure.key)} may mean that this story is done. Give the story "passes": true or false.`;
  throw makeErrorAt(story.source, unsure.value.offset, problem);
}

/** A story is done only when every done field that it has says so. */
export function readState(story: JsonObject): { done: boolean; setAside: string; doubt?: Ambiguity } {
  if (listDoneFields(story).length === 0) refuseUnsureField(story);
  const members = listDoneFields(story).filter((member) => !isBlank(member));
  const aside = members.find(isAside);
  const unknown = members.find((member) => isStatus(member) && readTruth(member) === undefined);
  const known = members.filter((member) => member !== unknown && member !== aside);
  const yes = known.find((member) => readBoolean(story.source, member));
  // Every field is read, so that a value which is neither true nor false is refused.
  const no = known.filter((member) => !readBoolean(story.source, member))[0];
  const flag = story.findAll(ASIDE_KEYS).find((member) => readTruth(member) === true);
  const setAside = aside ? String(aside.value.value) : (flag?.key ?? "");
  if (yes && no) {
    const subject = `${yes.key} and ${no.key} disagree`;
    return { done: false, setAside, doubt: { kind: "not-done", offset: yes.value.offset, subject } };
  }
  if (!unknown || yes || no) return { done: yes !== undefined, setAside: yes ? "" : setAside };
  const subject = readScalar(story.source, unknown.value) ?? unknown.value.type;
  return { done: false, setAside, doubt: { kind: "unknown-state", offset: unknown.value.offset, subject } };
}

/**
 * The value to write for `done`, in the style of the member's present value, or else of the other stories. A format
 * may have `statusWords` of its own, for not done and done.
 */
export function chooseDoneValue(
  member: Member,
  done: boolean,
  others: JsonObject[],
  statusWords?: readonly [string, string],
): string | number | boolean {
  const { type, value } = member.value;
  if (type === "boolean") return done;
  if (type === "number") return Number(done);
  const pair = BOOLEAN_WORDS.find((words) => words.some((word) => word === readWord(member))) ?? statusWords;
  if (pair) return matchCase(String(value), pair[done ? 1 : 0]);
  if (!isStatus(member) && isBlank(member)) return done;
  const isModel = (other: Member): boolean =>
    other.value.type === "string" &&
    readTruth(other) === done &&
    (done || /^(pending|notstarted|todo|open)$/.test(readWord(other)));
  const used = others.find((story) => story.findAll([member.key]).some(isModel))?.findAll([member.key])[0];
  return used ? String(used.value.value) : matchCase(String(value ?? ""), done ? "done" : "pending");
}

/** The members to rewrite so that the story reads as `done`; undefined if it has no done field. */
export function listDoneFieldsToChange(story: JsonObject, done: boolean): Member[] | undefined {
  const members = listDoneFields(story);
  if (members.length === 0) return undefined;
  const known = members.filter((member) => readTruth(member) !== undefined);
  if (known.length > 0) return known.filter((member) => readTruth(member) !== done || isAside(member));
  return done ? members.slice(0, 1) : [];
}

export function readPriority(story: JsonObject): number {
  const [member] = story.findAll(KEYS.priority);
  if (!member || isBlank(member)) return NO_PRIORITY;
  const text = readScalar(story.source, member.value) ?? "";
  const priority =
    PRIORITY_WORDS.get(readWord(member)) ??
    Number(/^p?([-+]?\d[\d.e+-]*)$/i.exec(text)?.[1] ?? /^p(\d)\b/i.exec(text)?.[1]);
  if (Math.abs(priority) < NO_PRIORITY) return priority;
  throw makeValueError(story.source, member, "a number, or critical, high, medium or low");
}
