import { takeHead, takeTail, toPrintable } from "../../lib/text.ts";
import { addToContext, CONTEXT_FILE } from "./context.ts";
import { type Attempt, appendIteration, ITERATIONS_FILE, isLogged } from "./iterations.ts";
import { appendProgress, PROGRESS_FILE } from "./progress.ts";

export { readContext } from "./context.ts";
export { listCursors, setCursor } from "./cursors.ts";
export { pruneRecords, savePrompt, writeEvent } from "./expiring.ts";
export { type Attempt, readIterations } from "./iterations.ts";
export { recordSkipped } from "./progress.ts";

/** The records kept beside the story file. A damaged one is set aside as `<name>.damaged-<time>`. */
export const RECORD_FILES: readonly string[] = [PROGRESS_FILE, CONTEXT_FILE, ITERATIONS_FILE];

const KEPT_AT_EACH_END = 500;

/** Long output is cut to both ends: the cause comes first, and a tool's summary last. */
function shortenOutput(output: string): string {
  const text = toPrintable(output).trim();
  if (text.length <= 2 * KEPT_AT_EACH_END) return text;
  return `${takeHead(text, KEPT_AT_EACH_END)}\n${takeTail(text, KEPT_AT_EACH_END)}`;
}

/** Writes an attempt to all three records. A repeat, as after a crash at any point, adds only what is missing. */
export function recordAttempt(folder: string, given: Attempt): void {
  if (isLogged(folder, given)) return;
  const attempt = { ...given, validationOutput: given.validationOutput && shortenOutput(given.validationOutput) };
  appendProgress(folder, attempt);
  addToContext(folder, attempt);
  // Last, so that a line in the log proves that the other two were written.
  appendIteration(folder, attempt);
}
