import { relative } from "node:path";
import { runKeys } from "../adapters/store/runs.ts";
import { InputError } from "../core/errors.ts";
import type { Run } from "../core/run.ts";
import { DEFAULT_MAX } from "../core/settings.ts";
import type { Control } from "../formats/control-file.ts";
import { readControl } from "../modes/loop/control.ts";
import { defaultControlFile } from "../modes/loop/file.ts";
import { newLoop } from "../modes/loop/mode.ts";
import { findRun } from "../runner/find.ts";
import type { Host } from "../runner/host.ts";
import { resumeRun } from "../runner/launch.ts";
import { modeOf } from "../runner/open.ts";
import { spell, statusWords } from "../views/progress.ts";
import { type Input, readValue } from "./arguments.ts";
import type { Handler, Reply } from "./command.ts";
import { checkSettings, givenSettings, lapsed } from "./config.ts";
import { dryRun } from "./dry-run.ts";
import { approveCommands, begin, startOf } from "./start.ts";

/** The control file, if some other program or a person wrote it. */
export function foreignControl({ directory }: Host): Control | undefined {
  const control = readControl(directory, defaultControlFile(directory));
  return control && runKeys(directory).some(({ id }) => id === control.runId) ? undefined : control;
}

/** Takes over the loop that a foreign control file describes. The file supplies a task and numbers, never a command. */
export function adopt(control: Control, input: Input, host: Host): Promise<Reply> {
  const file = defaultControlFile(host.directory);
  const name = relative(host.directory, file);
  if (!control.task) throw new InputError(`${name} has no task. Write one below its front matter, or remove the file.`);
  const { maxIterations, completionPromise, iteration = 0 } = control;
  if (completionPromise) readValue("promise", completionPromise, `${name}: completionPromise`);
  const given = {
    ...(maxIterations && { max: maxIterations }),
    ...(completionPromise && { promise: completionPromise }),
    ...input.options,
  };
  const run = newLoop(startOf({ ...input, options: given }, host, control.task));
  const max = run.settings.max ?? DEFAULT_MAX;
  if (iteration >= max)
    throw new InputError(
      `${name} is at iteration ${iteration} of ${max}. Raise the limit: ${spell(host.place, "resume")} --max ${iteration + 10}`,
    );
  const unlimited = maxIterations === 0 && input.options.max === undefined;
  const warnings = unlimited ? [`${name} sets no limit (0), so the default of ${max} iterations applies.`] : [];
  return begin({ ...run, file, earlierIterations: iteration, warnings: [...run.warnings, ...warnings] }, input, host);
}

/** The server that a run was attached to serves it again only from a shell, and only if it is still there. */
async function formerServer({ settings: { attach } }: Run, host: Host): Promise<string | undefined> {
  if (!attach || host.openOpenCode) return undefined;
  const { attachServer, generationBehind } = await import("../adapters/agents/opencode/server.ts");
  return generationBehind(attachServer(attach, process.env)).then(
    () => attach,
    () => undefined,
  );
}

async function resumeStopped(run: Run, { options }: Input, host: Host): Promise<Reply> {
  const given = {
    attach: options.attach ?? (await formerServer(run, host)),
    ...lapsed(run.settings, options),
    ...givenSettings(options, run.directory),
  };
  checkSettings({ ...run.settings, ...given });
  if (options.dryRun || host.approve) {
    // The story file may have gained checks since the run began.
    const { settings, briefs = [] } = await (await modeOf(run)).resume(run, given);
    if (options.dryRun) return dryRun({ ...run, settings });
    await approveCommands(settings, briefs, host);
  }
  return { live: await resumeRun(run, given, host) };
}

export const resume: Handler = async (input, host) => {
  const run = await findRun(host, input.options.run);
  if (run?.status === "running") throw new InputError(`The run is still going. See ${spell(host.place, "status")}.`);
  if (run && !run.final) return resumeStopped(run, input, host);
  const control = input.options.run ? undefined : foreignControl(host);
  if (control) return adopt(control, input, host);
  throw new InputError(
    `There is nothing to resume${run ? `: the last run ended as ${statusWords(run)}` : ` in ${host.directory}`}. Start a new run.`,
  );
};
