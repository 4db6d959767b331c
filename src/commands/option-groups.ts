import type { OptionName } from "./options.ts";

/** The options that several commands share, by purpose, in the order in which help and the reference show them. */
export const OPTION_GROUPS: Record<string, OptionName[]> = {
  Limits: ["max", "maxCost", "maxTokens", "maxTime", "turnTimeout"],
  "Checks and proof": [
    "verify",
    "detect",
    "check",
    "knownFailures",
    "requireTests",
    "allowTestChanges",
    "protect",
    "checkEvery",
    "verifyTimeout",
  ],
  Review: ["review", "probes", "maxReviews", "reviewModel", "reviewRuntime"],
  "A number as the goal": ["minimize", "maximize", "metric", "target"],
  Stories: ["attempts", "parallel", "commit"],
  "Leaving it alone": ["overnight", "detach", "worktree", "setup", "sandbox", "sandboxAllow", "auto", "notify"],
  "Agent and model": [
    "runtime",
    "model",
    "fallbackModels",
    "escalateModel",
    "lightModel",
    "agent",
    "agentCommand",
    "attach",
    "fresh",
    "promise",
    "askTimeout",
    "silenceTimeout",
  ],
  Output: ["json", "stateFile", "state"],
};

/** A longer list of options is split by purpose. */
const SHORT_LIST = 10;

/** Options that are in no group are the command's own, and come first. */
export function groupOptions(names: readonly OptionName[]): [title: string, names: OptionName[]][] {
  if (names.length <= SHORT_LIST) return [["Options", [...names]]];
  const shared = Object.values(OPTION_GROUPS).flat();
  const own = names.filter((name) => !shared.includes(name));
  return Object.entries({ Options: own, ...OPTION_GROUPS })
    .map(([title, group]): [string, OptionName[]] => [title, group.filter((name) => names.includes(name))])
    .filter(([, group]) => group.length > 0);
}
