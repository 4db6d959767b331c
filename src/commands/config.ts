import { join } from "node:path";
import { getNodeValue } from "jsonc-parser";
import * as z from "zod";
import { splitModel } from "../adapters/agents/opencode/model.ts";
import { detectProject } from "../adapters/detect.ts";
import { readBytes } from "../adapters/files.ts";
import { projectPath } from "../adapters/paths.ts";
import { InputError } from "../core/errors.ts";
import { type Settings, settingsSchema } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import { decode } from "../formats/encoding.ts";
import { parseJsonc } from "../formats/jsonc.ts";
import type { Host } from "../runner/host.ts";
import { readValue } from "./arguments.ts";
import { type Options, SETTING_NAMES, SETTING_OPTIONS } from "./options.ts";
import { refuseBareLauncher } from "./quotes.ts";
import { nearest } from "./suggest.ts";

const CONFIG_FILE = join(".opencode", "ralph.json");
const CONFIG_VERSION = 1;
/** Keys that a config may hold besides the settings. `tools` is the plugin's own. */
const OTHER_KEYS = ["$schema", "version", "tools"];
const ALIASES: Record<string, string> = { maxIterations: "max", completionPromise: "promise" };

/** The JSON Schema that is shipped as ralph.schema.json. */
export function configJsonSchema(): object {
  const fields = SETTING_NAMES.map((name) => {
    const { schema, help, flags } = SETTING_OPTIONS[name];
    return [
      name,
      schema()
        .describe(flags[0]?.startsWith("--no-") ? `If false: ${help}` : help)
        .optional(),
    ];
  });
  const schema = z.strictObject({
    $schema: z.string().optional(),
    version: z.literal(CONFIG_VERSION).optional(),
    ...Object.fromEntries(fields),
  });
  return z.toJSONSchema(schema.meta({ title: CONFIG_FILE }), { io: "input", target: "draft-7" });
}

function readConfig(config: unknown, source: string): Partial<Settings> {
  const record = z.record(z.string(), z.unknown()).safeParse(config ?? {});
  if (!record.success) throw new InputError(`${source} must be a JSON object of settings, such as {"max": 8}.`);
  if (Number(record.data.version) > CONFIG_VERSION)
    throw new InputError(`${source} is for a newer ralphproof. Update this one.`);
  const entries = Object.entries(record.data).filter(([key, value]) => !OTHER_KEYS.includes(key) && value !== null);
  return Object.fromEntries(
    entries.map(([key, value]) => {
      const name = SETTING_NAMES.find((known) => known === key || known === ALIASES[key]);
      if (name) return [name, readValue(name, value, `${source}: "${key}"`)];
      const slip = nearest(key.replace(/[-_]/g, ""), SETTING_NAMES);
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

function testCommand(directory: string): string {
  const command = detectProject(directory).testCommand;
  if (!command)
    throw new InputError('--verify auto found no test command in this project. Name one, as in --verify "npm test".');
  return command;
}

/** The settings among the options, with paths and `auto` resolved. */
export function givenSettings(options: Options, directory: string): Partial<Settings> {
  const given: Partial<Settings> = Object.fromEntries(
    SETTING_NAMES.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])),
  );
  for (const command of given.verify ?? []) refuseBareLauncher(command);
  if (given.verify)
    given.verify = [...new Set(given.verify.map((command) => (command === "auto" ? testCommand(directory) : command)))];
  if (given.stateFile)
    Object.assign(given, { state: given.state ?? true, stateFile: projectPath(directory, given.stateFile) });
  return given;
}

/** Refuses settings that cannot work together. */
export function checkSettings(settings: Settings): Settings {
  const { runtime, model, reviewModel, lightModel, agent, attach } = settings;
  if (runtime === "opencode") for (const name of [model, reviewModel, lightModel]) if (name) splitModel(name);
  const stray = runtime !== "opencode" && (attach ? "--attach" : agent && "--agent");
  if (stray) throw new InputError(`${stray} is for OpenCode, and the runtime is ${runtime}. Leave one of them out.`);
  return settings;
}

/** Choices of model and agent were made for one runtime, and lapse when the options name another. */
export function lapsed(earlier: Partial<Settings>, { runtime }: Options): Partial<Settings> {
  if (runtime === undefined || runtime === (earlier.runtime ?? "opencode")) return {};
  return { model: undefined, reviewModel: undefined, lightModel: undefined, agent: undefined, attach: undefined };
}

/** A flag beats the project's file, which beats the plugin's options. */
export function resolveSettings(
  options: Options,
  { directory, defaults }: Pick<Host, "directory" | "defaults">,
): Settings {
  const standing = { ...readConfig(defaults, "The plugin's options"), ...projectConfig(directory) };
  if (options.stateFile) standing.state = true;
  return checkSettings(
    settingsSchema.parse(givenSettings({ ...standing, ...lapsed(standing, options), ...options }, directory)),
  );
}
