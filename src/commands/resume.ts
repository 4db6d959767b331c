import { relative } from "node:path";
import { listRunKeys } from "../adapters/store/runs.ts";
import { getCheckout } from "../core/checkout.ts";
import { previewResume } from "../core/resume.ts";
import type { Run } from "../core/run.ts";
import { DEFAULT_MAX, type Settings } from "../core/settings.ts";
import { union } from "../core/task.ts";
import type { Control } from "../formats/control-file.ts";
import { InputError } from "../lib/errors.ts";
import { findRun } from "../lifecycle/find.ts";
import type { Host } from "../lifecycle/host.ts";
import { buildResumeEvent, resumeRun } from "../lifecycle/launch.ts";
import { readControl } from "../modes/loop/control.ts";
import { locateDefaultControlFile } from "../modes/loop/file.ts";
import { newLoop } from "../modes/loop/mode.ts";
import { getRuntime } from "../runtimes/registry.ts";
import { describeStatus, spell } from "../views/progress.ts";
import { type Input, readValue } from "./arguments.ts";
import type { Handler, Reply } from "./command.ts";
import {
  attributeSettings,
  checkModels,
  clearLapsed,
  expandAuto,
  pickChosen,
  pickSettings,
  withCheckChoice,
} from "./config.ts";
import { previewRun } from "./dry-run.ts";
import { type Asked, checkEffects } from "./effects.ts";
import { refuseOtherGoal, refuseReachedTarget } from "./goal.ts";
import { describeLostRun } from "./lost-run.ts";
import { checkUnattended } from "./overnight.ts";
import { refusePlaceholder } from "./placeholder.ts";
import { describeDroppedProtection, resolveProtected } from "./protect.ts";
import { approveCommands, begin, listJsonNotices, prepareStart } from "./start.ts";

function refuseLostRun(directory: string): void {
  const problem = describeLostRun(directory);
  if (problem) throw new InputError(problem);
}

/** The control file, if none of the project's runs wrote it. */
export function findForeignControl({ directory }: Host): Control | undefined {
  const control = readControl(directory, locateDefaultControlFile(directory));
  return control && listRunKeys(directory).some(({ id }) => id === control.runId) ? undefined : control;
}

/** Takes over the loop that a foreign control file describes. The file supplies a task and numbers, never a command. */
export async function adopt(control: Control, input: Input, host: Host): Promise<Reply> {
  refuseLostRun(host.directory);
  const file = locateDefaultControlFile(host.directory);
  const name = relative(host.directory, file);
  if (!control.task) throw new InputError(`${name} has no task. Write one below its front matter, or remove the file.`);
  const { maxIterations, completionPromise, iteration = 0 } = control;
  if (completionPromise) readValue("promise", completionPromise, `${name}: completionPromise`);
  const given = {
    ...(maxIterations && { max: maxIterations }),
    ...(completionPromise && { promise: completionPromise }),
    ...input.options,
  };
  const run = newLoop(await prepareStart({ ...input, options: given }, host, control.task));
  const max = run.settings.max ?? DEFAULT_MAX;
  if (iteration >= max)
    throw new InputError(
      `${name} is at iteration ${iteration} of ${max}. Raise the limit: ${spell(host.place, "resume")} --max ${iteration + 10}`,
    );
  const isUnlimited = maxIterations === 0 && input.options.max === undefined;
  const warnings = isUnlimited ? [`${name} sets no limit (0), so the default of ${max} iterations applies.`] : [];
  run.hints = input.options.hint ? [input.options.hint] : [];
  return begin({ ...run, file, earlierIterations: iteration, warnings: [...run.warnings, ...warnings] }, input, host);
}

/** A resume from a shell attaches to the run's earlier server again, if that still answers. */
async function findFormerServer({ settings: { attach } }: Run, host: Host): Promise<string | undefined> {
  if (!attach || host.openOpenCode) return undefined;
  const { attachServer, detectGeneration } = await import("../runtimes/opencode/server.ts");
  return detectGeneration(attachServer(attach, process.env)).then(
    () => attach,
    () => undefined,
  );
}

/** The run's own settings with those of the flags over them. */
function mergeAtResume({ settings: own }: Run, given: Partial<Settings>): Asked {
  const sources = {
    // Nobody chose a runtime's own sandbox, so going on with a runtime that has none gets a notice and no refusal.
    ...(getRuntime(own).hasSandbox && { sandbox: "host" as const }),
    ...attributeSettings(pickChosen(own), "record"),
    ...attributeSettings(given, "flag"),
  };
  return { settings: { ...own, ...given }, sources };
}

async function resumeStopped(run: Run, { options, warnings }: Input, host: Host): Promise<Reply> {
  // The loop would take another run's file for an edit of its own task.
  if (run.file === locateDefaultControlFile(run.directory)) refuseLostRun(run.directory);
  const { protect, notices: unmatched } = await resolveProtected(options.protect ?? [], getCheckout(run));
  const given = {
    attach: options.attach ?? (await findFormerServer(run, host)),
    ...clearLapsed(run.settings, options),
    ...pickSettings(withCheckChoice(options), getCheckout(run)),
    ...(options.protect && { protect }),
    ...(options.verify && { verify: await expandAuto(options.verify, getCheckout(run)) }),
  };
  if (options.worktree !== undefined && options.worktree !== run.settings.worktree)
    throw new InputError(
      "A run goes on in the folder that it began in. Leave out --worktree and --no-worktree, or start a new run.",
    );
  refuseOtherGoal(run.settings, given);
  const asked = mergeAtResume(run, given);
  checkModels(asked.settings);
  checkUnattended(options, asked.settings, host);
  const event = await buildResumeEvent(run, given, host, options.hint);
  const resumed = previewResume(run, event);
  if (run.final) refuseReachedTarget(resumed);
  const notices = [
    ...warnings,
    ...unmatched,
    ...describeDroppedProtection(run.settings.protect, resumed.settings.protect),
    ...checkEffects(asked, resumed, host.place),
    ...listJsonNotices(options, host),
  ];
  if (options.dryRun) return previewRun({ ...resumed, warnings: union(resumed.warnings, notices) });
  await approveCommands(resumed, event.briefs ?? [], host);
  const live = await resumeRun(run, given, host, options.hint);
  for (const text of notices) live.send({ type: "warning", text });
  return { live };
}

export const resume: Handler = async (input, host) => {
  const run = await findRun(host, input.options.run);
  if (run?.status === "running") throw new InputError(`The run is still going. See ${spell(host.place, "status")}.`);
  const { hint } = input.options;
  refusePlaceholder(hint);
  if (run?.final && hint && !run.base)
    throw new InputError("The last run ended before any work, so there is nothing to reopen. Start a new run.");
  if (run && (!run.final || hint)) return resumeStopped(run, input, host);
  const control = input.options.run ? undefined : findForeignControl(host);
  if (control) return adopt(control, input, host);
  if (!run) throw new InputError(`There is nothing to resume in ${host.directory}. Start a new run.`);
  throw new InputError(
    `There is nothing to resume: the last run ended as ${describeStatus(run)}. Start a new run, or reopen that one with --hint "…".`,
  );
};
