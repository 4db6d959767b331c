// What a run stores of the failures that it has met. ladder.ts decides what follows from each.
import * as z from "zod";

const kindSchema = z.enum([
  // A turn's `Failure`: see turn.ts.
  "permanent",
  "transient",
  "overflow",
  "crashed",
  "unknown",
  // A reviewer or a planner took its turn, and gave nothing that can be used.
  "no_answer",
  // A step of our own threw.
  "error",
  // A check of the task's work gives no evidence, or something else that only a person can mend is in its way.
  "unchecked",
  "blocked",
]);
export type TroubleKind = z.infer<typeof kindSchema>;

const rungSchema = z.enum(["wait", "retry", "new_session", "fallback", "set_aside", "stop"]);
export type Rung = z.infer<typeof rungSchema>;

/** Where a task stands on the ladder. A turn that succeeds takes it off. */
export const retrySchema = z.object({
  /** When the first of these failures came, and the latest one's words. */
  since: z.number(),
  cause: z.string(),
  /** The failures of the present model, by kind. */
  tries: z.partialRecord(kindSchema, z.number()).default({}),
  /** Nothing is tried before this time. */
  until: z.number().optional(),
  /** Since when the provider has been down, as opposed to asking for a wait. */
  downSince: z.number().optional(),
  /** Another task has met this outage too, so it is not this task's own. */
  isShared: z.boolean().default(false),
});
export type Retry = z.infer<typeof retrySchema>;

/** A model that has failed in one role of one task, and may be fine for others. */
export const passedOverSchema = z.object({ model: z.string(), role: z.string(), at: z.number() });

/** Why the ladder has set a task aside, to tell whether the next task fails alike. */
export const setAsideSchema = z.object({
  kind: kindSchema,
  /** The failure's words, without what differs from one request to the next. */
  gist: z.string(),
  /** How many tasks had come to an end of their own by then. */
  finished: z.number(),
});

/** One rung that a task took, however often. */
export const climbSchema = z.object({
  task: z.string(),
  kind: kindSchema,
  rung: rungSchema,
  times: z.number(),
  /** The time and the words of the latest failure. */
  at: z.number(),
  cause: z.string(),
  /** Whose turn failed, on which model. A step of our own has neither. */
  role: z.string().optional(),
  model: z.string().optional(),
  /** The waits that followed, together. */
  waitMs: z.number(),
});
export type Climb = z.infer<typeof climbSchema>;
