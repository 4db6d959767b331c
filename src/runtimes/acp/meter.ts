// Turns what an agent says of its spending into what each turn has cost, and knows when a budget has nothing to count.
import { join } from "node:path";
import * as z from "zod";
import { readText, replaceFile } from "../../adapters/files.ts";
import { runFolder } from "../../adapters/store/runs.ts";
import { parseJson } from "../../core/json.ts";
import type { Run } from "../../core/run.ts";
import type { Settings } from "../../core/settings.ts";
import type { Profile } from "./profiles.ts";

/** An agent gives a session's whole cost, also after a restart, so what has been counted of it is kept with the run. */
export const countedSchema = z.object({ version: z.literal(1), session: z.string(), cost: z.number() });

export function costMeter(run: Run): (session: string, total: number, lasts: boolean) => number {
  const file = join(runFolder(run), "acp-cost.json");
  const earlier = parseJson(countedSchema, readText(file));
  const counted = new Map(earlier && [[earlier.session, earlier.cost]]);
  return (session, total, lasts) => {
    const before = counted.get(session) ?? 0;
    counted.set(session, total);
    // Only a loop's worker goes on in a session, so there is one to keep.
    if (lasts && total !== before) replaceFile(file, JSON.stringify({ version: 1, session, cost: total }), false);
    // A total that has fallen was started anew.
    return total >= before ? total - before : total;
  };
}

/** What the agent reports in full. Undefined while that is not known. */
export interface Reported {
  price: boolean | undefined;
  tokens: boolean | undefined;
}

export const reportedBy = ({ reportsPrice, tokens }: Profile): Reported => ({
  price: reportsPrice,
  tokens: tokens && tokens !== "last",
});

/** The budgets that cannot be honoured, in a sentence. `isUnlimited` says that no other is left to stop the run. */
export function blindBudgets(
  name: string,
  { maxCost, maxTokens, maxTime }: Settings,
  { price, tokens }: Reported,
): { text: string; isUnlimited: boolean } | undefined {
  const budgets = [
    { option: "--max-cost", what: "no price", isSet: maxCost !== undefined, isBlind: price === false },
    {
      option: "--max-tokens",
      what: "not all of its tokens",
      isSet: maxTokens !== undefined,
      isBlind: tokens === false,
    },
  ].filter(({ isSet }) => isSet);
  const blind = budgets.filter(({ isBlind }) => isBlind);
  if (blind.length === 0) return undefined;
  const isUnlimited = blind.length === budgets.length && maxTime === undefined;
  const [what, options] = [
    blind.map((each) => each.what).join(" and "),
    blind.map((each) => each.option).join(" and "),
  ];
  return {
    text: `${name} reports ${what}, so ${options} cannot be honoured.${isUnlimited ? " Set a budget with --max-time." : ""}`,
    isUnlimited,
  };
}
