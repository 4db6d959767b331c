// Finds and reads the files that hold a tool's settings.
import { posix } from "node:path";
import { readOptionSettings, splitWords } from "./options.ts";
import { findFormat, parseSettings, type Setting } from "./parsers/settings.ts";
import { joinPath, type ProjectVersion } from "./project.ts";
import type { CheckTool, SettingsSource } from "./tool.ts";

const EXTENDS = /^extends?$/;
const DEEPEST_EXTENSION = 5;
/** Files that hold settings of many tools. */
export const SHARED_FILE = /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.cfg|tox\.ini)$/;

export interface ToolSettings {
  settings: Setting[];
  /** The files that were looked at. */
  files: string[];
  /** The files that were looked at and are not valid. */
  broken: string[];
}

export const findHome = (path: string, { under }: SettingsSource): string =>
  under ? posix.dirname(posix.dirname(path)) : posix.dirname(path);

export const matchesSource = (path: string, source: SettingsSource): boolean =>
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
function unfoldSettings(settings: readonly Setting[], tool: CheckTool): Setting[] {
  const holders = settings.filter(({ key }) => tool.optionsIn?.test(key));
  const isOneWordEach = holders.length > 1 && holders[0]?.key !== "lines";
  const words = holders.flatMap(({ value }) => (isOneWordEach && !value.startsWith("-") ? value : splitWords(value)));
  const [first] = holders;
  const options = first ? readOptionSettings(words, tool, { file: first.file, folder: first.folder }) : [];
  const others = settings.filter((setting) => !holders.includes(setting));
  return [
    ...others.flatMap((setting) => setting.value.split("\n").map((value) => ({ ...setting, value }))),
    ...options,
  ];
}

export class SettingsReader {
  private readonly parsed = new Map<string, Promise<Setting[] | undefined>>();
  private readonly project: ProjectVersion;

  constructor(project: ProjectVersion) {
    this.project = project;
  }

  /** All that a file holds. Undefined if it is not valid. */
  private parseFile(path: string): Promise<Setting[] | undefined> {
    const settings =
      this.parsed.get(path) ??
      this.project.read(path).then((text) => (text === undefined ? [] : parseSettings(path, text)));
    this.parsed.set(path, settings);
    return settings;
  }

  /** The tool's settings for a folder. `named` stands in for the first group of its files. */
  async read(tool: CheckTool, folder: string, named?: string): Promise<ToolSettings> {
    const reading: ToolSettings = { settings: [], files: [], broken: [] };
    for (const [index, group] of tool.sources.entries()) {
      const candidates = index === 0 && named ? this.findNamedSource(group, named) : this.listSources(group, folder);
      for (const [path, source] of candidates) {
        const settings = await this.withBases(path, source, reading, 0);
        // The paths in a file such as .cargo/config.toml start from the folder above it.
        const placed = source.under ? settings.map((setting) => ({ ...setting, folder })) : settings;
        reading.settings.push(...unfoldSettings(placed, tool));
        // A file of the tool's own wins even when it is empty.
        if (settings.length > 0 || !SHARED_FILE.test(path)) break;
      }
    }
    return reading;
  }

  private listSources(group: readonly SettingsSource[], folder: string): [string, SettingsSource][] {
    return group.flatMap((source) => {
      const home = joinPath(folder, source.under ?? ".");
      const names = this.project.listNamesIn(home).filter((name) => source.name.test(name));
      return names.map((name): [string, SettingsSource] => [joinPath(home, name), source]);
    });
  }

  private findNamedSource(group: readonly SettingsSource[], named: string): [string, SettingsSource][] {
    if (!this.project.paths.has(named)) return this.listSources(group, named);
    const own = group.filter((source) => matchesSource(named, source));
    const alike = group.filter(
      ({ section }) => !section || (findFormat(named) === "ini") === !section.startsWith("tool."),
    );
    const source = own[0] ?? alike.find(({ name }) => !name.test("package.json"));
    return source ? [[named, source]] : [];
  }

  /** The file's settings, after those of the project's files that it extends. */
  private async withBases(
    path: string,
    source: SettingsSource,
    reading: ToolSettings,
    depth: number,
  ): Promise<Setting[]> {
    const all = await this.parseFile(path);
    reading.files.push(path);
    if (!all) reading.broken.push(path);
    const own = (all ?? []).flatMap((setting) => narrowToSection(setting, source.section) ?? []);
    const settings: Setting[] = [];
    const isOverridden = ({ key, scope }: Setting): boolean =>
      !EXTENDS.test(key) && own.some((setting) => setting.key === key && setting.scope === scope);
    for (const setting of own) {
      const base = depth < DEEPEST_EXTENSION ? this.findBase(setting) : undefined;
      if (!base) {
        settings.push(setting);
        continue;
      }
      const baseSource = SHARED_FILE.test(base) ? source : { name: source.name };
      const inherited = await this.withBases(base, baseSource, reading, depth + 1);
      settings.unshift(...inherited.filter((each) => !isOverridden(each)));
    }
    return settings;
  }

  /** The project's file that an `extends` setting names. */
  private findBase({ key, value, folder }: Setting): string | undefined {
    if (!EXTENDS.test(key)) return undefined;
    const paths = [value, `${value}.json`].map((name) => joinPath(folder, name));
    return paths.find((path) => this.project.paths.has(path));
  }
}
