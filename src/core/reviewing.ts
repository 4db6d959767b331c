// With --review-runtime, the reviewer and the judges have a runtime and a model of their own.
import type { Settings } from "./settings.ts";
import type { Role } from "./turn.ts";

/** The runtime that has no command but the one in --agent-command. */
export const ANY_AGENT = "acp";

export const isReviewer = (role: Role): boolean => role === "reviewer" || role === "judge";

export const hasOwnReviewer = ({ runtime, reviewRuntime = runtime }: Settings): boolean => reviewRuntime !== runtime;

/** The settings as each of the run's runtimes sees them: the worker's, and then the reviewer's if that is another. */
export function listRuntimeSettings(settings: Settings): [Settings, ...Settings[]] {
  const { reviewRuntime = "", reviewModel, agentCommand } = settings;
  if (!hasOwnReviewer(settings)) return [settings];
  const isCommandForReviewer = reviewRuntime === ANY_AGENT;
  const forWorker = {
    ...settings,
    reviewRuntime: undefined,
    reviewModel: undefined,
    agentCommand: isCommandForReviewer ? undefined : agentCommand,
  };
  const forReviewer = {
    ...forWorker,
    runtime: reviewRuntime,
    model: reviewModel,
    lightModel: undefined,
    escalateModel: undefined,
    fallbackModels: [],
    agent: undefined,
    agentCommand: isCommandForReviewer ? agentCommand : undefined,
  };
  return [forWorker, forReviewer];
}
