// Reads settings that are written as JSON: the project's file, and the plugin's options.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { getNodeValue } from "jsonc-parser";
import * as z from "zod";
import { readBytes } from "../adapters/disk/files.ts";
import { findFolderAbove } from "../adapters/disk/paths.ts";
import type { Settings } from "../core/settings.ts";
import { decode } from "../formats/encoding.ts";
import { parseJsonc } from "../formats/jsonc.ts";
import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import { readValue } from "./arguments.ts";
import { BUDGETS, SETTING_NAMES, SETTING_OPTIONS } from "./options.ts";
import { findNearest } from "./suggest.ts";

export const CONFIG_FILE = join(".opencode", "ralph.json");
const CONFIG_VERSION = 1;
/** Keys that a config may hold besides the settings. `tools` is the plugin's own. */
const OTHER_KEYS = ["$schema", "version", "tools"];

/** The JSON Schema that is shipped as ralph.schema.json. */
export function buildConfigSchema(): object {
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
function findIntendedKey(key: string): string | undefined {
  const keepLetters = (text: string): string => text.replace(/[-_]/g, "").toLowerCase();
  const byFlag = SETTING_NAMES.find((name) => SETTING_OPTIONS[name].flags.map(keepLetters).includes(keepLetters(key)));
  return byFlag ?? findNearest(keepLetters(key), SETTING_NAMES);
}

/** A budget of null is more often a value that went missing than a wish for no limit, so it counts as set and is refused. */
function isUnset(key: string, value: unknown): boolean {
  return value === undefined || (value === null && !BUDGETS.some((name) => name === key));
}

function readSetting(key: string, value: unknown, source: string): [name: string, value: unknown] {
  if (key === "verify" && value === false) return ["check", false];
  const name = SETTING_NAMES.find((known) => known === key);
  if (name) return [name, readValue(name, value, `${source}: "${key}"`)];
  const intended = findIntendedKey(key);
  const advice = intended ? `Did you mean "${intended}"?` : "Remove it.";
  throw new InputError(`${source}: unknown setting "${toOneLine(key, 40)}". ${advice}`);
}

/** `source` names the config in messages. */
export function readConfig(config: unknown, source: string): Partial<Settings> {
  const record = z.record(z.string(), z.unknown()).safeParse(config ?? {});
  if (!record.success) throw new InputError(`${source} must be a JSON object of settings, such as {"max": 8}.`);
  if (Number(record.data.version) > CONFIG_VERSION)
    throw new InputError(`${source} is for a newer ralphproof. Update this one.`);
  const entries = Object.entries(record.data).filter(
    ([key, value]) => !OTHER_KEYS.includes(key) && !isUnset(key, value),
  );
  return Object.fromEntries(entries.map(([key, value]) => readSetting(key, value, source)));
}

export function readProjectConfig(directory: string): Partial<Settings> {
  const bytes = readBytes(join(directory, CONFIG_FILE));
  if (!bytes) return {};
  const { text } = decode(bytes, CONFIG_FILE);
  return readConfig(getNodeValue(parseJsonc(text, CONFIG_FILE)), CONFIG_FILE);
}

/** If the project has no config, a notice for a file that the user may mistake for one. */
export function describeUnreadConfig(directory: string): string[] {
  if (existsSync(join(directory, CONFIG_FILE))) return [];
  if (existsSync(join(directory, `${CONFIG_FILE}c`)))
    return [`${CONFIG_FILE}c is not read. Name it ralph.json; it may keep its comments.`];
  const above = findFolderAbove(directory, CONFIG_FILE);
  return above
    ? [`The settings in ${join(above, CONFIG_FILE)} do not apply here. Start Ralph in ${above} to use them.`]
    : [];
}
