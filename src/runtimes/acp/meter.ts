// Turns what an agent says of its spending into what each turn has cost.
import { join } from "node:path";
import * as z from "zod";
import { readText, replaceFile } from "../../adapters/disk/files.ts";
import { getRunFolder } from "../../adapters/store/runs.ts";
import type { Run } from "../../core/run.ts";
import { parseJson } from "../../lib/json.ts";

/** An agent gives a session's whole cost, also after a restart, so what has been counted of it is kept with the run. */
export const countedSchema = z.object({ version: z.literal(1), session: z.string(), cost: z.number() });

/** Gives a function from a session's total cost to the part of it that has not been counted yet. */
export function openCostMeter(run: Run): (session: string, total: number, lasts: boolean) => number {
  const file = join(getRunFolder(run), "acp-cost.json");
  const earlier = parseJson(countedSchema, readText(file));
  const counted = new Map(earlier && [[earlier.session, earlier.cost]]);
  return (session, total, lasts) => {
    const before = counted.get(session) ?? 0;
    counted.set(session, total);
    // Only a loop's worker goes on in a session, so one session's total is all that must be stored.
    if (lasts && total !== before) replaceFile(file, JSON.stringify({ version: 1, session, cost: total }), false);
    // If the total has fallen, the agent has begun to count from zero again.
    return total >= before ? total - before : total;
  };
}
