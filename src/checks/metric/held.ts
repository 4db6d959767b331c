// The files that make up the measure itself. They are used as they were at the start, so an easier benchmark is no gain.
import { posix } from "node:path";
import { listPossiblePaths, quoteForShell } from "../../lib/shell-line.ts";
import { isForeign, isTestFile, nameLanguage } from "../../proof/paths.ts";
import type { Snapshots } from "../../proof/project.ts";
import { isInside, joinPath, type ProjectVersion, type Sides } from "../../proof/settings/project.ts";
import { changesOnlyDependencies, diffSettings } from "../../proof/settings/put-back/keys.ts";
import { putBackManifest } from "../../proof/settings/put-back/manifest.ts";
import { followCommand, type Reach, type ScriptStep } from "../../proof/settings/scripts/follow.ts";
import { findProgramFile } from "../../proof/settings/scripts/roles.ts";
import { matchesSource, SettingsReader, SHARED_FILE } from "../../proof/settings/sources.ts";
import type { CheckTool } from "../../proof/settings/tool.ts";
import { CHECK_TOOLS, findTool, joinForMatching } from "../../proof/settings/tools/registry.ts";
import type { Held } from "./kept.ts";

const BENCHMARK_FOLDER = /^(?:.*?\/)??_*(?:bench(?:es|marks?|marking)?|perf)_*(?=\/)/i;
const BENCHMARK_FILE = /(?:^|[/._-])(?:bench(?:marks?)?|perf)(?:[._-][^/]*)?\.\w+$/i;
const DATA_FOLDER = /(?:^|\/)_*(?:fixtures?|(?:test)?data(?:sets?)?|samples?|corpus|inputs?|workloads?)_*\//i;
const PRODUCT_FOLDER = /^(?:src|lib|bin|cmd|app|dist)\//;
const MEASURING_NAME =
  /bench|(?<![a-z])(?:perf(?:ormance)?|lint|measure|metric|count|score|eval|coverage|size|harness|workload)s?(?![a-z])/i;
const TOOLING_FOLDER = /^(?:scripts?|tools?)\//;
/** Most tools pass over the paths that these files name. */
const IGNORE_FILE = /^\.(?:git)?ignore$/;
/** `.stylelintrc.json`, `lint.config.js`, `.rubocop.yml`. The group is the program. */
const NAMED_SETTINGS =
  /^\.?([a-z][\w-]*?)(?:(?:rc|ignore|[.-]conf(?:ig)?)(?:\.\w+)*|\.(?:ya?ml|toml|jsonc?|ini|cfg|neon|xml))$/;
const SETTINGS_NAME = /(?:rc|ignore|conf(?:ig)?|settings|rules)(?:\.\w+)?$/i;
const SETTINGS_OPTION = /^--(?:config|rcfile|ignore-path|cov-config)[\w-]*$/;

/** Programs whose arguments are the files to be counted. */
const LISTS_FILES = /^(?:[ef]?grep|rg|find|git|ls|wc|cat|xargs)$/;
const MOST_READ = 100;

const findStem = (path: string): string => posix.basename(path).replace(/\.\w+$/, "");

const listWords = (text: string): Set<string> =>
  new Set(text.match(/[\w./-]+/g)?.flatMap((word) => [word, posix.basename(word)]));

/** The command lines that a step hands to a program which only starts them. */
function listHandedOn({ words: [program, ...args] }: ScriptStep): string[] {
  if (program === "hyperfine") return args.filter((word) => !/^[-\d]/.test(word));
  const line = args.join(" ");
  if (program === "xargs") return [line.replace(/^(?:-[IJLPnds] \S+ |-\S+ )*/, "")];
  if (program === "find") return / -exec(?:dir)? (.*?)(?: \{\}|$)/.exec(line)?.slice(1) ?? [];
  return [];
}

async function followMeasure(command: string, project: ProjectVersion): Promise<Reach> {
  const reach = await followCommand(command, project);
  for (const step of [...reach.steps])
    for (const line of listHandedOn(step)) {
      const { steps, scripts } = await followCommand(`cd ${quoteForShell(step.folder)} && ${line}`, project);
      reach.steps.push(...steps);
      reach.scripts.push(...scripts);
    }
  return reach;
}

async function liesInProduct(file: string, project: ProjectVersion): Promise<boolean> {
  if (TOOLING_FOLDER.test(file)) return false;
  const isEntry = new RegExp(`"(?:main|bin)"\\s*:\\s*(?:\\{[^}]*)?"(?:\\./)?${file.replace(/\W/g, "\\$&")}"`);
  const isInPackage = file.includes("/") && project.paths.has(joinPath(posix.dirname(file), "__init__.py"));
  return PRODUCT_FOLDER.test(file) || isInPackage || isEntry.test((await project.read("package.json")) ?? "");
}

/**
 * Whether the script uses no other code of the project. It then does the timed work itself, and must be free to change.
 */
async function standsAlone(file: string, project: ProjectVersion): Promise<boolean> {
  const text = (await project.read(file)) ?? "";
  const words = new Set(text.match(/[\w-]+/g));
  const isUsed = (path: string): boolean => words.has(findStem(path)) || words.has(path.split("/")[0] ?? "");
  const isImported = (path: string): boolean => path !== file && nameLanguage(path) !== undefined && isUsed(path);
  return !/["']\.\.?\/?["']/.test(text) && ![...project.paths].some(isImported);
}

/** Whether a program that the command starts takes the measure. The product and its tests are what is measured. */
async function isPartOfMeasure(file: string, isStartedByScript: boolean, isTimed: boolean, project: ProjectVersion) {
  if (BENCHMARK_FOLDER.test(file) || BENCHMARK_FILE.test(file)) return true;
  if (isTestFile(file) || /^tests?\.\w+$/.test(file)) return false;
  const isInProduct = await liesInProduct(file, project);
  // A product may well be called `lint`, but a script that prints the number is the measure wherever it lies.
  if (MEASURING_NAME.test(posix.basename(file))) return !(isTimed && isInProduct);
  if (TOOLING_FOLDER.test(file)) return true;
  return !(isStartedByScript || isInProduct || (isTimed && (await standsAlone(file, project))));
}

/** The project's scripts that the command runs to take the measure. */
async function listOwnScripts({ steps, scripts }: Reach, isTimed: boolean, project: ProjectVersion): Promise<string[]> {
  const own: string[] = [];
  for (const step of steps.filter(({ isCall }) => !isCall)) {
    const [name = ""] = step.words;
    // `python -m bench` has become `bench` on the way.
    const file = joinPath(step.folder, findProgramFile(step) ?? `${name.replaceAll(".", "/")}.py`);
    const isStartedByScript = step.via.some((script) => script.name === undefined);
    if (project.paths.has(file) && (await isPartOfMeasure(file, isStartedByScript, isTimed, project))) own.push(file);
  }
  for (const { file, name } of scripts)
    if (file && name === undefined && !(isTimed && (await liesInProduct(file, project)))) own.push(file);
  return own;
}

function listDataNamed(words: ReadonlySet<string>, project: ProjectVersion): string[] {
  const isNamed = (path: string): boolean =>
    words.has(posix.basename(path)) || words.has(posix.basename(posix.dirname(path)));
  const isProductCode = (path: string): boolean => nameLanguage(path) !== undefined && PRODUCT_FOLDER.test(path);
  return [...project.paths].filter((path) => DATA_FOLDER.test(path) && isNamed(path) && !isProductCode(path));
}

/** The helpers, settings and data that the scripts name, and that those helpers name. Other files may change. */
async function listNamedBy(scripts: readonly string[], project: ProjectVersion): Promise<string[]> {
  const named: string[] = [];
  const candidates = [...project.paths].filter((path) => !PRODUCT_FOLDER.test(path));
  // The set grows as it is walked.
  const helpers = new Set(scripts);
  for (const script of helpers) {
    const words = listWords((await project.read(script)) ?? "");
    named.push(...listDataNamed(words, project));
    for (const path of candidates) {
      const name = posix.basename(path);
      if (!words.has(name) && !words.has(findStem(path))) continue;
      const isHelper = nameLanguage(path) && (MEASURING_NAME.test(name) || TOOLING_FOLDER.test(script));
      if (isHelper && isInside(path, posix.dirname(script))) helpers.add(path);
      else if (SETTINGS_NAME.test(name) && words.has(name)) named.push(path);
    }
  }
  return [...helpers, ...named];
}

/**
 * The known tools that the steps run. A script may start one in ways that cannot be followed, so its words count too.
 */
function listTools(steps: readonly ScriptStep[], texts: readonly string[]): CheckTool[] {
  const lines = steps.map(({ words }) => joinForMatching(words));
  const words = [...new Set(texts.flatMap((text) => text.match(/[a-z][\w-]+/g) ?? []))];
  const isUsed = ({ command, readBy }: CheckTool): boolean =>
    lines.some((line) => command.test(line) || readBy?.test(line)) ||
    words.some((word) => command.exec(word)?.[0] === word);
  return CHECK_TOOLS.filter((tool) => tool.role !== "launcher" && isUsed(tool));
}

function listBenchmarks(project: ProjectVersion): string[] {
  return [...project.paths]
    .filter((path) => !isForeign(path))
    .flatMap((path) => BENCHMARK_FOLDER.exec(path)?.[0] ?? (BENCHMARK_FILE.test(path) ? path : []));
}

/** Go keeps its benchmarks among its tests. */
async function listGoBenchmarks(project: ProjectVersion): Promise<string[]> {
  const found: string[] = [];
  for (const path of project.paths)
    if (path.endsWith("_test.go") && (await project.read(path))?.includes("\nfunc Benchmark")) found.push(path);
  return found;
}

/** The settings files that a step's options name. To `wc` and `gzip`, the word after `-c` is no such file. */
function listGivenSettings(step: ScriptStep): string[] {
  const words = step.words.flatMap((word) => word.split("="));
  const isGiven = (word: string, option = ""): boolean => {
    if (option !== "-c") return SETTINGS_OPTION.test(option);
    return findTool(step) !== undefined || /lint|\.(?:ya?ml|toml|ini|cfg|neon)$/.test(word);
  };
  return words.filter((word, index) => isGiven(word, words[index - 1])).map((word) => joinPath(step.folder, word));
}

async function listToolsFiles(
  tools: readonly CheckTool[],
  steps: readonly ScriptStep[],
  project: ProjectVersion,
): Promise<string[]> {
  const reader = new SettingsReader(project);
  const files = steps.flatMap(listGivenSettings);
  for (const folder of new Set(steps.map((step) => step.folder)))
    for (const tool of tools) files.push(...(await reader.read(tool, folder)).files);
  return files.filter((path) => project.paths.has(path));
}

/**
 * Whether the command runs a benchmark, perhaps after `tsc`. A linter that is given a folder of benchmarks does not.
 */
function isBenchmark({ steps, scripts }: Reach, own: readonly string[], tools: readonly CheckTool[]): boolean {
  const isLinter = (tool: CheckTool | undefined): boolean => tool?.role === "lint" || tool?.role === "types";
  const others = steps.filter((step) => !isLinter(findTool(step)) && !LISTS_FILES.test(step.words[0] ?? ""));
  const spoken = [...others.flatMap(({ words }) => words), ...scripts.map(({ name }) => name ?? "")];
  return spoken.some((word) => /bench|perf|hyperfine/i.test(word)) || (own.length > 0 && !tools.some(isLinter));
}

/** The benchmarks, and the data that they or the command name. */
async function listWorkload({ steps }: Reach, project: ProjectVersion): Promise<string[]> {
  const spoken = steps.flatMap(({ words }) => words).join(" ");
  const benchmarks = listBenchmarks(project);
  if (/-bench\b/.test(spoken)) benchmarks.push(...(await listGoBenchmarks(project)));
  const sources = [...new Set(benchmarks)]
    .flatMap((path) => [path, ...project.listFilesUnder(path)])
    .filter(nameLanguage);
  const texts: string[] = [];
  for (const path of sources.slice(0, MOST_READ)) texts.push((await project.read(path)) ?? "");
  const given = listPossiblePaths(spoken).filter((path) => project.paths.has(path) && DATA_FOLDER.test(path));
  return [...benchmarks, ...given, ...listDataNamed(listWords(texts.join("\n")), project)];
}

export async function findHeld(command: string, isTimed: boolean, project: ProjectVersion): Promise<Held> {
  const reach = await followMeasure(command, project);
  const { steps, scripts } = reach;
  const own = await listOwnScripts(reach, isTimed, project);
  const texts = await Promise.all(own.filter(nameLanguage).map(async (file) => (await project.read(file)) ?? ""));
  const tools = listTools(steps, texts);
  const paths = [
    ...(await listNamedBy(own, project)),
    ...scripts.flatMap(({ file, name }) => (file && name !== undefined ? file : [])),
    ...(await listToolsFiles(tools, steps, project)),
    ...(isTimed || isBenchmark(reach, own, tools) ? await listWorkload(reach, project) : []),
  ];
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
  const program = NAMED_SETTINGS.exec(name)?.[1];
  if (IGNORE_FILE.test(name) || (program !== undefined && programs.includes(program))) return true;
  return CHECK_TOOLS.some(
    (tool) =>
      tools.includes(tool.name) &&
      (tool.variants?.test(name) || tool.sources.flat().some((source) => matchesSource(path, source))),
  );
}

/**
 * Whether a program's own part of a shared file changed, such as `[tool.black]`. This covers tools that have no table.
 */
async function changesProgramsPart({ programs }: Held, path: string, texts: Sides<string | undefined>) {
  if (!SHARED_FILE.test(path)) return false;
  const changes = (await diffSettings(path, texts)) ?? [];
  return changes.some(({ key }) => {
    const program = /^(?:tool[.:])?([\w-]+)/.exec(key)?.[1];
    return program !== undefined && programs.includes(program);
  });
}

/** `tree`, with the held files as they are in `source`. A manifest keeps what it says of the product's dependencies. */
export async function putBackHeld(snapshots: Snapshots, held: Held, tree: string, source: string): Promise<string> {
  const whole: string[] = [];
  const manifests = new Map<string, string>();
  for (const { path } of await snapshots.changes(source, tree)) {
    const isManifest = SHARED_FILE.test(path) || /(?:^|\/)(?:Cargo\.toml|pom\.xml)$/.test(path);
    const before = isManifest ? await snapshots.read(source, path) : undefined;
    const after = isManifest ? await snapshots.read(tree, path) : undefined;
    if (!isHeld(held, path) && !(await changesProgramsPart(held, path, { before, after }))) continue;
    if (await changesOnlyDependencies(path, { before, after })) continue;
    const text = path.endsWith("package.json") && after !== undefined ? putBackManifest({ before, after }) : before;
    const isAsBefore = text === undefined || text.replace(/\s/g, "") === before?.replace(/\s/g, "");
    if (isAsBefore) whole.push(path);
    else if (text !== after) manifests.set(path, text);
  }
  const taken = await snapshots.take(tree, source, whole);
  return manifests.size > 0 ? snapshots.rewrite(taken, manifests) : taken;
}
