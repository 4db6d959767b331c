// A story file as a run and `stories status` see it: what is to be built, and what is left out.
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { type Guess, type LeftOut, listLeftOut } from "../../formats/stories/account.ts";
import { describeReading } from "../../formats/stories/account-text.ts";
import { listUnbuilt, orderForRun } from "../../formats/stories/order.ts";
import { type Backlog, NO_PRIORITY, type Story } from "../../formats/stories/story.ts";
import { DEFAULT_TAG } from "../../formats/stories/task-master.ts";
import { InputError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/json.ts";
import { listSome, toOneLine } from "../../lib/text.ts";
import { readText } from "../disk/files.ts";
import { readIterations } from "./iterations.ts";
import { readBacklog } from "./story-file.ts";

interface StorySummary {
  id: string;
  title: string;
  /** Null when the file gives none. */
  priority: number | null;
  passes: boolean;
  /** Why the story is not to be built. */
  setAside?: string;
  /** The branch on which the story is built, and waits to be merged. */
  unmergedOn?: string | undefined;
}

interface BacklogStatus {
  projectName: string | null;
  totalStories: number;
  completed: number;
  /** Those that a run would build. */
  pending: number;
  /** Those that are built, and wait to be merged. */
  unmerged: number;
  /** The others that are not done: set aside, or dependent on one that is. */
  setAside: number;
  totalIterations: number;
  nextStory: StorySummary | null;
  /** The ids of the pending stories that wait for no other. */
  ready: string[];
  stories: StorySummary[];
  /** What was taken and left out, in words, and then place by place. */
  reading: string;
  leftOut: LeftOut[];
  guesses: Guess[];
  warnings: string[];
}

/** The tag that Task Master itself has chosen, else its default, else that of the first story left to build. */
function findCurrentTag(path: string, { stories }: Backlog): string | undefined {
  const state = readText(join(dirname(path), "..", "state.json"));
  const chosen = parseJson(z.object({ currentTag: z.string() }), state)?.currentTag;
  const tags = [chosen, DEFAULT_TAG].filter((tag) => stories.some((story) => story.tag === tag));
  return tags[0] ?? (orderForRun(stories)[0] ?? stories[0])?.tag;
}

function formatStories(stories: readonly Story[], more: (story: Story) => string): string {
  return listSome(
    stories.map((story) => `${toOneLine(story.label || story.id, 40)} (${toOneLine(more(story), 60)})`),
    8,
  );
}

/**
 * The stories that a run is about, which in Task Master are those of one tag. Its warnings name all that is left out.
 */
export function readPlan(path: string, tag?: string): Backlog & { tag: string } {
  const backlog = readBacklog(path);
  const tags = [...new Set(backlog.stories.flatMap((story) => story.tag || []))];
  const formatTags = (some: string[]): string => toOneLine(listSome(some, 10), 300);
  if (tag && !tags.includes(tag)) {
    const remedy = tags.length > 0 ? `Use one of: ${formatTags(tags)}` : "Only Task Master has tags";
    throw new InputError(`--tag: ${path} has no tasks under "${toOneLine(tag, 40)}". ${remedy}.`);
  }
  const chosen = tag || (findCurrentTag(path, backlog) ?? "");
  const stories = backlog.stories.filter((story) => story.tag === chosen);
  const { aside, held } = listUnbuilt(stories);
  const unbuilt = new Map([...aside, ...held].map((story) => [story.id, story.label || story.id]));
  const describeNeed = ({ dependsOn }: Story): string =>
    `needs ${dependsOn.map((id) => unbuilt.get(id)).find(Boolean)}`;
  const otherTags = formatTags(tags.filter((each) => each !== chosen));
  const notes = [
    tags.length > 1 && `only the tag "${toOneLine(chosen, 40)}" is read. For another, give --tag: ${otherTags}.`,
    aside.length > 0 && `set aside, so not built: ${formatStories(aside, ({ setAside }) => setAside)}.`,
    held.length > 0 && `not built, as they depend on what is set aside: ${formatStories(held, describeNeed)}.`,
  ].flatMap((note) => (note ? `${basename(path)}: ${note}` : []));
  return { ...backlog, stories, tag: chosen, warnings: [...notes, ...backlog.warnings] };
}

function summarise({ id, title, priority, done, setAside }: Story): StorySummary {
  return {
    id,
    title,
    priority: priority === NO_PRIORITY ? null : priority,
    passes: done,
    ...(setAside && { setAside }),
  };
}

/** By id, what git says of the stories that runs have built. It overrules their marks. */
type Built = ReadonlyMap<string, Pick<StorySummary, "passes" | "unmergedOn">>;

/** `plan` is what `readPlan` gives for the file at `path`. */
export function readBacklogStatus(path: string, plan = readPlan(path), built: Built = new Map()): BacklogStatus {
  const { projectName, stories, totalIterations, account, warnings } = plan;
  const summaries = stories.map((story) => ({ ...summarise(story), ...built.get(story.id) }));
  const completed = summaries.filter(({ passes }) => passes).length;
  const unmerged = summaries.filter(({ unmergedOn }) => unmergedOn).length;
  const finished = new Set(summaries.filter(({ passes, unmergedOn }) => passes || unmergedOn).map(({ id }) => id));
  const corrected = stories.map((story) => ({ ...story, done: finished.has(story.id) }));
  const pending = orderForRun(corrected);
  const open = new Set(pending.map(({ id }) => id));
  return {
    projectName: projectName ?? null,
    totalStories: stories.length,
    completed,
    pending: pending.length,
    unmerged,
    setAside: stories.length - finished.size - pending.length,
    // A run writes only done fields to the story file, so its attempts are counted in the log.
    totalIterations: Math.max(totalIterations, readIterations(dirname(path)).length),
    nextStory: pending[0] ? summarise(pending[0]) : null,
    ready: pending.filter(({ dependsOn }) => !dependsOn.some((id) => open.has(id))).map(({ id }) => id),
    stories: summaries,
    reading: describeReading({ ...plan, stories: corrected }, unmerged),
    leftOut: listLeftOut(account),
    guesses: account.guesses,
    warnings,
  };
}
