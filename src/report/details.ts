import { readJsonLines } from "../adapters/records/json-lines.ts";
import { getEventLogFile } from "../adapters/store/runs.ts";
import type { Iteration, Run } from "../core/run.ts";
import { createEmptyAccount, gatherAccounts, loggedResultSchema } from "../formats/event-log.ts";
import { cleanTexts } from "../views/inert.ts";
import { buildDetail, type IterationDetail } from "../views/iteration.ts";
import { ignoreUnreadable, type OpenedRun } from "./report.ts";

/** All that is on record of each of the iterations, without secrets. */
export async function gatherDetails(
  run: Run,
  iterations: readonly Iteration[],
  { workspace, mask }: OpenedRun,
): Promise<IterationDetail[]> {
  const accounts = gatherAccounts(run, readJsonLines(getEventLogFile(run), loggedResultSchema));
  const details: IterationDetail[] = [];
  for (const iteration of iterations) {
    const { n, before, after = before } = iteration;
    const files = await workspace?.changesWithRenames(before, after).catch(ignoreUnreadable);
    details.push(cleanTexts(buildDetail(run, iteration, accounts.get(n) ?? createEmptyAccount(), files), mask));
  }
  return details;
}
