import * as z from "zod";
import { projectCheckSchema } from "../checks/project-check.ts";
import { checkSchema } from "../checks/result.ts";
import { changeSummarySchema } from "./change-summary.ts";
import { handoverNoteSchema } from "./handover.ts";
import { proofSchema } from "./proof.ts";
import { reviewSchema } from "./review/state.ts";
import type { TaskPlace } from "./step.ts";
import { passedOverSchema, retrySchema, setAsideSchema } from "./troubles.ts";

const texts = z.array(z.string()).default([]);
const count = z.number().default(0);
const flag = z.boolean().default(false);
/** Enough paths for prompts and records; commits and reviews read the snapshots. */
export const LISTED_FILES = 200;

/** How an iteration came out. All but `passed` send the task back to work. */
export const outcomeSchema = z.enum([
  "passed",
  "continued",
  "check_failed",
  "unchecked",
  "refused",
  "no_gain",
  "needfix",
  "conflict",
  "commit_rejected",
  "timeout",
  "interrupted",
  "blocked",
]);
export type Outcome = z.infer<typeof outcomeSchema>;

/** `summary` is a few words for people; `text` is all that the next turn needs. */
const setbackSchema = z.object({
  outcome: outcomeSchema,
  /** Set by a step that must know its own setback again. */
  kind: z.string().optional(),
  summary: z.string(),
  text: z.string().default(""),
});
export type Setback = z.infer<typeof setbackSchema>;

/** What is to be done. */
const briefSchema = z.object({
  id: z.string(),
  title: z.string(),
  text: z.string(),
  /** A planner's task is replaced by its plan. A merger's waits for all others and runs all their checks. */
  role: z.enum(["worker", "planner", "merger"]).default("worker"),
  dependsOn: texts,
  /** The commands that the user or the plan has named. The project's own checks add to them. */
  checks: texts,
  /** The checks were written for this task, so that their passing says something of it. */
  ownChecks: flag,
  /** A story's acceptance criteria. The text holds them too. */
  criteria: texts,
  targetFiles: texts,
  noTestWrites: flag,
  testsFirst: flag,
  light: flag,
  /** The user asked for it after the run had finished, so it is in no story file. */
  followUp: flag,
  /** Names its story in its commit, by which later runs know that the story is built. */
  storyKey: z.string().optional(),
});
export type Brief = z.input<typeof briefSchema>;

/** Where the task's work is, and what it has touched. */
const filesSchema = z.object({
  /** Snapshots: where the task began, where it is, and where its tests were locked. */
  base: z.string().default(""),
  tree: z.string().default(""),
  lockTree: z.string().optional(),
  /** The commit that the task builds on, and the one that its last turn left. Empty without commits. */
  baseHead: z.string().default(""),
  head: z.string().default(""),
  changed: texts,
  /** Existing tests that changed. They are listed only where the proof does not judge them. */
  editedTests: texts,
  locked: texts,
  conflicts: texts,
  /** The part of its change that the user has committed. */
  committed: texts,
  /** The part of its change that the agent has committed, and that stays on the branch because the user may have built on it. */
  buried: texts,
  /** The user's uncommitted work that the agent has wiped, and that was put back. */
  rescued: texts,
  /** What its checks have made, and is no part of the work. */
  byProducts: texts,
});
export type TaskFiles = z.infer<typeof filesSchema>;

/** The agent's last turn. */
const turnSchema = z.object({
  session: z.string().optional(),
  reply: z.string().default(""),
  /** In a loop: what is kept of this reply and of those before it. */
  handover: z.array(handoverNoteSchema).default([]),
  ending: z.enum(["claimed", "continued", "blocked", "timeout", "interrupted"]).default("continued"),
  /** Why the engine stopped the turn before its time limit. It reads after "the turn was stopped: ". */
  stoppedFor: z.string().optional(),
  /** The reply held a promise that did not count. */
  ignoredTag: flag,
  retry: retrySchema.optional(),
  passedOver: z.array(passedOverSchema).default([]),
  /** When the host, in the middle of a turn, will ask the provider again. */
  hostWaitsUntil: z.number().optional(),
  /** The model that last worked in the session, unless that is the run's first one. */
  model: z.string().optional(),
  /** Digests of what the turns have read, to tell progress from circling. */
  reads: texts,
});

/** What has been tried, and how it went wrong. */
const effortSchema = z.object({
  attempts: count,
  /** Attempts granted for setbacks that other tasks caused. */
  spareAttempts: count,
  /** Rejections of the tests or of the diagnosis. */
  stageRejections: count,
  /** Turns in a row without progress, or tries in a row that were not kept. */
  stalls: count,
  /** Times that somebody else changed the files between the check and the end. */
  drifts: count,
  /** The last claim went back because a check gave no evidence. */
  wasUnchecked: flag,
  setback: setbackSchema.optional(),
  /** The fingerprint of the last setback that had one. */
  lastFailure: z.string().optional(),
  /** One entry an attempt, for the debugger. */
  attemptLog: texts,
  diagnosed: flag,
  /** The escalation model has taken the task over. */
  escalated: flag,
  fixPlan: z.string().optional(),
});

/** What the gates have said. */
const verdictsSchema = z.object({
  lastChecks: z.array(checkSchema).default([]),
  /** The reviewer's latest findings. */
  findings: z.string().optional(),
  fixRounds: count,
  reviewed: flag,
  /** The change passed its review, or needed none, and is on its way to landing. */
  accepted: flag,
});

/** How the task stands to the others. */
const landingSchema = z.object({
  /** How many tasks had landed when this one began, and its own place among them. */
  landedBefore: count,
  landedAs: count,
  /** The checks of other tasks that this one's change must pass too. They are among `checks`. */
  inherited: texts,
  /** Of the last task to land: the checks, other tasks' too, that have yet to be run on the final files. */
  unproven: z.array(z.string()).optional(),
});

export const taskSchema = briefSchema.extend({
  step: z.custom<TaskPlace>((value) => typeof value === "string").default("waiting"),
  /** What the work and review steps are about. */
  stage: z.enum(["tests", "code", "diagnosis"]).default("code"),
  /** Rises with every result, so that a late or doubled one has an unknown id. */
  serial: count,
  /** The run was stopped, so the files must be looked at again before the step goes on. */
  stale: flag,
  /** The number of the worktree that the task has to itself. Without one it works in the project. */
  slot: z.number().optional(),

  /** The project's own checks as they stand in the task's files. Until it has begun, they are the run's. */
  projectChecks: z.array(projectCheckSchema).optional(),

  files: filesSchema.prefault({}),
  turn: turnSchema.prefault({}),
  effort: effortSchema.prefault({}),
  verdicts: verdictsSchema.prefault({}),
  proof: proofSchema.prefault({}),
  review: reviewSchema.prefault({}),
  landing: landingSchema.prefault({}),
  /** The last summary that its worker wrote. */
  changeSummary: changeSummarySchema.optional(),
  /** By step: see `defineNotes`. */
  notes: z.record(z.string(), z.unknown()).default({}),

  /** How it ended: its commit, or why it was given up or is blocked, and where its edits were saved. */
  commit: z.string().optional(),
  cause: z.string().optional(),
  patch: z.string().optional(),
  /** It ends, or has ended, for a failure that says nothing of its work. A resume takes it up again. */
  setAside: setAsideSchema.optional(),
  /** A check of this task's that passed when it landed, and fails on the final files. */
  regressed: z.string().optional(),
  /** A person took it out of the story file, so it leaves the run once its edits are out. */
  withdrawn: flag,
});
export type Task = z.infer<typeof taskSchema>;

export function newTask(brief: z.input<typeof taskSchema>): Task {
  return taskSchema.parse({ ...brief, stage: brief.testsFirst ? "tests" : "code" });
}

/** The task as it was before any work. */
export const restartTask = (task: Task): Task =>
  newTask({
    ...briefSchema.parse(task),
    checks: without(task.checks, task.landing.inherited),
    serial: task.serial + 1,
  });

/** The task's next try starts from the project as it is by then, and is judged as if it were the first. */
export function forgetTry(task: Task): void {
  task.files = filesSchema.parse({ rescued: [...task.files.rescued] });
  task.verdicts = verdictsSchema.parse({});
  task.proof = proofSchema.parse({});
  task.review = reviewSchema.parse({});
  task.notes = {};
  task.changeSummary = undefined;
  task.projectChecks = undefined;
}

/** The task with what is to be done replaced, and its progress kept. */
export function rebrief(task: Task, brief: Brief): Task {
  const parsed = briefSchema.parse(brief);
  return { ...task, ...parsed, withdrawn: false, checks: union(parsed.checks, task.landing.inherited) };
}

export function inheritChecks(task: Task, from: readonly Pick<Task, "checks">[]): void {
  task.landing.inherited = union(task.landing.inherited, ...from.map((other) => other.checks));
  task.checks = union(task.checks, task.landing.inherited);
}

export function enterStage(task: Task, stage: Task["stage"]): void {
  task.stage = stage;
  task.effort.stageRejections = 0;
}

/** Whatever the change has passed so far no longer counts. Gives the way back to the first gate. */
export function forgetVerdicts({ verdicts }: Task): "filesChanged" {
  verdicts.accepted = false;
  verdicts.reviewed = false;
  return "filesChanged";
}

export function union(...lists: (readonly string[])[]): string[] {
  return [...new Set(lists.flat())];
}

export function without(items: readonly string[], others: Iterable<string>): string[] {
  const excluded = new Set(others);
  return items.filter((item) => !excluded.has(item));
}

export const hasEnded = ({ step }: Task): boolean => step === "done" || step === "failed" || step === "blocked";
export const isActive = (task: Task): boolean => task.step !== "waiting" && !hasEnded(task);

const BEFORE_INSPECTION: TaskPlace[] = [
  "plan",
  "prepare",
  "baseline",
  "interim",
  "remeasure",
  "work",
  "checkpoint",
  "inspect",
  "queued",
  "merge",
];

/** The task rests on an inspection of its present files, so it has something to lose if those or the gates change. */
export const isPastInspection = (task: Task): boolean =>
  isActive(task) && task.step !== "discard" && !BEFORE_INSPECTION.includes(task.step);

/** The gates are judging the task's accepted change once more, together with the work that has landed meanwhile. */
export const isAfterMerge = ({ verdicts }: Task): boolean => verdicts.accepted;
