import { InputError } from "../../lib/errors.ts";
import type { Splice } from "../../lib/splice.ts";
import { toOneLine } from "../../lib/text.ts";
import { describeOffset } from "../jsonc.ts";
import type { Ambiguity, Candidate } from "./account.ts";
import type { Backlog, Story, StoryFields } from "./story.ts";

export interface PlanSource {
  text: string;
  /** What messages call the file. */
  name: string;
}

/** A story and its place in the file. The story's id is "" until `assignIds` has derived a missing one. */
export interface StoryEntry {
  story: Story;
  offset: number;
  end: number;
  /** The phase or heading above it. */
  section: string;
  /** Stories that it depends on, and whose ids are not known yet. */
  needs?: StoryEntry[];
  /** The changes to the text that set these fields. */
  edit(fields: StoryFields): Splice[];
}

/** A story file in one format. `add` returns the whole new text. */
export interface StoryDocument {
  header: Omit<Backlog, "stories" | "account">;
  entries: StoryEntry[];
  /** All that looks like a task, whether or not it became a story, and each place with a second reading. */
  survey(): { candidates: Candidate[]; doubts: Ambiguity[] };
  add(fields: StoryFields): string;
}

/** One kind of story file. registry.ts lists them. */
export interface Format {
  /** The names that such files have. */
  names: RegExp;
  recognizes(source: PlanSource): boolean;
  open(source: PlanSource): StoryDocument;
  /** A file with no stories yet. Without this, one is made in JSON. */
  formatEmpty?(project: { projectName: string; description: string }): string;
  /** Reads after "Add one", where that is done by hand. */
  howToAdd?: string;
}

/** Text from the file, made fit for a one-line message. */
export const quoteText = (text: string): string => `"${toOneLine(text, 60)}"`;

export function makeErrorAt(source: PlanSource, offset: number, problem: string): InputError {
  return new InputError(`${source.name}, ${describeOffset(source.text, offset)}: ${problem}`);
}
