import type { Attempt } from "./attempt.ts";
import { addToContext, CONTEXT_FILE } from "./context.ts";
import { appendIteration, ITERATIONS_FILE, readIterations } from "./iterations.ts";
import { appendProgress, PROGRESS_FILE } from "./progress.ts";

export type { Attempt } from "./attempt.ts";
export { readContext } from "./context.ts";
export { listCursors, setCursor } from "./cursors.ts";
export { pruneRecords, savePrompt, writeEvent } from "./expiring.ts";
export { readIterations } from "./iterations.ts";
export { recordSkipped } from "./progress.ts";

/** The records kept beside the story file. A damaged one is set aside as `<name>.damaged-<time>`. */
export const RECORD_FILES: readonly string[] = [PROGRESS_FILE, CONTEXT_FILE, ITERATIONS_FILE];

/** Enters an attempt in all three records. A repeat, as after a crash at any point, adds only what is missing. */
export function recordAttempt(folder: string, attempt: Attempt): void {
  const logged = readIterations(folder, { jobId: attempt.jobId });
  if (logged.some(({ iterationNumber }) => iterationNumber === attempt.iterationNumber)) return;
  appendProgress(folder, attempt);
  addToContext(folder, attempt);
  // Last, so that a line in the log proves that the other two were written.
  appendIteration(folder, attempt);
}
