// What a step is. These types make the compiler hold each step, and the engine, to the table in pipeline.ts.
import type * as z from "zod";
import type { PIPELINE, STEPS } from "./pipeline.ts";
import type { Run } from "./run.ts";
import type { Setback, Task } from "./task.ts";

type Table = typeof PIPELINE;
export type PipelineRow = keyof Table;
export type StepName = Exclude<PipelineRow, "waiting" | "queued" | "accept" | "setback" | "ladder" | "resume">;
/** Where a task can be found. */
export type TaskPlace = StepName | "waiting" | "queued" | "done" | "failed" | "blocked";

export interface SentBack extends Setback {
  /** Identifies what went wrong, so that the same thing twice is no progress whatever was edited. */
  fingerprint?: string;
  /** The task is to be given up, for this cause. */
  giveUp?: string | undefined;
}

/** A way out of a row. One that leads to a setback must say why. */
export type Exit<From extends PipelineRow> = {
  [Way in keyof Table[From]]: Table[From][Way] extends "setback" ? { way: Way; setback: SentBack } : Way;
}[keyof Table[From]];

export interface Step<Name extends StepName, Result> {
  /** For the progress line. */
  doing: string | ((task: Task) => string);
  /** The task takes the way `skipped` as soon as it arrives. */
  isSkipped?: "skipped" extends keyof Table[Name] ? (run: Run, task: Task) => boolean : never;
  /** Takes note of the result in drafts of the run and the task. With no way out, the step is done again. */
  onResult(run: Run, task: Task, result: Result): Exit<Name> | undefined;
}

export type ResultOf<Name extends StepName> = Parameters<(typeof STEPS)[Name]["onResult"]>[2];

/** State that only one step needs, such as what it found last time. It lasts until the next turn's checkpoint. */
export function defineNotes<Notes>(
  step: StepName,
  schema: z.ZodType<Notes>,
): { get(task: Task): Notes; set(task: Task, notes: Notes): void } {
  return {
    get: (task) => schema.parse(task.notes[step] ?? {}),
    set(task, notes) {
      task.notes[step] = notes;
    },
  };
}
