// Which keys of a settings file changed, and what those keys are about.
import { posix } from "node:path";
import { pairUp } from "../../bag.ts";
import { parseSettings, type Setting } from "../parsers/settings.ts";
import type { Sides } from "../project.ts";
import { matchesSource, narrowToSection } from "../sources.ts";
import type { CheckTool } from "../tool.ts";
import { CHECK_TOOLS } from "../tools/registry.ts";

const MANIFEST = /^(?:Cargo\.toml|pyproject\.toml|setup\.cfg|pom\.xml|composer\.json|.+\.[cf]sproj)$/;
const DEPENDENCY_KEY =
  /^(?:require(?:-dev)?|dependency-groups)\.|(?:^|\.)(?:[\w-]*dependencies|install_requires|PackageReference|version)(?:\.|$)/;
/** In a file that several tools share, the keys that describe the product. */
const PACKAGING_KEY =
  /^(?:project|build-system|metadata|options|tool\.(?:poetry|uv|setuptools|flit|maturin|hatch\.build))\b/;

type Texts = Sides<string | undefined>;

/** The settings that only one version has. Undefined if a version is not valid. */
export async function diffSettings(path: string, { before, after }: Texts): Promise<Setting[] | undefined> {
  const old = before ? await parseSettings(path, before) : [];
  const now = after ? await parseSettings(path, after) : [];
  if (!old || !now) return undefined;
  const { lost, gained } = pairUp(old, now, [({ key, scope, value }) => JSON.stringify([key, scope, value])]);
  return [...lost, ...gained].filter(({ key, value }) => key !== "" || value !== "");
}

/** A manifest that only gains, loses or upgrades a dependency has no changed setting of a check. */
export async function changesOnlyDependencies(path: string, texts: Texts): Promise<boolean> {
  if (!MANIFEST.test(posix.basename(path)) || texts.after === undefined) return false;
  const changes = await diffSettings(path, texts);
  return changes?.every(({ key }) => DEPENDENCY_KEY.test(key)) ?? false;
}

/** The tools that read the setting, each with the key by which it knows the setting. */
export function findReaders(setting: Setting): { tool: CheckTool; key: string }[] {
  return CHECK_TOOLS.flatMap((tool) => {
    const sections = tool.sources
      .flat()
      .flatMap((source) => (matchesSource(setting.file, source) ? [source.section] : []));
    if (tool.variants?.test(posix.basename(setting.file))) sections.push(undefined);
    return sections.flatMap((section) => narrowToSection(setting, section) ?? []).map(({ key }) => ({ tool, key }));
  });
}

/** Whether the setting says how the product is built, by the table of each tool that reads it. */
export function isBuildSetting(setting: Setting): boolean {
  const readers = findReaders(setting);
  if (readers.length === 0) return PACKAGING_KEY.test(setting.key);
  return readers.every(({ tool, key }) => tool.buildKeys?.test(key));
}
