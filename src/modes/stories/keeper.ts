import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readBytes, replaceFile } from "../../adapters/files.ts";
import { runFolder } from "../../adapters/store/runs.ts";
import { addStory, readBacklog, setDone } from "../../adapters/story-file.ts";
import { InputError } from "../../core/errors.ts";
import type { Run } from "../../core/run.ts";
import type { Store } from "../../engine/ports.ts";
import { type Backlog, NO_PRIORITY, type Story } from "../../formats/stories/story.ts";

const copyOf = (run: Run): string => join(runFolder(run), "stories", basename(run.file));

/** Takes the story file as it is now for the truth. */
export function trustStoryFile(run: Run): void {
  const bytes = readBytes(run.file);
  if (bytes) replaceFile(copyOf(run), bytes);
}

export const isTrusted = (run: Run): boolean => existsSync(copyOf(run));

function readIfSound(file: string): Backlog | undefined {
  try {
    return readBacklog(file);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function addBack(file: string, story: Story): void {
  const some = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);
  addStory(file, {
    title: story.title,
    description: story.description || undefined,
    priority: story.priority === NO_PRIORITY ? undefined : story.priority,
    validationCommand: story.checks.join(" && ") || undefined,
    acceptanceCriteria: some(story.criteria),
    targetFiles: some(story.targetFiles),
    noTestWrites: story.noTestWrites || undefined,
    dependsOn: some(story.dependsOn),
  });
}

/** Takes back all edits but new stories. Returns what a person should know of it. */
function takeBackEdits(run: Run, store: Store, found: Buffer | undefined, trusted: Buffer): string | undefined {
  const name = basename(run.file);
  const [before, now] = [readBacklog(copyOf(run)), readIfSound(run.file)];
  const current = new Map(now?.stories.map((story) => [story.id, story]));
  const intact = (story: Story): boolean => isDeepStrictEqual({ ...current.get(story.id), done: story.done }, story);
  if (now && isDeepStrictEqual(now.checks, before.checks) && before.stories.every(intact)) {
    const passed = new Set(run.tasks.filter(({ step }) => step === "done").map(({ id }) => id));
    const marked = before.stories.filter(({ id, done }) => current.get(id)?.done !== done && !passed.has(id));
    for (const { id, done } of marked) setDone(run.file, id, done);
    return marked.length > 0
      ? `Only Ralph marks stories during a run, so a mark in ${name} was taken back.`
      : undefined;
  }
  const saved = store.keep(`edited/${name}`, found ?? "");
  replaceFile(run.file, trusted);
  const known = new Set(before.stories.flatMap(({ id, title }) => [id, title]));
  for (const story of now?.stories ?? []) if (!known.has(story.id) && !known.has(story.title)) addBack(run.file, story);
  return `${name} was changed during the run and has been put back. The changed version is ${saved}`;
}

/** Makes the story file say what the engine knows. Throws, having done so, if it had to undo somebody's edit. */
export function keepStoryFile(run: Run, store: Store): void {
  const [found, trusted] = [readBytes(run.file), readBytes(copyOf(run))];
  if (!trusted) return;
  const warning = found?.equals(trusted) ? undefined : takeBackEdits(run, store, found, trusted);
  const passed = new Set(run.tasks.filter(({ step }) => step === "done").map(({ id }) => id));
  for (const { id, done } of readBacklog(run.file).stories) if (passed.has(id) && !done) setDone(run.file, id, true);
  trustStoryFile(run);
  if (warning) throw new Error(warning);
}

/** Whether a step can have left the story file wrong: a turn has ended, a task has, or the run has. */
export function needsKeeping(run: Run, previous: Run | undefined): boolean {
  if (previous?.status !== run.status) return true;
  return run.tasks.some(({ step }, index) => {
    const before = previous.tasks[index]?.step;
    return step !== before && (before === "checkpoint" || step === "done" || step === "failed");
  });
}
