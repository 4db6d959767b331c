// Finds and reads the files that hold a tool's settings.
import { posix } from "node:path";
import { readOptionSettings, splitWords } from "./options.ts";
import { findFormat, parseSettings, type Setting } from "./parsers/settings.ts";
import { type FileIndex, joinPath } from "./project.ts";
import type { SettingsSource, Tool } from "./tool.ts";

const DEEPEST_EXTENSION = 5;
/** Files that hold settings of many tools. */
export const SHARED_FILE = /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.cfg|tox\.ini)$/;

export interface ToolSettings {
  settings: Setting[];
  /** The files that were looked at. */
  files: string[];
  /** Those of them that are not valid. */
  broken: string[];
}

export const findHome = (path: string, { under }: SettingsSource): string =>
  under ? posix.dirname(posix.dirname(path)) : posix.dirname(path);

export const isSource = (path: string, source: SettingsSource): boolean =>
  source.name.test(posix.basename(path)) && (!source.under || posix.basename(posix.dirname(path)) === source.under);

/** The part of a key after the section's name. In INI files, `[mypy-pkg.*]` limits settings to modules. */
export function narrowToSection(setting: Setting, section: string | undefined): Setting | undefined {
  if (section === undefined) return setting;
  if (!setting.key.startsWith(section)) return undefined;
  const [, joiner = "", rest = ""] = /^([.:-]?)(.*)/s.exec(setting.key.slice(section.length)) ?? [];
  if (joiner === "-" && findFormat(setting.file) === "ini")
    return { ...setting, key: rest.slice(rest.lastIndexOf(".") + 1), scope: rest.slice(0, rest.lastIndexOf(".")) };
  return joiner === "-" || (!joiner && rest) ? undefined : { ...setting, key: rest };
}

/** Writes out settings that hold options, and the lists that INI files write one entry a line. */
function unfoldSettings(settings: readonly Setting[], tool: Tool): Setting[] {
  const holders = settings.filter(({ key }) => tool.optionsIn?.test(key));
  const isOneWordEach = holders.length > 1 && holders[0]?.key !== "lines";
  const words = holders.flatMap(({ value }) => (isOneWordEach && !value.startsWith("-") ? value : splitWords(value)));
  const options = holders[0]
    ? readOptionSettings(words, tool, { file: holders[0].file, folder: holders[0].folder })
    : [];
  const others = settings.filter((setting) => !holders.includes(setting));
  return [
    ...others.flatMap((setting) => setting.value.split("\n").map((value) => ({ ...setting, value }))),
    ...options,
  ];
}

export class SettingsReader {
  private readonly parsed = new Map<string, Promise<Setting[] | undefined>>();
  private readonly project: FileIndex;

  constructor(project: FileIndex) {
    this.project = project;
  }

  /** All that a file holds. Undefined if it is not valid. */
  file(path: string): Promise<Setting[] | undefined> {
    const settings =
      this.parsed.get(path) ??
      this.project.read(path).then((text) => (text === undefined ? [] : parseSettings(path, text)));
    this.parsed.set(path, settings);
    return settings;
  }

  /** The tool's settings for a folder. `named` stands in for the first group of its files. */
  async read(tool: Tool, folder: string, named?: string): Promise<ToolSettings> {
    const reading: ToolSettings = { settings: [], files: [], broken: [] };
    for (const [index, group] of tool.sources.entries()) {
      const candidates = index === 0 && named ? this.namedSource(group, named) : this.sourcesIn(group, folder);
      for (const [path, source] of candidates) {
        const settings = await this.withBases(path, source, reading, 0);
        reading.settings.push(
          ...unfoldSettings(
            settings.map((it) => (source.under ? { ...it, folder } : it)),
            tool,
          ),
        );
        // A file of the tool's own wins even when it is empty.
        if (settings.length > 0 || !SHARED_FILE.test(path)) break;
      }
    }
    return reading;
  }

  private sourcesIn(group: readonly SettingsSource[], folder: string): [string, SettingsSource][] {
    return group.flatMap((source) => {
      const home = joinPath(folder, source.under ?? ".");
      const names = this.project.namesIn(home).filter((name) => source.name.test(name));
      return names.map((name): [string, SettingsSource] => [joinPath(home, name), source]);
    });
  }

  private namedSource(group: readonly SettingsSource[], named: string): [string, SettingsSource][] {
    if (!this.project.paths.has(named)) return this.sourcesIn(group, named);
    const own = group.filter((source) => isSource(named, source));
    const alike = group.filter(
      ({ section }) => !section || (findFormat(named) === "ini") === !section.startsWith("tool."),
    );
    const [source] = [...own, ...alike.filter(({ name }) => !name.test("package.json"))];
    return source ? [[named, source]] : [];
  }

  /** The file's settings, after those of the project's files that it extends. */
  private async withBases(
    path: string,
    source: SettingsSource,
    reading: ToolSettings,
    depth: number,
  ): Promise<Setting[]> {
    const all = await this.file(path);
    reading.files.push(path);
    if (!all) reading.broken.push(path);
    const own = (all ?? []).flatMap((setting) => narrowToSection(setting, source.section) ?? []);
    const settings: Setting[] = [];
    for (const setting of own) {
      const isLink = /^extends?$/.test(setting.key) && depth < DEEPEST_EXTENSION;
      const base = isLink
        ? ["", ".json"]
            .map((end) => joinPath(setting.folder, setting.value + end))
            .find((it) => this.project.paths.has(it))
        : undefined;
      if (!base) settings.push(setting);
      else {
        const inherited = await this.withBases(
          base,
          SHARED_FILE.test(base) ? source : { name: source.name },
          reading,
          depth + 1,
        );
        settings.unshift(
          ...inherited.filter(
            ({ key, scope }) => /^extends?$/.test(key) || !own.some((it) => it.key === key && it.scope === scope),
          ),
        );
      }
    }
    return settings;
  }
}
