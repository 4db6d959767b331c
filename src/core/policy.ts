import * as z from "zod";

const on = z.boolean().default(false);

/** All that the engine knows of a mode. Each field answers one question, and those that are left out are off. */
export const policySchema = z.object({
  /** A worker hands its work in with the promise. Otherwise ending the turn does. */
  needsPromise: on,
  /** Prompts and reports name the tasks, and count attempts for each. Otherwise they count the run's iterations. */
  namesTasks: on,
  /** A stuck task is given up, and its edits are taken out. Otherwise the run pauses. */
  givesUp: on,
  /** The run has the checkout to itself: it moves the branch, and keeps the user's own edits apart from a task's. */
  ownsCheckout: on,
  /** A task that changes nothing is refused, unless a reviewer or a check of its own can find it true already. */
  judgesNoChange: on,
  /**
   * Each turn is a try, which lands or is dropped whole: see tries.ts. Tries are made in a slot, so that dropping one
   * takes nothing out of the files that the user works in.
   */
  makesTries: on,
  /** The change is somebody else's, and the run ends with the first verdict on it. */
  onlyReviews: on,
  stopOnFailure: on,
  /** Brings in a debugger after half the attempts. */
  diagnose: on,
  /** With a rubric the reviewer is a judge. */
  rubric: z.string().optional(),
  /** How much the tests that are written first must cover, such as "the usual case". */
  testScope: z.string().optional(),
  /** Text for every prompt. */
  background: z.string().optional(),
  /** For people: what was taken from the story file, and what was left out. */
  reading: z.string().optional(),
  /** The places in that file which may be tasks, and were left out on a guess. With any, the run is never done. */
  guessedAway: z.string().optional(),
  /** Globs. With none, everything is writable. */
  writable: z.array(z.string()).default([]),
  /** The mode's own files, relative to the work folder: never snapshotted, reviewed or committed. */
  ownFiles: z.array(z.string()).default([]),
});
export type Policy = z.infer<typeof policySchema>;

/** What stories and Super Ralph have in common. */
export const BACKLOG_POLICY = { namesTasks: true, givesUp: true, ownsCheckout: true, judgesNoChange: true };
