import type { Policy } from "./policy.ts";
import type { Reason } from "./run.ts";
import type { Settings } from "./settings.ts";
import type { ResultOf, StepName } from "./step.ts";
import type { Brief } from "./task.ts";
import type { Usage } from "./turn.ts";
import type { Measure } from "./uncounted.ts";

/** Each action's own results. Besides the steps, a task may wait for the provider. */
export type Results = { [Name in StepName]: ResultOf<Name> } & {
  wait: { kind: "waited" };
};
export type ActionKind = keyof Results;

/** What any action may find in place of its own result. */
export type Obstacle =
  /** A person has committed since the task last looked, or has `switched` branches, which is said in words. */
  | { kind: "head_moved"; switched?: string | undefined }
  /** The step cannot go on until a person has acted. With `isOwn`, other tasks would not meet the same. */
  | { kind: "needs_person"; detail: string; isOwn?: boolean }
  /** The step has thrown, for no cause that we know. */
  | { kind: "threw"; detail: string };

export type Result = Results[ActionKind] | Obstacle;

export interface Action {
  id: string;
  kind: ActionKind;
  task: string;
}

export type Event =
  | { type: "result"; action: string; result: Result }
  | { type: "usage"; task: string; usage: Usage; model?: string }
  /** The host waits for the provider, or has stopped doing so. */
  | { type: "host_waits"; task: string; until: number | undefined }
  /** The machine has slept until now. */
  | { type: "woke" }
  /** A whole turn came without a price. Some runtimes tell the price only at the end. */
  | { type: "unpriced"; tokens: number }
  /** A turn under way spends what is not reported. */
  | { type: "uncounted"; model: string; measures: Measure[] }
  | { type: "session"; task: string; session: string; model?: string }
  | { type: "refusal" | "approval" | "warning" | "hint"; text: string }
  | { type: "tick" }
  | { type: "lower_max"; max: number }
  /** `late` is a crash that was found afterwards, when a person may have worked in the project. */
  | { type: "pause"; reason: Reason; detail?: string; late?: boolean }
  | { type: "cancel"; detail?: string; resumable?: boolean }
  | { type: "error"; detail: string }
  /** `from` and `tree` are the project's snapshots around it. */
  | { type: "undo"; n: number; from: string; tree: string; undone: { before: string; after: string } | undefined }
  /** Without `n`, the last rewind is taken back. `taskTree` is what the task at work has made of the new files. */
  | { type: "rewind"; n: number | undefined; from: string; tree: string; taskTree: string | undefined }
  | {
      type: "resume";
      settings: Settings;
      /** The user's session, and whether the turns are to be taken in it. */
      session: string | undefined;
      inSession?: boolean;
      /** With a hint, a run that has ended is opened again. */
      hint?: string | undefined;
      request?: string | undefined;
      file?: string | undefined;
      policy?: Partial<Policy> | undefined;
      modeData?: Record<string, string> | undefined;
      /** What remains to be done, if a person may have changed it. */
      briefs?: Brief[] | undefined;
      markedDone?: string[] | undefined;
    };

export type ResumeEvent = Extract<Event, { type: "resume" }>;
