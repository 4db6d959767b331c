// Knows when a budget has nothing to count, because the agent does not report its price or all of its tokens.
import type { Settings } from "../../core/settings.ts";
import type { Profile } from "./profiles.ts";

/** What the agent reports in full. Undefined while that is not known. */
interface Reported {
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
