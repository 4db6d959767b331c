// What became of each thing in a plan that looks like a task. A format lists those things apart from its stories, and
// their places in the file decide which a story covers. Whatever the format's reader overlooks is thus reported.
import { countBefore, dropDuplicates } from "../../lib/collections.ts";
import type { PlanSource, StoryEntry } from "./document.ts";
import { type GuessKind, REASONS, type RemarkReason } from "./remarks.ts";

export type Form = "box" | "heading" | "item" | "row" | "object";

/** Something that looks like a task. */
export interface Candidate {
  form: Form;
  offset: number;
  end: number;
  /** What a message calls it: its own words, or the heading or key that it lies under. */
  subject: string;
  /** Neither done nor set aside. */
  isOpen: boolean;
  /** It has the form of a whole story, so taking it as a part of another story is a guess. */
  isWhole?: boolean;
  /** Why it is left out, if no story covers it. */
  reason?: RemarkReason | undefined;
}

/** A place in the file that could be read in another way. */
export interface Ambiguity {
  kind: GuessKind;
  offset: number;
  subject: string;
}

/** A `group` holds stories, as a phase does. */
type Fate = { fate: "story" | "part"; story: string } | { fate: "group" } | { fate: "left-out"; reason: RemarkReason };
type Place = { line: number; form: Form; subject: string } & Fate;
export type LeftOut = Extract<Place, { fate: "left-out" }>;

export interface Guess {
  kind: GuessKind;
  line: number;
  subject: string;
}

export interface Account {
  /** In file order. */
  places: Place[];
  guesses: Guess[];
}

const countUpTo = (ascending: readonly number[], limit: number): number =>
  countBefore(ascending, (number) => number <= limit);

const compareOffsets = (a: { offset: number }, b: { offset: number }): number => a.offset - b.offset;

export function drawUpAccount(
  source: PlanSource,
  entries: StoryEntry[],
  candidates: Candidate[],
  doubts: Ambiguity[],
): Account {
  const lineStarts = Array.from(source.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length);
  const findLine = (offset: number): number => countUpTo(lineStarts, offset) + 1;
  const stories = entries.toSorted(compareOffsets);
  const storyStarts = stories.map(({ offset }) => offset);

  function findFate({ offset, end, isOpen, reason = "unread" }: Candidate): Fate {
    const next = countUpTo(storyStarts, offset);
    const entry = stories[next - 1];
    if (entry && offset < entry.end) return { fate: offset === entry.offset ? "story" : "part", story: entry.story.id };
    if ((storyStarts[next] ?? end) < end) return { fate: "group" };
    const needsNoGuess = !isOpen && REASONS[reason].remedy !== undefined;
    return { fate: "left-out", reason: needsNoGuess ? "settled" : reason };
  }

  const places: Place[] = [];
  const allDoubts = [...doubts];
  for (const candidate of candidates.toSorted(compareOffsets)) {
    const { form, offset, subject, isOpen, isWhole } = candidate;
    const fate = findFate(candidate);
    places.push({ line: findLine(offset), form, subject, ...fate });
    if (fate.fate === "part" && isWhole && isOpen) allDoubts.push({ kind: "task-is-part", offset, subject });
  }
  const guesses = dropDuplicates(allDoubts, ({ kind, offset }) => `${kind} ${offset}`)
    .sort(compareOffsets)
    .map(({ kind, offset, subject }) => ({ kind, line: findLine(offset), subject }));
  return { places, guesses };
}

export const listLeftOut = ({ places }: Account): LeftOut[] => places.filter((place) => place.fate === "left-out");
