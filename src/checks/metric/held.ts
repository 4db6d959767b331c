// The files that make up the measure itself. They are used as they were at the start, so an easier benchmark is no gain.
import { posix } from "node:path";
import { possiblePaths } from "../../lib/shell-line.ts";
import { isForeign, languageOf } from "../../proof/paths.ts";
import type { Snapshots } from "../../proof/project.ts";
import { isInside, type Project, within } from "../../proof/settings/project.ts";
import { changesOnlyDependencies } from "../../proof/settings/put-back/keys.ts";
import { putBackManifest } from "../../proof/settings/put-back/manifest.ts";
import { followCommand, type Step } from "../../proof/settings/scripts/follow.ts";
import { findProgramFile } from "../../proof/settings/scripts/roles.ts";
import { isSource, SettingsReader } from "../../proof/settings/sources.ts";
import type { Tool } from "../../proof/settings/tool.ts";
import { joinForMatching, TOOLS } from "../../proof/settings/tools/registry.ts";
import type { Held } from "./kept.ts";

const BENCHMARK_FOLDER = /^(?:.*?\/)??_*(?:bench(?:es|marks?|marking)?|perf)_*(?=\/)/i;
const BENCHMARK_FILE = /(?:^|[/._-])(?:bench(?:marks?)?|perf)(?:[._-][^/]*)?\.\w+$/i;
const DATA_FOLDER = /(?:^|\/)_*(?:fixtures?|(?:test)?data(?:sets?)?|samples?|corpus|inputs?|workloads?)_*\//i;
const PRODUCT_FOLDER = /^(?:src|lib|bin|cmd|app|dist)\//;
const MEASURING_NAME = /bench|perf|lint|measure|metric|count|score|eval|cover|size/i;
/** Most tools pass over what these name. */
const IGNORE_FILE = /^\.(?:git)?ignore$/;
/** `.stylelintrc.json`, `lint.config.js`, `.rubocop.yml`. The group is the program. */
const NAMED_SETTINGS =
  /^\.?([a-z][\w-]*?)(?:(?:rc|ignore|[.-]conf(?:ig)?)(?:\.\w+)*|\.(?:ya?ml|toml|jsonc?|ini|cfg|neon|xml))$/;
const SETTINGS_NAME = /(?:rc|ignore|conf(?:ig)?|settings|rules)(?:\.\w+)?$/i;
const SETTINGS_OPTION = /^(?:-c|--(?:config|rcfile|ignore-path|cov-config)[\w-]*)$/;

const findStem = (path: string): string => posix.basename(path).replace(/\.\w+$/, "");

/** A command may also start the product itself, which is the subject. */
function isPartOfMeasure(file: string, { via }: Step, manifest: string): boolean {
  if (BENCHMARK_FOLDER.test(file) || MEASURING_NAME.test(posix.basename(file))) return true;
  const isStartedByScript = via.some(({ name }) => name === undefined);
  const isEntry = new RegExp(`"(?:main|bin)"\\s*:\\s*(?:\\{[^}]*)?"(?:\\./)?${file.replace(/\W/g, "\\$&")}"`);
  const isTooling = /^(?:scripts?|tools?)\//.test(file);
  return isTooling || !(isStartedByScript || PRODUCT_FOLDER.test(file) || isEntry.test(manifest));
}

async function listPrograms(steps: readonly Step[], project: Project): Promise<string[]> {
  const manifest = (await project.read("package.json")) ?? "";
  return steps.flatMap((step) => {
    const [name = ""] = step.words;
    // `python -m bench` has become `bench` on the way.
    const named = findProgramFile(step) ?? `${name.replaceAll(".", "/")}.py`;
    const file = within(step.folder, named);
    return !step.isCall && project.paths.has(file) && isPartOfMeasure(file, step, manifest) ? file : [];
  });
}

/** The helpers, settings and data that a script of the measure names. What else it reads is the subject. */
async function listNamedBy(script: string, project: Project): Promise<string[]> {
  const text = (await project.read(script)) ?? "";
  const words = new Set(text.match(/[\w./-]+/g)?.flatMap((word) => [word, posix.basename(word)]));
  const folder = posix.dirname(script);
  return [...project.paths].filter((path) => {
    const name = posix.basename(path);
    if (languageOf(path) && !SETTINGS_NAME.test(name)) {
      const isToolingOrNear = MEASURING_NAME.test(name) || /^(?:scripts?|tools?)\b/.test(folder);
      return isToolingOrNear && isInside(path, folder) && !PRODUCT_FOLDER.test(path) && words.has(findStem(path));
    }
    const isData = DATA_FOLDER.test(path) && (words.has(name) || words.has(posix.basename(posix.dirname(path))));
    return isData || (SETTINGS_NAME.test(name) && words.has(name));
  });
}

/** A script may start a tool in ways that cannot be followed, so its words are tried too. */
function listTools(steps: readonly Step[], texts: readonly string[]): Tool[] {
  const lines = steps.map(({ words }) => joinForMatching(words));
  const words = [...new Set(texts.flatMap((text) => text.match(/[a-z][\w-]+/g) ?? []))];
  const isUsed = ({ command, readBy }: Tool): boolean =>
    lines.some((line) => command.test(line) || readBy?.test(line)) ||
    words.some((word) => command.exec(word)?.[0] === word);
  return TOOLS.filter((tool) => tool.role !== "launcher" && isUsed(tool));
}

function listBenchmarks(project: Project): string[] {
  return [...project.paths]
    .filter((path) => !isForeign(path))
    .flatMap((path) => BENCHMARK_FOLDER.exec(path)?.[0] ?? (BENCHMARK_FILE.test(path) ? path : []));
}

/** Go keeps its benchmarks among its tests. */
async function listGoBenchmarks(project: Project): Promise<string[]> {
  const found: string[] = [];
  for (const path of project.paths)
    if (path.endsWith("_test.go") && (await project.read(path))?.includes("\nfunc Benchmark")) found.push(path);
  return found;
}

async function listToolsFiles(tools: readonly Tool[], steps: readonly Step[], project: Project): Promise<string[]> {
  const reader = new SettingsReader(project);
  const files = steps.flatMap(({ words, folder }) =>
    words
      .flatMap((word) => word.split("="))
      .filter((_word, index, all) => SETTINGS_OPTION.test(all[index - 1] ?? ""))
      .map((word) => within(folder, word)),
  );
  for (const folder of new Set(steps.map((step) => step.folder)))
    for (const tool of tools) files.push(...(await reader.read(tool, folder)).files);
  return files.filter((path) => project.paths.has(path));
}

export async function findHeld(command: string, isTimed: boolean, project: Project): Promise<Held> {
  const { steps, scripts } = await followCommand(command, project);
  const programs = await listPrograms(steps, project);
  const shellFiles = scripts.flatMap(({ file, name }) => (file && name === undefined ? file : []));
  const own = [...programs, ...shellFiles];
  const texts = await Promise.all(programs.map(async (file) => (await project.read(file)) ?? ""));
  const tools = listTools(steps, texts);
  const paths = [
    ...own,
    ...scripts.flatMap(({ file }) => file ?? []),
    ...(await listToolsFiles(tools, steps, project)),
  ];
  for (const script of own) paths.push(...(await listNamedBy(script, project)));

  // To a linter, a folder of benchmarks is code like any other.
  const spoken = [...steps.flatMap(({ words }) => words), ...scripts.map(({ name }) => name ?? "")].join(" ");
  const isLinting = tools.some(({ role }) => role === "lint" || role === "types");
  if (isTimed || (!isLinting && (own.length > 0 || /bench|perf|hyperfine/i.test(spoken)))) {
    const inputs = possiblePaths(spoken).filter((path) => project.paths.has(path) && DATA_FOLDER.test(path));
    paths.push(
      ...listBenchmarks(project),
      ...inputs,
      ...(/-bench\b/.test(spoken) ? await listGoBenchmarks(project) : []),
    );
  }
  const all = [...new Set(paths)].sort();
  return {
    paths: all.filter((path) => !all.some((outer) => outer !== path && isInside(path, outer))),
    programs: [...new Set([...steps.map(({ words }) => words[0] ?? ""), ...own.map(findStem)])],
    tools: [...new Set(tools.map(({ name }) => name))],
  };
}

export function isHeld({ paths, programs, tools }: Held, path: string): boolean {
  if (paths.some((held) => isInside(path, held))) return true;
  const name = posix.basename(path);
  if (IGNORE_FILE.test(name) || programs.includes(NAMED_SETTINGS.exec(name)?.[1] ?? "/")) return true;
  return TOOLS.some(
    (tool) =>
      tools.includes(tool.name) &&
      (tool.variants?.test(name) || tool.sources.flat().some((source) => isSource(path, source))),
  );
}

/** `tree`, with the held files as they are in `source`. A manifest keeps what it says of the product's dependencies. */
export async function putBackHeld(snapshots: Snapshots, held: Held, tree: string, source: string): Promise<string> {
  const whole: string[] = [];
  const manifests = new Map<string, string>();
  for (const { path } of (await snapshots.changes(source, tree)).filter((change) => isHeld(held, change.path))) {
    const isManifest = /(?:^|\/)(?:package\.json|pyproject\.toml|Cargo\.toml|setup\.cfg|pom\.xml)$/.test(path);
    const before = isManifest ? await snapshots.read(source, path) : undefined;
    const after = isManifest ? await snapshots.read(tree, path) : undefined;
    if (await changesOnlyDependencies(path, { before, after })) continue;
    const text = path.endsWith("package.json") && after !== undefined ? putBackManifest({ before, after }) : before;
    const isAsBefore = text === undefined || text.replace(/\s/g, "") === before?.replace(/\s/g, "");
    if (isAsBefore) whole.push(path);
    else if (text !== after) manifests.set(path, text);
  }
  const taken = await snapshots.take(tree, source, whole);
  return manifests.size > 0 ? snapshots.rewrite(taken, manifests) : taken;
}
