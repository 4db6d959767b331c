import type { ResumeEvent } from "../core/events.ts";
import type { Run, RunInput } from "../core/run.ts";
import type { Settings } from "../core/settings.ts";
import type { Task } from "../core/task.ts";
import type { Mode, Store, Workspace } from "../engine/ports.ts";

/** What every new run starts from. */
export type Start = Pick<RunInput, "id" | "directory" | "request" | "issue" | "session" | "startedAt"> & {
  settings: Settings;
  warnings: string[];
};

export type Resumption = Omit<ResumeEvent, "type" | "session">;

export interface Question {
  text: string;
  /** Suggested answers, the recommended one first. */
  choices: string[];
  /** An answer in the person's own words will do too. */
  open: boolean;
}

/** Puts one question to the person. Undefined if they decline or the signal aborts. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<string | undefined>;

/** A mode's part in starting, resuming and driving a run. */
export interface ModeDefinition {
  /** Readies the project for a new run, once nothing else can refuse it. Dry runs never get here. */
  begin(run: Run): Promise<Run>;
  /** Chooses a new run's file. Nothing is awaited between this and the first step, so no other run can take it. */
  place?(run: Run): Run;
  /** What a stopped run goes on with, given the options of the resume. Throws InputError if it cannot. */
  resume(run: Run, given: Partial<Settings>): Promise<Resumption>;
  /** For a dry run: a planner's prompt, or what the mode would add to a worker's. */
  preview?(run: Run, task: Task): Promise<string>;
  /** `ask` is absent when nobody is there to ask. */
  open(run: Run, context: { store: Store; ask?: Ask | undefined }): Mode;
  /** Writes what the mode delivers when a run stops. `tree` is the project's last snapshot. */
  conclude?(run: Run, workspace: Workspace, tree: string): Promise<void>;
}
