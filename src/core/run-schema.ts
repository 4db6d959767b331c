// All that a run knows. run.ts has what is asked of it, and the changes that several steps make to it.
import * as z from "zod";
import { projectCheckSchema } from "../checks/project-check.ts";
import { checkSchema } from "../checks/result.ts";
import { measurementSchema, metricSchema } from "./metric.ts";
import { modelSchema } from "./models.ts";
import { policySchema } from "./policy.ts";
import { scoreSchema } from "./score.ts";
import { settingsSchema } from "./settings.ts";
import { outcomeSchema, taskSchema } from "./task.ts";
import { climbSchema } from "./troubles.ts";
import { NO_USAGE } from "./turn.ts";
import { MEASURES } from "./uncounted.ts";

const texts = z.array(z.string()).default([]);
const usageSchema = z.object({ cost: z.number(), tokens: z.number() }).default(NO_USAGE);

const statSchema = z.object({ files: z.number(), added: z.number(), removed: z.number() });
export type Stat = z.infer<typeof statSchema>;

/** What is kept of a turn besides its text. */
const traceSchema = z.object({
  toolCalls: z.number().default(0),
  toolNames: texts,
  session: z.string().optional(),
  sessionFile: z.string().optional(),
  promptFile: z.string().default(""),
  model: z.string().optional(),
});
export type Trace = z.infer<typeof traceSchema>;

/** One worker turn and all that followed from it. It is open until it has an outcome. */
export const iterationSchema = z.object({
  n: z.number(),
  task: z.string(),
  startedAt: z.number(),
  before: z.string(),
  after: z.string().optional(),
  stat: statSchema.optional(),
  /** `reading` is a turn that changed nothing but looked at something new. */
  progress: z.enum(["yes", "reading", "no"]).default("no"),
  usage: usageSchema,
  trace: traceSchema.optional(),
  outcome: outcomeSchema.optional(),
  summary: z.string().default(""),
  /** The `kind` of the setback that ended the iteration. */
  kind: z.string().optional(),
  /** How the checks stood on its files, if they were run. */
  score: scoreSchema.optional(),
  /** With a number as the goal: the try in its worker's words, and its number if it got as far as that. */
  idea: z.string().optional(),
  measured: measurementSchema.optional(),
  /** Files of the measure itself that it had changed, and that were put back. */
  heldBack: texts,
  /** Files that a person changed during the turn, where that is known. */
  byOthers: texts,
  /** The snapshots around each time that a check or a commit hook changed the files after the turn. */
  rewrites: z.array(z.object({ before: z.string(), after: z.string() })).default([]),
  /** While the iteration is taken back: the snapshots around that undo. */
  undone: z.object({ before: z.string(), after: z.string() }).optional(),
});
export type Iteration = z.infer<typeof iterationSchema>;

/**
 * A change to the project's files that is the run's doing and is no iteration. With these and the iterations known,
 * every other change is somebody else's, and a rewind keeps it.
 */
const moveSchema = z.object({
  kind: z.enum(["tests", "lost", "landing", "discard", "undo", "rewind"]),
  /** The last iteration that had begun. */
  n: z.number(),
  /** The snapshots around it. */
  before: z.string(),
  after: z.string(),
  /** The iteration that landed, or that was rewound to. Absent for a rewind that takes another back. */
  of: z.number().optional(),
  /** The snapshot of the task at work before a rewind replaced it. */
  taskTree: z.string().optional(),
});
export type Move = z.infer<typeof moveSchema>;

const worktreeSchema = z.object({
  /** The project's folder in the user's own checkout. */
  checkout: z.string(),
  /** The top folders of that checkout and of the worktree. */
  checkoutTop: z.string(),
  top: z.string(),
  branch: z.string(),
  /** The commit that the branch began at. */
  start: z.string(),
});
export type Worktree = z.infer<typeof worktreeSchema>;

/** A run as the program works with it. formats/run-record.ts has the form in which it is stored. */
export const runSchema = z.object({
  id: z.string(),
  mode: z.enum(["loop", "stories", "super"]),
  /** The project, and the folder that the work is done in, which is mostly the same. */
  directory: z.string(),
  workdir: z.string(),
  /** For a run with a worktree of its own, in which `directory` then lies. */
  worktree: worktreeSchema.optional(),
  /** The user's words. */
  request: z.string(),
  /** The GitHub issue that those words came from. */
  issue: z.object({ url: z.string(), title: z.string() }).optional(),
  /** The mode's file: a loop's control file, or the story file. */
  file: z.string(),
  /** Whatever else the mode must remember. */
  modeData: z.record(z.string(), z.string()).default({}),
  /** The user's session, when the run was started in one. */
  session: z.string().optional(),
  settings: settingsSchema,
  policy: policySchema,

  status: z
    .enum([
      "running",
      "completed",
      "approved",
      "failed",
      "max_reached",
      "max_reviews_reached",
      "budget_reached",
      "paused",
      "cancelled",
    ])
    .default("running"),
  reason: z
    .enum([
      "interrupted",
      "blocked",
      "stalled",
      "provider",
      "permission",
      "no_verdict",
      "unchecked",
      "uncounted",
      "crashed",
      "not_started",
    ])
    .optional(),
  /** Why it stopped, in words. */
  detail: z.string().optional(),
  /** The run has ended for good: only a resume with a hint opens it again. */
  final: z.boolean().default(false),

  tasks: z.array(taskSchema),
  /** Iterations that another tool had counted before this run took its loop over. */
  earlierIterations: z.number().default(0),
  iterations: z.array(iterationSchema).default([]),
  /** The project's own checks: those found at the start, and those that landed work has added. */
  projectChecks: z.array(projectCheckSchema).default([]),
  /** The checks' results before any work. */
  baseline: z.array(checkSchema).optional(),
  /** With a number as the goal, from its first measurement on. */
  metric: metricSchema.optional(),
  /** The checks' results on the final files, where those are not the last task's own. */
  finalChecks: z.array(checkSchema).default([]),
  /** How long the checks took when they last ran. */
  checksTookMs: z.number().optional(),
  /** The project's first snapshot. */
  base: z.string().optional(),
  /** The project's head (see head.ts) at its first snapshot. Work from slots lands only on that branch. */
  firstHead: z.string().optional(),
  /** The branch that the user was on when they started it, before any switch to the story file's. */
  beganOn: z.string().optional(),
  /** Tasks that earlier runs landed without seeing their checks pass on the final files. */
  unconfirmed: z.array(z.object({ id: z.string(), checks: texts, regressed: z.string().optional() })).default([]),
  moves: z.array(moveSchema).default([]),
  /** The project's snapshot after the latest undo or rewind, until the run goes on. */
  undoneTree: z.string().optional(),
  /** The failures that the run has met, and what it did about each. */
  climbs: z.array(climbSchema).default([]),
  hints: texts,
  warnings: texts,
  refusals: texts,
  /** Why this machine has no sandbox for probes, if it has none. It is found anew at each start and resume. */
  noSandbox: z.string().optional(),
  /** What --auto approved. */
  approvals: texts,

  usage: usageSchema,
  models: z.array(modelSchema).default([]),
  /** Tokens that came without a price. */
  unpricedTokens: z.number().default(0),
  /** What was not reported of the turn at which the run paused for that. */
  uncounted: z.array(z.enum(MEASURES)).optional(),
  startedAt: z.number(),
  updatedAt: z.number(),
  /** Time spent running; pauses are left out. */
  elapsedMs: z.number().default(0),
});
export type Run = z.infer<typeof runSchema>;
export type RunInput = Omit<z.input<typeof runSchema>, "updatedAt">;
export type Status = Run["status"];
export type Reason = NonNullable<Run["reason"]>;
