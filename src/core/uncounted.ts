// A budget on spending binds only what is reported. Time is no measure of spending, so --max-time does not stand in.
import { InputError } from "../lib/errors.ts";
import type { Settings } from "./settings.ts";

export const MEASURES = ["price", "tokens"] as const;
export type Measure = (typeof MEASURES)[number];

const BUDGETS = {
  price: { setting: "maxCost", option: "--max-cost", example: "10", lack: "no price" },
  tokens: { setting: "maxTokens", option: "--max-tokens", example: "5M", lack: "not all of its tokens" },
} as const;

interface BlindBudget {
  /** The options that were given and count nothing. */
  options: string;
  /** Reads after the name of a model or an agent. */
  cause: string;
  /** The options with which the run may go on. Undefined if another budget on spending binds already. */
  change: string | undefined;
  remedy: string | undefined;
}

export function findBlindBudget(settings: Settings, uncounted: readonly Measure[]): BlindBudget | undefined {
  const given = MEASURES.filter((measure) => settings[BUDGETS[measure].setting] !== undefined);
  const blind = given.filter((measure) => uncounted.includes(measure)).map((measure) => BUDGETS[measure]);
  if (blind.length === 0) return undefined;
  const options = blind.map(({ option }) => option).join(" and ");
  const cause = `reports ${blind.map(({ lack }) => lack).join(" and ")}`;
  if (blind.length < given.length) return { options, cause, change: undefined, remedy: undefined };

  const lifted = blind.map(({ option }) => `${option} none`);
  if (settings.maxTime === undefined) lifted.push("--max-time 8h");
  const timeAlone = lifted.join(" ");
  const counted = MEASURES.find((measure) => !uncounted.includes(measure));
  if (!counted) return { options, cause, change: timeAlone, remedy: `Limit only the time: ${timeAlone}` };
  const change = `${BUDGETS[counted].option} ${BUDGETS[counted].example}`;
  return { options, cause, change, remedy: `Add a budget such as ${change}, or limit only the time: ${timeAlone}` };
}

/** For a runtime that learns, as it is opened, what `who` will not report. */
export function refuseBlindBudget(settings: Settings, who: string, uncounted: readonly Measure[]): void {
  const blind = findBlindBudget(settings, uncounted);
  if (blind?.remedy)
    throw new InputError(`${blind.options} cannot take effect: ${who} ${blind.cause}. ${blind.remedy}.`);
}
