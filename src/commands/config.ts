import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { getNodeValue } from "jsonc-parser";
import * as z from "zod";
import { readBytes } from "../adapters/disk/files.ts";
import { findFolderAbove, isWithin, resolveProjectPath } from "../adapters/disk/paths.ts";
import { listNamedModels } from "../core/models.ts";
import { ANY_AGENT, listRuntimeSettings } from "../core/reviewing.ts";
import { READ_ONLY } from "../core/sandbox-allow.ts";
import { DEFAULT_RUNTIME, isConfined, type Settings, settingsSchema } from "../core/settings.ts";
import { union } from "../core/task.ts";
import { decode } from "../formats/encoding.ts";
import { parseJsonc } from "../formats/jsonc.ts";
import { InputError } from "../lib/errors.ts";
import { oneLine } from "../lib/text.ts";
import type { Host } from "../lifecycle/host.ts";
import { getRuntime } from "../runtimes/registry.ts";
import { readValue } from "./arguments.ts";
import { type Asked, checkEffects, type Source } from "./effects.ts";
import { type Options, SETTING_NAMES, SETTING_OPTIONS } from "./options.ts";
import { refuseBareLauncher } from "./quotes.ts";
import { nearest } from "./suggest.ts";

export const CONFIG_FILE = join(".opencode", "ralph.json");
const CONFIG_VERSION = 1;
/** Keys that a config may hold besides the settings. `tools` is the plugin's own. */
const OTHER_KEYS = ["$schema", "version", "tools"];
const BUDGETS = ["maxCost", "maxTokens", "maxTime"] as const;

/** The JSON Schema that is shipped as ralph.schema.json. */
export function configJsonSchema(): object {
  const fields = SETTING_NAMES.map((name) => {
    const { schema, help, flags } = SETTING_OPTIONS[name];
    const description = flags[0]?.startsWith("--no-") ? `If false: ${help}` : help;
    return [name, schema().describe(description).optional()];
  });
  const schema = z.strictObject({
    $schema: z.string().optional(),
    version: z.literal(CONFIG_VERSION).optional(),
    ...Object.fromEntries(fields),
  });
  return z.toJSONSchema(schema.meta({ title: CONFIG_FILE }), { io: "input", target: "draft-7" });
}

/** The setting that an unknown key is a slip for, or whose flag it spells, as `maxIterations` spells --max-iterations. */
function intendedKey(key: string): string | undefined {
  const letters = (text: string): string => text.replace(/[-_]/g, "").toLowerCase();
  const byFlag = SETTING_NAMES.find((name) => SETTING_OPTIONS[name].flags.map(letters).includes(letters(key)));
  return byFlag ?? nearest(letters(key), SETTING_NAMES);
}

function readConfig(config: unknown, source: string): Partial<Settings> {
  const record = z.record(z.string(), z.unknown()).safeParse(config ?? {});
  if (!record.success) throw new InputError(`${source} must be a JSON object of settings, such as {"max": 8}.`);
  if (Number(record.data.version) > CONFIG_VERSION)
    throw new InputError(`${source} is for a newer ralphproof. Update this one.`);
  // A budget of null is more often a value that went missing than a wish for no limit, so it is refused below.
  const isUnset = (key: string, value: unknown): boolean =>
    value === undefined || (value === null && !BUDGETS.some((name) => name === key));
  const entries = Object.entries(record.data).filter(
    ([key, value]) => !OTHER_KEYS.includes(key) && !isUnset(key, value),
  );
  return Object.fromEntries(
    entries.map(([key, value]) => {
      if (key === "verify" && value === false) return ["check", false];
      const name = SETTING_NAMES.find((known) => known === key);
      if (name) return [name, readValue(name, value, `${source}: "${key}"`)];
      const slip = intendedKey(key);
      throw new InputError(
        `${source}: unknown setting "${oneLine(key, 40)}". ${slip ? `Did you mean "${slip}"?` : "Remove it."}`,
      );
    }),
  );
}

function projectConfig(directory: string): Partial<Settings> {
  const bytes = readBytes(join(directory, CONFIG_FILE));
  return bytes ? readConfig(getNodeValue(parseJsonc(decode(bytes, CONFIG_FILE).text, CONFIG_FILE)), CONFIG_FILE) : {};
}

/** A notice for a file that the user may well take for the project's settings, where there are none. */
export function unreadConfig(directory: string): string[] {
  if (existsSync(join(directory, CONFIG_FILE))) return [];
  if (existsSync(join(directory, `${CONFIG_FILE}c`)))
    return [`${CONFIG_FILE}c is not read. Name it ralph.json; it may keep its comments.`];
  const above = findFolderAbove(directory, CONFIG_FILE);
  return above
    ? [`The settings in ${join(above, CONFIG_FILE)} do not apply here. Start Ralph in ${above} to use them.`]
    : [];
}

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

/** A value of --sandbox-allow as it is stored. A name is a variable's if it has a `$`, or no path has that name. */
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
export function givenSettings(options: Options, directory: string): Partial<Settings> {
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

/** Choices of model and agent were made for one runtime, and lapse when the options name another. */
export function lapsed(earlier: Partial<Settings>, options: Options): Partial<Settings> {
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
  const hasCommand = reviewer === ANY_AGENT ? reviewRuntime === reviewer : runtime === worker;
  return {
    ...(runtime !== worker && { ...ofWorker, attach: undefined }),
    ...((reviewRuntime ?? runtime) !== (reviewer ?? worker) && { reviewModel: undefined }),
    ...(!hasCommand && { agentCommand: undefined }),
  };
}

/** Names `source` as the source of every setting that has a value. */
export const attributeSettings = (settings: Partial<Settings>, source: Source): Asked["sources"] =>
  Object.fromEntries(SETTING_NAMES.flatMap((name) => (settings[name] === undefined ? [] : [[name, source]])));

/** The settings that differ from their defaults, and so were surely chosen by somebody. */
export function chosen(settings: Partial<Settings>): Partial<Settings> {
  const defaults = settingsSchema.parse({});
  const names = SETTING_NAMES.filter((name) => name in settings && !isDeepStrictEqual(settings[name], defaults[name]));
  return Object.fromEntries(names.map((name) => [name, settings[name]]));
}

type ConfigHost = Pick<Host, "directory" | "defaults"> & Partial<Pick<Host, "place">>;

/** A flag beats the project's file, which beats the plugin's options. `configured` is those two, merged. */
export function askedSettings(
  options: Options,
  { directory, defaults, place = "shell" }: ConfigHost,
): Asked & { configured: Partial<Settings> } {
  const passed = readConfig(defaults, "The plugin's options");
  // OpenClaw fills in the defaults of our manifest, where `workspace-write` means the runtime's own sandbox.
  // OpenCode passes only what was written.
  const fillsInDefaults = place === "shell";
  const plugin = fillsInDefaults && isConfined(passed) ? { ...passed, sandbox: undefined } : passed;
  const project = projectConfig(directory);
  const configured = { ...withCheckChoice(plugin), ...withCheckChoice(project) };
  if (options.stateFile) configured.state = true;
  const given = givenSettings(
    { ...configured, ...lapsed(configured, options), ...withCheckChoice(options) },
    directory,
  );
  const sources = {
    ...attributeSettings(passed, fillsInDefaults ? "host" : "config"),
    ...attributeSettings({ ...chosen(plugin), ...project }, "config"),
    ...attributeSettings(options, "flag"),
  };
  const settings = settingsSchema.parse(given);
  checkModels(settings);
  return { settings, sources, configured };
}

/** The settings for work outside a run, such as one turn of a tool. Throws InputError if they cannot work together. */
export function resolveSettings(options: Options, host: ConfigHost): Settings {
  const asked = askedSettings(options, host);
  checkEffects(asked);
  return asked.settings;
}
