// What is known of the work that runs have committed. This outlasts the runs' branches and records, so that a squash
// is still recognised when those are gone.
import * as z from "zod";
import { digest } from "../lib/text.ts";
import type { Story } from "./stories/story.ts";

export const TRAILER = "Ralph-Task";
export const BUILDS_VERSION = 1;
const texts = z.array(z.string()).default([]);

/** One task that one run has landed. */
const buildSchema = z.object({
  /** The run and the task: see `nameBuild`. */
  key: z.string(),
  /** See `nameStory`. Empty if the task is in no story file. */
  story: z.string(),
  /** Absent if the task passed without a change. */
  commit: z.string().optional(),
  /** The commit that it builds on. */
  parent: z.string().optional(),
  branch: z.string().optional(),
  /** The run marked the story in the user's own file, where the mark does not travel with the commit. */
  hasMarkedPlan: z.boolean().default(false),
  paths: texts,
  /** Some of its added and removed lines, each as a sign and a hash. */
  edits: texts,
  removedLines: z.number().default(0),
});
export type Build = z.infer<typeof buildSchema>;

/** `dismissed` builds no longer say whether their story is done, as a person has said otherwise. */
export const buildLineSchema = z.object({
  version: z.literal(BUILDS_VERSION),
  build: buildSchema.optional(),
  dismissed: texts,
});

export const nameBuild = (runId: string, taskId: string): string => `${runId}/${digest(taskId).slice(0, 8)}`;
export const findRunId = ({ key }: Pick<Build, "key">): string => key.split("/")[0] ?? "";

/** Plans reuse ids such as US-1, so a story is known by its plan and by what it asks for. */
export function nameStory(plan: string, projectName: string | undefined, story: Story): string {
  const { id, title, description, criteria, checks } = story;
  return digest(JSON.stringify([plan, projectName, id, title, description, criteria, checks]).replace(/\s+/g, " "));
}

/** The value of a commit's trailer. */
export const writeTrailer = (key: string, story: string | undefined): string => (story ? `${key}/${story}` : key);

/** The builds that a commit's message names. That of a squash may quote several. */
export function readTrailers(message: string): Pick<Build, "key" | "story">[] {
  const trailers = message.matchAll(new RegExp(`${TRAILER}: ([\\w-]+/[0-9a-f]{8})(?:/([0-9a-f]+))?`, "g"));
  return [...trailers].map(([, key = "", story = ""]) => ({ key, story }));
}
