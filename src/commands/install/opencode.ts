import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { getNodeValue } from "jsonc-parser";
import * as z from "zod";
import { readBytes, readText, replaceFile } from "../../adapters/disk/files.ts";
import { getOpenCodeConfigFolder } from "../../adapters/disk/folders.ts";
import { packageRoot } from "../../adapters/disk/package.ts";
import { decode } from "../../formats/encoding.ts";
import { JsonEditor, type JsonPath } from "../../formats/json-edit.ts";
import { parseJsonc } from "../../formats/jsonc.ts";
import { InputError } from "../../lib/errors.ts";
import type { Installer } from "./installer.ts";

const listSchema = z.array(z.unknown()).optional();
const entrySchema = z.union([
  z.string().transform((spec) => ({ spec, inside: [] })),
  z.tuple([z.string()], z.unknown()).transform(([spec]) => ({ spec, inside: [0] })),
  z.object({ package: z.string() }).transform(({ package: spec }) => ({ spec, inside: ["package"] })),
]);

/**
 * The server's config and the terminal UI's. In OpenCode 1's global folder the first file that has a plugin list hides
 * the list of the second, so we never start a list while there is one.
 */
const SERVER_CONFIGS = ["opencode.jsonc", "opencode.json"];
const CONFIG_NAMES = [SERVER_CONFIGS, ["tui.jsonc", "tui.json"]];

/** OpenCode 2 copies the terminal UI's config to this file. We add no entry, but update or remove one of ours. */
const COPIED_CONFIG = "cli.json";

/** OpenCode 1 reads this from its global folder, below all others. OpenCode 2 does not read it. */
const LEGACY_CONFIG = "config.json";

export const getConfigFolder = (directory: string, project: boolean): string =>
  project ? join(directory, ".opencode") : getOpenCodeConfigFolder();

/** The folder that a plugin entry points at, if it is a path. */
export function findPluginFolder(spec: string, file: string): string | undefined {
  if (spec.startsWith("file://")) return fileURLToPath(spec);
  return isAbsolute(spec) || spec.startsWith(".") ? resolve(dirname(file), spec) : undefined;
}

export function isOurs(spec: string, file: string): boolean {
  const folder = findPluginFolder(spec, file);
  const isNamed = /(^|[/:])ralphproof(@[^/]*|@(file|git).*|\.git(#.*)?|-[\d.]+\.tgz|\/)?$/.test(spec);
  return (
    isNamed || (folder !== undefined && /"name":\s*"ralphproof"/.test(readText(join(folder, "package.json")) ?? ""))
  );
}

interface Config {
  file: string;
  /** Our entries in the plugin list, with the paths to each one and to its spec. */
  ours: { spec: string; value: unknown; item: JsonPath; path: JsonPath }[];
  /** The plugin list, if the file has one. */
  list: unknown[] | undefined;
  /** Sets the value, or removes it if undefined. */
  edit(path: JsonPath, value: unknown): void;
  /** Removes the plugin list if there is nothing in it, not even a comment. */
  dropEmptyList(): void;
}

function openConfig(file: string): Config {
  const decoded = decode(readBytes(file) ?? new Uint8Array(), file);
  const text = decoded.text.trim() ? decoded.text : "{}\n";
  const key = basename(file) === COPIED_CONFIG ? "plugins" : "plugin";
  const config = z.object({ [key]: listSchema }).safeParse(getNodeValue(parseJsonc(text, file)));
  if (!config.success)
    throw new InputError(`${file}: expected an object whose "${key}" is a list. Correct it and try again.`);
  const entries = (config.data[key] ?? []).flatMap((item, index) => {
    const entry = entrySchema.safeParse(item).data;
    return entry ? [{ spec: entry.spec, value: item, item: [key, index], path: [key, index, ...entry.inside] }] : [];
  });
  const editor = new JsonEditor(text, (current) => parseJsonc(current, file));
  const save = (): void => replaceFile(file, decoded.encode(editor.text));
  return {
    file,
    ours: entries.filter(({ spec }) => isOurs(spec, file)),
    list: config.data[key],
    edit(path, value) {
      if (value === undefined) editor.remove(path);
      else editor.set(path, value);
      save();
    },
    dropEmptyList() {
      editor.removeIfEmpty([key]);
      save();
    },
  };
}

/** The entries for ralphproof in the folder's server configs. */
export const listRegistrations = (folder: string): { file: string; spec: string }[] =>
  openExisting(folder, SERVER_CONFIGS).flatMap(({ file, ours }) => ours.map(({ spec }) => ({ file, spec })));

const openExisting = (folder: string, names: readonly string[]): Config[] =>
  names
    .map((name) => join(folder, name))
    .filter(existsSync)
    .map(openConfig);

function refuseHidingLegacy(folder: string): void {
  const [legacy] = folder === getOpenCodeConfigFolder() ? openExisting(folder, [LEGACY_CONFIG]) : [];
  if (!legacy?.list?.length || openExisting(folder, SERVER_CONFIGS).some(({ list }) => list)) return;
  throw new InputError(
    `${legacy.file} lists plugins, which a list in opencode.json would hide. Move its "plugin" list to opencode.json and try again.`,
  );
}

/** Adds this copy to the list, or points our entry at it. An entry of ours in a hidden list is moved to this one. */
function registerIn(config: Config, hidden: readonly Config[]): void {
  const spec = pathToFileURL(packageRoot).href;
  if (config.ours.length === 0) {
    const value = hidden.flatMap(({ ours }) => ours)[0]?.value ?? spec;
    config.edit(config.list ? ["plugin", -1] : ["plugin"], config.list ? value : [value]);
    for (const { ours, edit } of hidden) for (const { item } of ours.toReversed()) edit(item, undefined);
  }
  const { ours, edit } = openConfig(config.file);
  if (ours[0] && ours[0].spec !== spec) edit(ours[0].path, spec);
}

/** Points the folder's configs at this copy, keeping any options. Returns the files. */
function register(folder: string): string[] {
  // All are read before any is written, so that a broken one changes nothing.
  refuseHidingLegacy(folder);
  const targets = CONFIG_NAMES.map((names) => {
    const configs = openExisting(folder, names);
    const config = configs.find(({ list }) => list) ?? configs.at(-1) ?? openConfig(join(folder, names.at(-1) ?? ""));
    return { config, hidden: configs.filter((other) => other !== config) };
  });
  const copied = openExisting(folder, [COPIED_CONFIG]).filter(({ ours }) => ours.length > 0);
  targets.push(...copied.map((config) => ({ config, hidden: [] })));
  for (const { config, hidden } of targets) registerIn(config, hidden);
  return targets.map(({ config }) => config.file);
}

function unregister(folder: string): string[] {
  const groups = [...CONFIG_NAMES, [COPIED_CONFIG]].map((names) => openExisting(folder, names));
  return groups.flatMap((configs) =>
    configs.flatMap(({ file, ours, edit, dropEmptyList }, index) => {
      if (ours.length === 0) return [];
      for (const { item } of ours.toReversed()) edit(item, undefined);
      // An empty list that hides another may be the user's way to switch those plugins off.
      if (!configs.slice(index + 1).some(({ list }) => list?.length)) dropEmptyList();
      return file;
    }),
  );
}

/** What to tell the user if one plugin list in the folder hides another, as an earlier install could bring about. */
function describeHiddenPlugins(folder: string): string | undefined {
  const [upper, lower] = folder === getOpenCodeConfigFolder() ? openExisting(folder, SERVER_CONFIGS) : [];
  if (!upper?.list || !lower?.list?.length) return undefined;
  return `OpenCode 1 loads no plugin of ${lower.file} while ${basename(upper.file)} has a "plugin" list. To load them, keep all in one list.`;
}

export const createOpenCodeInstaller = (folder: string): Installer => ({
  folder,
  install: () => register(folder),
  uninstall: () => unregister(folder),
  note: () => describeHiddenPlugins(folder),
  next: "Restart OpenCode, then type /ralph-help.",
});
