import { join } from "node:path";
import * as z from "zod";
import { toOneLine } from "../../lib/text.ts";
import type { Attempt } from "./iterations.ts";
import { readRecord, updateRecord } from "./json-record.ts";

export const CONTEXT_FILE = ".ralph-context.json";
const KEPT_FAILURES = 20;

const id = z.union([z.string(), z.number().transform(String)]);
const storySchema = z.looseObject({
  id,
  title: z.string().default(""),
  status: z.string(),
  filesModified: z.array(z.string()).default([]),
  /** One to a line. */
  learnings: z.union([z.string(), z.array(z.string()).transform((lines) => lines.join("\n"))]).default(""),
});
const failureSchema = z.looseObject({
  storyId: id,
  storyTitle: z.string().default(""),
  category: z.string().default("unknown"),
  error: z.string().default(""),
  toolNames: z.array(z.string()).default([]),
  iterationNumber: z.number().optional(),
  jobId: z.string().optional(),
});
type StoredFailure = z.infer<typeof failureSchema>;
const contextSchema = z.looseObject({
  /** The last outcome of each story, "completed" or "failed", oldest first. */
  stories: z.array(storySchema).default([]),
  /** The newest 20, oldest first. */
  failures: z.array(failureSchema).default([]),
});

/** A missing or damaged file reads as empty. Each story's learnings come as a list. */
export function readContext(folder: string): {
  stories: { id: string; learnings: string[] }[];
  failures: StoredFailure[];
} {
  const { stories, failures } = readRecord(join(folder, CONTEXT_FILE), contextSchema);
  const listed = stories.map((story) => ({ ...story, learnings: story.learnings.split(/\r?\n/).filter(Boolean) }));
  return { stories: listed, failures };
}

export function addToContext(folder: string, attempt: Attempt): void {
  const { storyId, storyTitle, jobId, iterationNumber, filesModified, toolNames, success } = attempt;
  const learnings = attempt.learnings.map((learning) => toOneLine(learning, Infinity)).join("\n");
  const story = { id: storyId, title: storyTitle, status: success ? "completed" : "failed", filesModified, learnings };
  const { failureCategory: category = "unknown", validationOutput: error = "" } = attempt;
  const failed = success ? [] : [{ storyId, storyTitle, category, error, toolNames, iterationNumber, jobId }];
  updateRecord(join(folder, CONTEXT_FILE), contextSchema, (context) => {
    const earlier = context.failures.filter((old) => old.jobId !== jobId || old.iterationNumber !== iterationNumber);
    return {
      ...context,
      stories: [...context.stories.filter((old) => old.id !== storyId), story],
      failures: [...earlier, ...failed].slice(-KEPT_FAILURES),
    };
  });
}
