import { realpathSync } from "node:fs";
import { basename, relative } from "node:path";
import { ifExists } from "../adapters/disk/files.ts";
import { resolveProjectPath } from "../adapters/disk/paths.ts";
import { addStory, editStory, initBacklog, readBacklog } from "../adapters/records/story-file.ts";
import { isLive, listRunKeys, readRun } from "../adapters/store/runs.ts";
import { findStory, type StoryFields } from "../formats/stories/story.ts";
import { InputError } from "../lib/errors.ts";
import { toOneLine, toPrintable } from "../lib/text.ts";
import type { Host } from "../lifecycle/host.ts";
import { dismissStory, namePlan } from "../modes/stories/progress.ts";
import { readStatus } from "../modes/stories/status.ts";
import { joinLines, joinWithDots, layOutTable } from "../views/units.ts";
import type { Handler } from "./command.ts";
import { expandAuto, pickSettings } from "./config.ts";
import type { Options } from "./options.ts";

export function locateStoryFile(typed: string | undefined, { directory }: Pick<Host, "directory">): string {
  const path = resolveProjectPath(directory, typed || "prd.json");
  return ifExists(() => realpathSync(path)) ?? path;
}

async function readFields(options: Options, { directory }: Host): Promise<StoryFields> {
  const { title, description, priority, passes, criteria, targetFiles, testWrites, dependsOn } = options;
  const { verify } = pickSettings(options, directory);
  const fields: StoryFields = {
    title,
    description,
    priority,
    passes,
    validationCommand: verify && (await expandAuto(verify, directory)).join(" && "),
    acceptanceCriteria: criteria,
    targetFiles,
    noTestWrites: testWrites === undefined ? undefined : !testWrites,
    dependsOn,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

type StoryStatus = Awaited<ReturnType<typeof readStatus>>["stories"][number];

function nameState({ passes, unmergedOn, setAside }: StoryStatus): string {
  if (passes) return "done";
  if (unmergedOn) return "unmerged";
  return setAside ? "aside" : "todo";
}

export const showStories: Handler = async ({ text, options }, host) => {
  const json = await readStatus(host.directory, locateStoryFile(text || options.file, host), options.tag);
  const rows = json.stories.map((story) => [
    ` ${nameState(story)}`,
    toOneLine(story.id, 30),
    toOneLine(story.title, 80),
  ]);
  const next = json.nextStory && `Next: ${toOneLine(`${json.nextStory.id} ${json.nextStory.title}`, 110)}`;
  const summary = joinWithDots(
    toOneLine(json.projectName ?? "", 60),
    `${json.completed} of ${json.totalStories} done`,
    json.unmerged > 0 && `${json.unmerged} to merge`,
    json.setAside > 0 && `${json.setAside} left out`,
  );
  const notes = json.warnings.map((warning) => `Note: ${warning}`);
  return { text: toPrintable(joinLines(summary, layOutTable(rows), json.reading, ...notes, next ?? false)), json };
};

export const init: Handler = async ({ text, options }, host) => {
  const file = locateStoryFile(options.file, host);
  initBacklog(file, { projectName: text || basename(host.directory), description: options.description });
  return {
    text: `Created ${relative(host.directory, file)}. Next: ralph-loop stories add "A first story"`,
    json: { file },
  };
};

export async function addStoryTo(
  file: string,
  fields: StoryFields,
  { directory }: Host,
): Promise<{ storyId: string; totalStories: number; pendingStories: number }> {
  const storyId = addStory(file, fields);
  const { totalStories, pending } = await readStatus(directory, file);
  return { storyId, totalStories, pendingStories: pending };
}

/** Refused during a run, which would take the edit back: it cannot tell a person's edits from an agent's. */
export async function editStoryIn(
  file: string,
  storyId: string,
  fields: StoryFields,
  { directory }: Host,
): Promise<object> {
  if (listRunKeys(directory).some((key) => isLive(key) && readRun(key)?.file === file))
    throw new InputError(`A run is working through ${basename(file)}. Pause it, edit the story, then resume.`);
  editStory(file, storyId, fields);
  const backlog = fields.passes === undefined ? undefined : readBacklog(file);
  const story = backlog && findStory(backlog.stories, storyId);
  if (story) await dismissStory({ directory, plan: await namePlan(directory, file), backlog }, story);
  return { storyId, changed: Object.keys(fields) };
}

export const add: Handler = async ({ text, options }, host) => {
  const title = text || options.title;
  if (!title?.trim()) throw new InputError('A story needs a title, as in: ralph-loop stories add "List the books"');
  const json = await addStoryTo(
    locateStoryFile(options.file, host),
    await readFields({ ...options, title }, host),
    host,
  );
  return { text: toPrintable(`Added ${json.storyId}. ${json.pendingStories} of ${json.totalStories} to do.`), json };
};

export const edit: Handler = async ({ text, options }, host) => {
  const fields = await readFields(options, host);
  if (!text || Object.keys(fields).length === 0)
    throw new InputError("Name a story and what to change, as in: ralph-loop stories edit US-2 --priority 1");
  return {
    text: toPrintable(`Changed ${text}.`),
    json: await editStoryIn(locateStoryFile(options.file, host), text, fields, host),
  };
};
