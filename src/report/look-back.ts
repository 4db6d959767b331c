// For `ralph-loop status`, which loads this only for a run with commits. The build makes it a file of its own.
import type { Run } from "../core/run.ts";
import { findFate } from "./fate.ts";
import { ignoreUnreadable, readStoredTotal } from "./report.ts";

export async function lookBack(run: Run) {
  return { total: readStoredTotal(run), fate: await findFate(run).catch(ignoreUnreadable) };
}
