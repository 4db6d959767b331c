// Merges the settings from flags, the project's file and the plugin's options.

import { existsSync, realpathSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { isWithin, resolveProjectPath } from "../adapters/disk/paths.ts";
import { listNamedModels } from "../core/models.ts";
import { ANY_AGENT, listRuntimeSettings } from "../core/reviewing.ts";
import { READ_ONLY } from "../core/sandbox-allow.ts";
import { DEFAULT_RUNTIME, isConfined, type Settings, settingsSchema } from "../core/settings.ts";
import { union } from "../core/task.ts";
import { InputError } from "../lib/errors.ts";
import type { Host } from "../lifecycle/host.ts";
import { getRuntime } from "../runtimes/registry.ts";
import { readConfig, readProjectConfig } from "./config-file.ts";
import { type Asked, checkEffects, type Source } from "./effects.ts";
import { BUDGETS, type Options, SETTING_NAMES } from "./options.ts";
import { refuseBareLauncher } from "./quotes.ts";

/** The commands, with the word `auto` replaced by the project's own test commands. */
export async function expandAuto(verify: readonly string[], directory: string): Promise<string[]> {
  if (!verify.includes("auto")) return union(verify);
  const { findProjectChecks } = await import("../modes/project-checks.ts");
  const found = await findProjectChecks(directory, { check: true, detect: true, verify: [] });
  const tests = found.flatMap(({ kind, command }) => (kind === "tests" ? command : []));
  if (tests.length === 0)
    throw new InputError('--verify auto found no test command in this project. Name one, as in --verify "npm test".');
  return union(verify.flatMap((command) => (command === "auto" ? tests : command)));
}

/** --verify and --no-verify each take back what a config file or an earlier start said with the other. */
export function withCheckChoice(options: Options): Options {
  if (options.check === false && options.verify?.length)
    throw new InputError("--verify and --no-verify exclude each other. Give one.");
  if (options.check === false) return { ...options, verify: [] };
  return options.verify?.length ? { ...options, check: true } : options;
}

/** The stored form of a value of --sandbox-allow. It names a variable if it has a `$`, or if no such path exists. */
function resolveAllowed(directory: string, given: string): string {
  if (/^\$\w+$/.test(given)) return given;
  const suffix = given.endsWith(READ_ONLY) ? READ_ONLY : "";
  const path = resolveProjectPath(directory, given.slice(0, given.length - suffix.length));
  // A link in the project is followed now, as the agent could later lead it elsewhere.
  if (existsSync(path)) return (isWithin(directory, path) ? realpathSync(path) : path) + suffix;
  if (/^[A-Z_][A-Z\d_]*$/.test(given) || Object.hasOwn(process.env, given)) return `$${given}`;
  // The shell may have put a variable's value in the place of its name.
  const shown = /^[.~/]/.test(given) ? path : "such path or variable";
  throw new InputError(`--sandbox-allow: there is no ${shown}. Make a path first, and name a variable without its $.`);
}

/** The settings among the options, with paths resolved. */
export function pickSettings(options: Options, directory: string): Partial<Settings> {
  const given: Partial<Settings> = Object.fromEntries(
    SETTING_NAMES.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])),
  );
  for (const name of BUDGETS) if (given[name] === Number.POSITIVE_INFINITY) given[name] = undefined;
  for (const command of given.verify ?? []) refuseBareLauncher(command);
  if (given.sandboxAllow) given.sandboxAllow = given.sandboxAllow.map((path) => resolveAllowed(directory, path));
  return given.stateFile ? { state: true, ...given, stateFile: resolveProjectPath(directory, given.stateFile) } : given;
}

/** Refuses a model's name that the runtime cannot take. */
export function checkModels(settings: Settings): void {
  for (const own of listRuntimeSettings(settings))
    for (const name of listNamedModels(own)) getRuntime(own).checkModelName?.(name);
}

/** Models and agents are chosen for one runtime. If the options name another, this gives the values that clear them. */
export function clearLapsed(earlier: Partial<Settings>, options: Options): Partial<Settings> {
  const worker = earlier.runtime ?? DEFAULT_RUNTIME;
  const reviewer = earlier.reviewRuntime;
  const { runtime = worker, reviewRuntime = reviewer } = options;
  const ofWorker = {
    model: undefined,
    lightModel: undefined,
    escalateModel: undefined,
    fallbackModels: [],
    agent: undefined,
  };
  const keepsCommand = reviewer === ANY_AGENT ? reviewRuntime === reviewer : runtime === worker;
  return {
    ...(runtime !== worker && { ...ofWorker, attach: undefined }),
    ...((reviewRuntime ?? runtime) !== (reviewer ?? worker) && { reviewModel: undefined }),
    ...(!keepsCommand && { agentCommand: undefined }),
  };
}

/** Names `source` as the source of every setting that has a value. */
export const attributeSettings = (settings: Partial<Settings>, source: Source): Asked["sources"] =>
  Object.fromEntries(SETTING_NAMES.flatMap((name) => (settings[name] === undefined ? [] : [[name, source]])));

/** The settings that differ from their defaults, and so were surely chosen by somebody. */
export function pickChosen(settings: Partial<Settings>): Partial<Settings> {
  const defaults = settingsSchema.parse({});
  const names = SETTING_NAMES.filter((name) => name in settings && !isDeepStrictEqual(settings[name], defaults[name]));
  return Object.fromEntries(names.map((name) => [name, settings[name]]));
}

type ConfigHost = Pick<Host, "directory" | "defaults"> & Partial<Pick<Host, "place">>;

/** A flag beats the project's file, which beats the plugin's options. `configured` is those two, merged. */
export function mergeSettings(
  options: Options,
  { directory, defaults, place = "shell" }: ConfigHost,
): Asked & { configured: Partial<Settings> } {
  const passed = readConfig(defaults, "The plugin's options");
  // OpenClaw fills in the defaults of our manifest, where `workspace-write` means the runtime's own sandbox.
  // OpenCode passes only what was written.
  const fillsInDefaults = place === "shell";
  const plugin = fillsInDefaults && isConfined(passed) ? { ...passed, sandbox: undefined } : passed;
  const project = readProjectConfig(directory);
  const configured = { ...withCheckChoice(plugin), ...withCheckChoice(project) };
  if (options.stateFile) configured.state = true;
  const given = pickSettings(
    { ...configured, ...clearLapsed(configured, options), ...withCheckChoice(options) },
    directory,
  );
  const sources = {
    ...attributeSettings(passed, fillsInDefaults ? "host" : "config"),
    ...attributeSettings({ ...pickChosen(plugin), ...project }, "config"),
    ...attributeSettings(options, "flag"),
  };
  const settings = settingsSchema.parse(given);
  checkModels(settings);
  return { settings, sources, configured };
}

/** The settings for work outside a run, such as one turn of a tool. Throws InputError if they cannot work together. */
export function resolveSettings(options: Options, host: ConfigHost): Settings {
  const asked = mergeSettings(options, host);
  checkEffects(asked);
  return asked.settings;
}
