// Files of settings in any format, brought to one shape: a flat list of keys and values.

import { posix } from "node:path";
import * as z from "zod";
import { load } from "../../../lib/load.ts";
import { parseToml } from "../../../lib/toml.ts";
import { parseYaml } from "../../../lib/yaml.ts";
import { readGradle } from "./gradle.ts";
import { readIni } from "./ini.ts";
import { readJavaScript } from "./javascript.ts";

export interface Setting {
  /** The keys from the top, joined by dots. Each entry of a list is a setting with the list's key. */
  key: string;
  /** A value that only running the file would give is written `${…}`. An empty list or table is "". */
  value: string;
  /** The files or modules to which it is limited, or "". */
  scope: string;
  /** Empty for an option of the check's own command. */
  file: string;
  /** The folder from which its paths are read. */
  folder: string;
}

type Format = "json" | "toml" | "yaml" | "ini" | "xml" | "javascript" | "gradle" | "lines";

const FORMATS: [name: RegExp, format: Format][] = [
  [/\.jsonc?$/, "json"],
  [/\.toml$/, "toml"],
  [/\.ya?ml$|^\.(?:eslint|nyc|c8|mocha)rc$/, "yaml"],
  [/\.(?:xml(?:\.dist)?|[cf]sproj|props|runsettings)$/, "xml"],
  [/\.[cm]?[jt]s$/, "javascript"],
  [/\.gradle(?:\.kts)?$/, "gradle"],
  [/ignore$|^\.rspec$|^maven\.config$/, "lines"],
];
/** In an entry of a list, these keys limit the entry's other settings. */
const SCOPE_KEYS = ["files", "includes", "module", "path", "find"];
/** In XML, these children tell an element from others of its name. */
const NAMING_KEYS = ["artifactId", "counter"];
const DEEPEST_KEY = 20;
const MOST_SETTINGS = 20_000;

export const table = z.record(z.string(), z.unknown());

export const findFormat = (path: string): Format =>
  FORMATS.find(([name]) => name.test(posix.basename(path)))?.[1] ?? "ini";

function readJsonc(text: string): unknown {
  const errors: import("jsonc-parser").ParseError[] = [];
  const data: unknown = load("jsonc-parser").parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  return errors.length > 0 ? undefined : (data ?? {});
}

function readYaml(text: string): unknown {
  const json = /^\s*[{/]/.test(text) ? readJsonc(text) : undefined;
  if (json) return json;
  const data = parseYaml(z.unknown(), text);
  // An empty file is valid, and has no settings.
  return data === null ? {} : data;
}

function readXml(text: string): unknown {
  const { XMLParser, XMLValidator } = load("fast-xml-parser");
  if (XMLValidator.validate(text.trim()) !== true) return undefined;
  const options = { ignoreAttributes: false, attributeNamePrefix: "", parseTagValue: false, processEntities: false };
  return new XMLParser({ ...options, textNodeName: "_" }).parse(text);
}

/** Undefined for text that is not valid in the file's format. */
export async function parseData(path: string, text: string): Promise<unknown> {
  const readers: Record<Format, () => unknown> = {
    json: () => readJsonc(text),
    toml: () => parseToml(table, text),
    yaml: () => readYaml(text),
    ini: () => readIni(text),
    xml: () => readXml(text),
    javascript: () => readJavaScript(path, text),
    gradle: () => readGradle(text),
    lines: () => ({ lines: text.split("\n").flatMap((line) => (/^\s*(?:#|$)/.test(line) ? [] : line.trim())) }),
  };
  return readers[findFormat(path)]();
}

function flatten(data: unknown, file: string): Setting[] {
  const settings: Setting[] = [];
  const folder = posix.dirname(file);
  const isXml = findFormat(file) === "xml";
  function visit(value: unknown, keys: string[], scopes: string[], depth: number, isEntry: boolean): void {
    if (depth > DEEPEST_KEY || settings.length > MOST_SETTINGS) return;
    const children =
      typeof value === "object" && value !== null && !(value instanceof Date) ? Object.entries(value) : undefined;
    if (!children?.length) {
      const key = keys.filter((part) => part !== "" && part !== "_").join(".");
      for (const scope of scopes) settings.push({ key, value: children ? "" : String(value), scope, file, folder });
      return;
    }
    const listValues = (names: string[]): string[] =>
      children
        .flatMap(([key, child]) => (names.includes(key) ? [child].flat(3) : []))
        .filter((it) => typeof it === "string");
    const limits = isEntry && !isXml ? listValues(SCOPE_KEYS) : [];
    const named = isXml && keys.at(-1) !== "project" ? [...keys, ...listValues(NAMING_KEYS)] : keys;
    for (const [key, child] of children) {
      if (Array.isArray(value)) visit(child, keys, scopes, depth + 1, true);
      else visit(child, [...named, key], limits.length > 0 ? limits : scopes, depth + 1, false);
    }
  }
  visit(data, [], [""], 0, false);
  return settings;
}

/** Undefined for text that is not valid in the file's format. */
export async function parseSettings(path: string, text: string): Promise<Setting[] | undefined> {
  const data = await parseData(path, text);
  return data === undefined ? undefined : flatten(data, path);
}
