import { listRunKeys, readRun } from "../adapters/store/runs.ts";
import { listCommands, listStartChecks } from "../core/checks.ts";
import type { Run } from "../core/run.ts";
import { type Brief, union } from "../core/task.ts";
import { InputError, NeedsCommand } from "../lib/errors.ts";
import { toPrintable } from "../lib/text.ts";
import { loadCurrentRun } from "../lifecycle/find.ts";
import type { Host } from "../lifecycle/host.ts";
import { newRunId, startRun } from "../lifecycle/launch.ts";
import type { Start } from "../modes/mode.ts";
import { spell } from "../views/progress.ts";
import { joinLines } from "../views/units.ts";
import type { Input } from "./arguments.ts";
import type { Handler, Reply } from "./command.ts";
import { expandAuto, mergeSettings } from "./config.ts";
import { describeUnreadConfig } from "./config-file.ts";
import { checkEffects } from "./effects.ts";
import type { Options } from "./options.ts";
import { checkUnattended } from "./overnight.ts";
import { describeDroppedProtection, resolveProtected } from "./protect.ts";
import { readRequest, readTask } from "./request.ts";

async function startWithTask(input: Input, host: Host, example: string): Promise<Start> {
  const { text, issue } = await readRequest(input, host, example);
  const start = await prepareStart(input, host, text);
  if (!issue) return start;
  if (issue.state !== "OPEN") start.warnings.push(`The issue ${issue.url} is closed.`);
  return { ...start, issue: { url: issue.url, title: issue.title } };
}

export async function prepareStart({ options, warnings }: Input, host: Host, request: string): Promise<Start> {
  const startedAt = Date.now();
  const { directory, session } = host;
  const { settings, configured } = mergeSettings(options, host);
  const { protect, notices } = await resolveProtected(settings.protect, directory);
  return {
    id: newRunId(startedAt),
    directory,
    session,
    request,
    startedAt,
    warnings: [
      ...warnings,
      ...describeUnreadConfig(directory),
      ...notices,
      ...describeDroppedProtection(configured.protect ?? [], settings.protect),
    ],
    settings: { ...settings, protect, verify: await expandAuto(settings.verify, directory) },
  };
}

/** A run in OpenCode reports in its session, as text. */
export const listJsonNotices = ({ json, dryRun }: Options, { place }: Host): string[] =>
  json && !dryRun && place !== "shell" ? ["--json has no effect: a run in OpenCode reports as text."] : [];

/** If a model gave the command, the person must first approve every command line that the run would execute. */
export async function approveCommands(run: Run, briefs: readonly Brief[], host: Host): Promise<void> {
  const { settings } = run;
  const { minimize, maximize, setup, notify, agentCommand } = settings;
  const given = [minimize, maximize, setup, notify, agentCommand].filter((command) => command !== undefined);
  const commands = union(listCommands(listStartChecks(run)), given, ...briefs.map(({ checks = [] }) => checks));
  if (commands.length > 0) await host.approve?.(commands);
}

/** Starts the run, unless this is a dry run. */
export async function begin(planned: Run, { options }: Input, host: Host): Promise<Reply> {
  checkUnattended(options, planned.settings, host);
  const notices = [
    ...checkEffects(mergeSettings(options, host), planned, host.place),
    ...listJsonNotices(options, host),
  ];
  const run = { ...planned, warnings: [...planned.warnings, ...notices] };
  // The run looks for the project's checks itself, so they are needed now only to be shown.
  if (options.dryRun || host.approve) {
    const { findProjectChecks } = await import("../modes/project-checks.ts");
    run.projectChecks = await findProjectChecks(run.directory, run.settings);
  }
  if (options.dryRun) return (await import("./dry-run.ts")).previewRun(run);
  await approveCommands(run, run.tasks, host);
  // Time at a permission prompt is not running time.
  return { live: await startRun({ ...run, updatedAt: Date.now() }, host) };
}

/** A run that died while landing a story may have committed it without a record. A new run would build it again. */
async function refuseHalfLanded(file: string, { directory, place }: Host): Promise<void> {
  const latest = listRunKeys(directory).find((key) => readRun(key)?.file === file);
  const run = latest && (await loadCurrentRun(latest));
  const landing = run?.tasks.find(({ step }) => step === "land");
  if (!run || !landing || run.final || run.status === "running") return;
  const resume = { command: spell(place, "resume") };
  const cancel = { command: spell(place, "cancel") };
  const stopped = `The last run stopped while committing ${landing.id}. Finish it with `;
  throw new NeedsCommand(stopped, resume, ` --run ${run.id}, or end it with `, cancel, ` --run ${run.id}.`);
}

async function sayNothingLeft(
  { directory, file, modeData, policy, warnings: notes }: Run,
  name: string,
  verb: "run" | "build",
): Promise<Reply> {
  const { readStatus } = await import("../modes/stories/status.ts");
  const status = await readStatus(directory, file, modeData.tag);
  const { pending, unmerged, setAside, reading } = status;
  const warnings = union(status.warnings, notes);
  const which = pending > 0 && modeData.only ? "chosen story" : "story";
  const isLeftOut = setAside > 0 || (pending > 0 && !modeData.only);
  const states = ["done", unmerged > 0 && "waiting for a merge", isLeftOut && "left out"].filter(Boolean);
  const said = `Every ${which} in ${name} is ${states.join(" or ")}. There is nothing to ${verb}.`;
  const doubt = policy.guessedAway && `NOT DONE: a guess left out ${policy.guessedAway}.`;
  return {
    exitCode: doubt ? 1 : 0,
    text: toPrintable(joinLines(doubt, said, reading, ...warnings.map((warning) => `Note: ${warning}`))),
    json: { status: doubt ? "failed" : "completed", pending: 0, warnings },
  };
}

export const startLoop: Handler = async (input, host) => {
  const example = host.place === "shell" ? 'ralph-loop "Fix the failing tests"' : "/ralph-loop Fix the failing tests";
  const { newLoop } = await import("../modes/loop/mode.ts");
  return begin(newLoop(await startWithTask(input, host, example)), input, host);
};

export const startStories: Handler = async (input, host) => {
  const { newStories } = await import("../modes/stories/mode.ts");
  const { locateStoryFile } = await import("./stories.ts");
  const file = locateStoryFile(input.text || input.options.file, host);
  await refuseHalfLanded(file, host);
  const run = await newStories(await prepareStart(input, host, ""), {
    file,
    tag: input.options.tag,
    only: input.options.story,
    stopOnFailure: input.options.stopOnFailure,
    recordsFolder: host.recordsFolder,
  });
  return run.tasks.length > 0 ? begin(run, input, host) : sayNothingLeft(run, run.request, "run");
};

/** Undefined leaves the choice to the person, who is then asked. */
function chooseSetup({ brainstorm, oneshot }: Options, host: Host): "brainstorm" | "oneshot" | undefined {
  if (brainstorm) return "brainstorm";
  return oneshot || !host.ask ? "oneshot" : undefined;
}

export const startSuper: Handler = async (input, host) => {
  const { oneshot, brainstorm, planOnly, plan, dryRun: isDryRun } = input.options;
  if (oneshot && brainstorm) throw new InputError("--oneshot and --brainstorm exclude each other. Give one.");
  if (plan && (planOnly || brainstorm))
    throw new InputError(
      "--plan builds a plan that exists, so there is no planning to set up. Leave out --plan-only and --brainstorm.",
    );
  if (brainstorm && !host.ask && !isDryRun)
    throw new InputError("--brainstorm asks questions, and there is no terminal to answer in. Use --oneshot.");
  const example = `${host.place === "shell" ? "ralph-loop super" : "/super-ralph"} "Build a REST API with auth"`;
  const isPlanAlone = plan && !input.options.issue;
  const start = await (isPlanAlone
    ? prepareStart(input, host, await readTask(input, host))
    : startWithTask(input, host, example));
  const { newSuper } = await import("../modes/super/mode.ts");
  const { locateStoryFile } = await import("./stories.ts");
  const file = plan && locateStoryFile(plan, host);
  if (file) await refuseHalfLanded(file, host);
  const run = await newSuper(start, { setup: chooseSetup(input.options, host), planOnly, plan: file });
  if (plan && oneshot) run.warnings.push("--oneshot has no effect: with --plan there is no planning.");
  return plan && run.tasks[0]?.role === "merger" ? sayNothingLeft(run, plan, "build") : begin(run, input, host);
};
