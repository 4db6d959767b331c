import * as z from "zod";
import type { Account } from "./account.ts";

/** Sorts after every priority that a file can give. */
export const NO_PRIORITY = Number.MAX_SAFE_INTEGER;

const text = z.string().default("");
const texts = z.array(z.string()).default([]);

/** The defaults are for a story file that cannot hold the field, such as a checklist. */
export const storySchema = z.object({
  id: text,
  title: text,
  description: text,
  criteria: texts,
  /** All that stands under the story's title, as written. A prompt has it for `description` and `criteria`. */
  body: text,
  /** Its fields and comments that have no meaning to us. */
  notes: text,
  /** What its phase says. */
  context: text,
  /** What its author calls it, such as T012, which commands take in place of the id. */
  label: text,
  /** In Task Master, the list that it is in. */
  tag: text,
  done: z.boolean(),
  /** Why it is not to be built, in the file's own word, such as "deferred". */
  setAside: text,
  /** Lower goes first. */
  priority: z.number().default(NO_PRIORITY),
  dependsOn: texts,
  checks: texts,
  targetFiles: texts,
  noTestWrites: z.boolean().default(false),
  antiPatterns: texts,
  testStrategy: text,
  skills: texts,
  complexity: z.enum(["simple", "complex"]).default("complex"),
});
export type Story = z.infer<typeof storySchema>;

export interface Backlog {
  projectName?: string;
  description?: string;
  /** All else that the file says around its stories. */
  context: string;
  branchName?: string;
  /** The file's `verificationCommands`. */
  checks: string[];
  totalIterations: number;
  /** In file order. */
  stories: Story[];
  account: Account;
  /** Its guesses in words, and what else a person should know. */
  warnings: string[];
}

/** What can be set on a story. An undefined field is left alone. */
export interface StoryFields {
  title?: string;
  description?: string;
  priority?: number;
  passes?: boolean;
  validationCommand?: string;
  acceptanceCriteria?: string[];
  targetFiles?: string[];
  noTestWrites?: boolean;
  dependsOn?: string[];
}

/** By its id, or by its label if no other story has that. */
export function findStory(stories: readonly Story[], name: string): Story | undefined {
  const labelled = stories.filter(({ label }) => label === name);
  return stories.find(({ id }) => id === name) ?? (labelled.length === 1 ? labelled[0] : undefined);
}
