// The keys that `prove --task` is given for the review are not for the change's own checks.
import { findAgentNeeds, MODEL_KEYS } from "../../adapters/sandbox/agent-needs.ts";
import { isCredential } from "../../adapters/sandbox/credentials.ts";
import { parseAllowed } from "../../core/sandbox-allow.ts";
import type { Settings } from "../../core/settings.ts";
import { describeAgentUse } from "../../lifecycle/sandbox.ts";

/** What gh takes to read an issue. */
const GITHUB_TOKEN = /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/;

/** The names of the variables to withhold. Other credentials stay, as the project's tests may need them. */
export async function listReviewKeys(reviewer: Settings, directory: string, readsIssue: boolean): Promise<string[]> {
  const { variables } = findAgentNeeds(await describeAgentUse(reviewer), directory, directory);
  const allowed = parseAllowed(reviewer.sandboxAllow).variables;
  // The change can edit the settings that name the provider, so the usual keys are withheld whatever those say.
  const isForReview = (name: string): boolean =>
    variables.includes(name) || MODEL_KEYS.test(name) || (readsIssue && GITHUB_TOKEN.test(name));
  return Object.entries(process.env)
    .filter(([name, value = ""]) => isForReview(name) && isCredential(name, value) && !/_proxy$/i.test(name))
    .map(([name]) => name)
    .filter((name) => !allowed.includes(name));
}
