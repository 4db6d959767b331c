// Whether the models that a run would use exist.

import { DEFAULT_MODEL, labelModel, listNamedModels } from "../core/models.ts";
import type { Settings } from "../core/settings.ts";
import type { Agent } from "../engine/agent.ts";
import { withUnrecordedRun } from "../lifecycle/unrecorded.ts";
import { openAgent, prepareOpening } from "../runtimes/open.ts";
import { getRuntime } from "../runtimes/registry.ts";

/** A note is worth knowing and stops nothing. A failure is thrown. */
export type Diagnosis = string | { note: string };

const ANSWER_LIMIT_MS = 60_000;

/** Where a runtime passes any name on to its provider, only a request can tell. */
async function tryOut(agent: Agent, directory: string, models: string[]): Promise<Diagnosis> {
  const request = {
    role: "reviewer" as const,
    prompt: "Reply with OK.",
    title: "Ralph doctor",
    directory,
    readOnly: true,
  };
  const notes: string[] = [];
  for (const name of models) {
    const model = labelModel(name);
    const end = await agent.turn(
      { ...request, model: name || undefined },
      () => undefined,
      AbortSignal.timeout(ANSWER_LIMIT_MS),
    );
    const failure = end.ended === "failed" ? end.failure : undefined;
    if (failure?.kind === "permanent" || failure?.kind === "unknown") throw new Error(`${model}: ${failure.message}`);
    if (end.ended !== "replied") notes.push(`${model} could not be tried: ${failure?.message ?? "it did not answer"}`);
  }
  return notes.length > 0 ? { note: notes.join("; ") } : models.map(labelModel).join(", ");
}

export async function examineModels(settings: Settings, directory: string): Promise<Diagnosis> {
  const { lookUpModels, takesCommand } = getRuntime(settings);
  const named = listNamedModels(settings);
  // Only a turn shows that an ACP agent starts and is logged in.
  const models = takesCommand && !settings.model ? [DEFAULT_MODEL, ...named] : named;
  if (!lookUpModels && models.length === 0) return `${settings.runtime}'s own choice, not tried`;
  return withUnrecordedRun(
    { directory, request: "", settings: { ...settings, sandbox: undefined } },
    async (run, watchdog) => {
      if (lookUpModels) return lookUpModels(prepareOpening({ run, watchdog }));
      const agent = await openAgent({ ...prepareOpening({ run, watchdog }), onlyReads: true });
      return tryOut(agent, directory, models).finally(agent.close);
    },
  );
}
