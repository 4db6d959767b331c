import type { Sharing } from "../checks/ports.ts";
import type { Event } from "../core/events.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import type { Queue } from "../lib/queue.ts";
import type { Reading } from "../proof/prove.ts";
import type { Trail } from "./authors.ts";
import type { Secrets } from "./masking.ts";
import type { Ports } from "./ports.ts";
import type { WorkingCopy } from "./workspace.ts";

/** All that one action has to work with. `run` and `task` are as they were when it started. */
export interface ActionContext extends Ports {
  run: Run;
  task: Task;
  /** Where the task works: its slot, or else the project. */
  copy: WorkingCopy;
  /** Aborts when the action is no longer wanted. Actions that move files or commit run to their end anyway. */
  signal: AbortSignal;
  emit(event: Event): void;
  /** Orders the use of the project's own working copy among parallel tasks. */
  inProject: Queue;
  sharing: Sharing;
  /**
   * Masks secrets. Check output, agents' words and diffs come masked, and the words in events are masked on their way
   * in; this is for other text, and for text that is about to be cut.
   */
  mask(text: string): string;
  secrets: Secrets;

  /** By work folder: what `inspect` has read of a change, so that `prove` need not parse the same files again. */
  readings: Map<string, { key: string; reading: Reading }>;
  /** By task: its last turn in this process, by which that turn's edits are told from a person's. */
  trails: Map<string, Trail>;
}

/** Has the mode undo what was done to its files. */
export function repairModeFiles({ run, mode, emit }: ActionContext): void {
  const text = mode.repair?.(run);
  if (text) emit({ type: "warning", text });
}
