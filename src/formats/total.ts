// What a run had changed when it stopped. It is stored beside the record, as the files move on afterwards.
import * as z from "zod";

export const TOTAL_VERSION = 1;
const texts = z.array(z.string()).default([]);

const changeSchema = z.object({
  path: z.string(),
  status: z.enum(["added", "modified", "deleted"]),
  added: z.number(),
  removed: z.number(),
  from: z.string().optional(),
  mode: z.object({ before: z.string(), after: z.string() }).optional(),
});

const dependencySchema = z.object({
  manifest: z.string(),
  /** The manifest's own words for the kind of dependency, and for it and its version. */
  group: z.string(),
  requirement: z.string(),
  /** The earlier requirement, unless the dependency is new. */
  was: z.string().optional(),
});
export type Dependency = z.infer<typeof dependencySchema>;

export const totalSchema = z.object({
  version: z.literal(TOTAL_VERSION),
  /** The snapshot that all this is about. */
  tree: z.string(),
  changes: z.array(changeSchema),
  /** The edits of a task that was still at work, and the snapshots around them. They are not among `changes`. */
  unproven: z
    .object({
      task: z.string(),
      from: z.string(),
      to: z.string(),
      changes: z.array(changeSchema),
      /** If the agent has committed any: the branch's commit before those, and its last. */
      commits: z.object({ parent: z.string(), last: z.string() }).optional(),
    })
    .optional(),
  dependencies: z.array(dependencySchema),
  /** Changed files that may name dependencies, and could not be read for them. */
  unreadManifests: texts,
  hasRemote: z.boolean(),
  protectedChanged: texts,
  /** What checks and hooks made, and is no part of the change. */
  byProducts: texts,
  /** The ignored folders that are too large to look into. Only earlier releases list changed `paths`, and their `copies`. */
  ignored: z.object({ paths: texts, copies: z.string().default(""), unexamined: texts }).prefault({}),
  /** What has changed in git itself, in words. */
  inGit: texts,
  /**
   * Files over the size limit: those `leftOut` in the project, and the user's that `changed`.
   * Slots had no room for the user's `notCopied` files. Only earlier releases `dropped` any with a slot.
   */
  large: z.object({ leftOut: texts, changed: texts, dropped: texts, notCopied: texts }).prefault({}),
  /** Once a run with a worktree has ended for good. The worktree is removed unless something is `leftIn` it. */
  worktree: z
    .object({
      leftIn: texts,
      hasCommits: z.boolean(),
      /** The copy of the mode's own files. `hasMarks` says that the branch, too, has the story file's done marks. */
      kept: z.object({ folder: z.string(), hasMarks: z.boolean() }).optional(),
    })
    .optional(),
});
export type Total = z.infer<typeof totalSchema>;
