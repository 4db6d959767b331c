import { readRun, runKeys } from "../adapters/store/runs.ts";
import { InputError } from "../core/errors.ts";
import { currentRun } from "../runner/find.ts";
import type { Host } from "../runner/host.ts";
import { spell } from "../views/progress.ts";

/** A run that died while landing a story may have committed it without saying so. A new run would do it again. */
export async function refuseUnrecorded(file: string, host: Host): Promise<void> {
  const latest = runKeys(host.directory).find((key) => readRun(key)?.file === file);
  if (!latest) return;
  const run = await currentRun(latest);
  const landing = run.tasks.find(({ step }) => step === "land");
  if (!landing || run.final || run.status === "running") return;
  const on = (command: "resume" | "cancel"): string => `${spell(host.place, command)} --run ${run.id}`;
  throw new InputError(
    `The last run stopped while committing ${landing.id}. Finish it with ${on("resume")}, or end it with ${on("cancel")}.`,
  );
}
