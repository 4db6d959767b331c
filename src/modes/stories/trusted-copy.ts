import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readBytes, replaceFile } from "../../adapters/disk/files.ts";
import { addStory, markDone, readBacklog, setDone } from "../../adapters/records/story-file.ts";
import { getRunFolder } from "../../adapters/store/runs.ts";
import { countLanded, type Run } from "../../core/run.ts";
import type { Store } from "../../engine/ports.ts";
import type { Marker } from "../../formats/stories/edit.ts";
import { markdown } from "../../formats/stories/markdown/open.ts";
import { orderForRun } from "../../formats/stories/order.ts";
import { type Backlog, NO_PRIORITY, type Story } from "../../formats/stories/story.ts";
import { InputError, tryForInputError } from "../../lib/errors.ts";

const locateCopy = (run: Run): string => join(getRunFolder(run), "stories", basename(run.file));

/** Copies the story file into the run's folder. Edits during the run are found by comparing it with that copy. */
export function trustStoryFile(run: Run): void {
  const bytes = readBytes(run.file);
  if (bytes) replaceFile(locateCopy(run), bytes);
}

export const isTrusted = (run: Run): boolean => existsSync(locateCopy(run));

/** Adds a story under the file's next id, which `ids` notes for the stories that depend on it. */
function addBack(file: string, story: Story, ids: Map<string, string>): void {
  const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);
  const id = addStory(file, {
    title: story.title,
    description: story.description || story.body.replace(/^.*\[[ xX]\].*$/gm, "").trim() || undefined,
    priority: story.priority === NO_PRIORITY ? undefined : story.priority,
    validationCommand: story.checks.join(" && ") || undefined,
    acceptanceCriteria: unlessEmpty(story.criteria),
    targetFiles: unlessEmpty(story.targetFiles),
    noTestWrites: story.noTestWrites || undefined,
    // In Markdown the story's own words say what it depends on.
    dependsOn: markdown.names.test(file)
      ? undefined
      : unlessEmpty(story.dependsOn.flatMap((other) => ids.get(other) ?? [])),
  });
  ids.set(story.id, id);
}

/** Takes back all edits but new stories. Returns what a person should know of it. */
function takeBackEdits(run: Run, store: Store, found: Buffer | undefined, trusted: Buffer): string | undefined {
  const name = basename(run.file);
  const before = readBacklog(locateCopy(run));
  const read = tryForInputError(() => readBacklog(run.file));
  const now = read instanceof InputError ? undefined : read;
  const current = new Map(now?.stories.map((story) => [story.id, story]));
  const isIntact = (story: Story): boolean => isDeepStrictEqual({ ...current.get(story.id), done: story.done }, story);
  const listRules = ({ checks, context, description }: Backlog): unknown[] => [checks, context, description];
  if (now && isDeepStrictEqual(listRules(now), listRules(before)) && before.stories.every(isIntact)) {
    const marked = before.stories.filter(({ id, done }) => current.get(id)?.done !== done);
    for (const { id, done } of marked) setDone(run.file, id, done);
    return marked.length > 0
      ? `Only Ralph marks stories during a run, so a mark in ${name} was taken back.`
      : undefined;
  }
  const saved = store.keep(`edited/${name}`, found ?? "");
  replaceFile(run.file, trusted);
  const ids = new Map(before.stories.map(({ id }) => [id, id]));
  const titles = new Set(before.stories.map(({ title }) => title));
  const added = orderForRun(now?.stories ?? []).filter(({ id, title }) => !ids.has(id) && !titles.has(title));
  for (const story of added) addBack(run.file, story, ids);
  return `${name} was changed during the run and has been put back. The changed version is ${saved}`;
}

/** Makes the story file agree with the trusted copy again. Returns what a person should know of it. */
export function repairStoryFile(run: Run, store: Store): string | undefined {
  const found = readBytes(run.file);
  const trusted = readBytes(locateCopy(run));
  if (!trusted || found?.equals(trusted)) return undefined;
  const warning = takeBackEdits(run, store, found, trusted);
  trustStoryFile(run);
  return warning;
}

/** Marks the stories that have landed. The copy comes first, so that a mark is never taken for somebody's edit. */
export function markLanded(run: Run, previous: Run | undefined, marker: Marker): void {
  if (countLanded(run) === (previous ? countLanded(previous) : 0)) return;
  const landed = new Set(run.tasks.filter(({ step }) => step === "done").map(({ id }) => id));
  markDone([locateCopy(run), run.file], landed, marker);
}
