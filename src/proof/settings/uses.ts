// Which tools a change may have told something new, and what each was told before and after.
// Running the old settings cannot show that the new ones are looser: code that passes the old passes both.
import { posix } from "node:path";
import { isForeign } from "../paths.ts";
import type { FollowedChecks } from "./checks.ts";
import { readOptionSettings, splitWords } from "./options.ts";
import type { Setting } from "./parsers/settings.ts";
import { isInside, joinPath, type Sides } from "./project.ts";
import type { ScriptStep } from "./scripts/follow.ts";
import { findHome, matchesSource, SettingsReader, type ToolSettings } from "./sources.ts";
import type { CheckTool } from "./tool.ts";
import { CHECK_TOOLS, findArguments, joinForMatching } from "./tools/registry.ts";

const SAMPLE_FOLDER = /(?:^|\/)(?:examples?|samples?|templates?|fixtures?|docs?|website)(?:\/|$)/;
const MANIFESTS = ["package.json", "pyproject.toml", "Cargo.toml", "pom.xml"];
const MOST_RUNS = 20;

/**
 * One tool in one folder. `runs` has its settings for each step that runs it there. If no step does, it has one entry,
 * read from the tool's files alone.
 */
export interface ToolUse {
  tool: CheckTool;
  folder: string;
  runs: Sides<ToolSettings[]>;
  /** Whether a step runs the tool on this folder. */
  isReached: Sides<boolean>;
}

/** The settings of each run. */
export const listSettings = ({ runs }: ToolUse): Sides<Setting[][]> => ({
  before: runs.before.map((run) => run.settings),
  after: runs.after.map((run) => run.settings),
});

/** The files that any run looked at, before or after. */
export const listFilesRead = ({ runs }: ToolUse): string[] =>
  [...runs.before, ...runs.after].flatMap((run) => run.files);

function usesTool(step: ScriptStep, tool: CheckTool): boolean {
  if (step.isCall && tool.role !== "launcher") return false;
  return findArguments(tool, step) !== undefined || (tool.readBy?.test(joinForMatching(step.words)) ?? false);
}

function readOptions(tool: CheckTool, step: ScriptStep): Setting[] {
  const place = { file: step.via.at(-1)?.file ?? "", folder: step.folder };
  const inherited = Object.entries(step.env).flatMap(([name, value]) =>
    tool.optionsIn?.test(name) ? splitWords(value) : [],
  );
  const own = findArguments(tool, step);
  const options = readOptionSettings([...inherited, ...(own ?? step.words.slice(1))], tool, place);
  // The step may be another tool's, which shares only its long options with this one.
  return own ? options : options.filter(({ key }) => key.startsWith("--") && !/^--(?:version|help|project)$/.test(key));
}

/** The file of settings that the step's options name. */
function findNamedFile(tool: CheckTool, step: ScriptStep): string | undefined {
  const option = readOptions(tool, step).findLast(({ key, value }) => tool.configOption?.test(key) && value !== "true");
  return option && joinPath(step.folder, option.value);
}

async function readRuns(tool: CheckTool, folder: string, steps: readonly ScriptStep[], reader: SettingsReader) {
  if (steps.length === 0) return [await reader.read(tool, folder)];
  const runs: ToolSettings[] = [];
  for (const step of steps.slice(0, MOST_RUNS)) {
    const reading = await reader.read(tool, folder, findNamedFile(tool, step));
    runs.push({ ...reading, settings: [...reading.settings, ...readOptions(tool, step)] });
  }
  return runs;
}

/** Whether a check of the start may read the tool's settings in the folder. `steps` are those that use the tool. */
function isInForce(
  tool: CheckTool,
  folder: string,
  steps: readonly ScriptStep[],
  { projects, mayRunAnything }: FollowedChecks,
): boolean {
  if (steps.some((step) => step.folder === folder)) return true;
  const isNewFile = (path: string): boolean => projects.after.paths.has(path) && !projects.before.paths.has(path);
  const isNewPackage = folder !== "." && MANIFESTS.some((name) => isNewFile(joinPath(folder, name)));
  if (SAMPLE_FOLDER.test(folder) || isNewPackage || projects.before.listFilesUnder(folder).length === 0) return false;
  const isNear = (step: ScriptStep): boolean =>
    isInside(step.folder, folder) || (tool.role !== "launcher" && isInside(folder, step.folder));
  return mayRunAnything || steps.some(isNear);
}

async function findUses(tool: CheckTool, checks: FollowedChecks, readers: Sides<SettingsReader>): Promise<ToolUse[]> {
  const { projects, changed } = checks;
  const stepsBefore = checks.steps.before.filter((step) => usesTool(step, tool));
  const stepsAfter = checks.steps.after.filter((step) => usesTool(step, tool));
  const steps = [...stepsBefore, ...stepsAfter];
  if (steps.length === 0 && !checks.mayRunAnything) return [];
  const files = [...changed].filter((path) => !isForeign(path));
  const editedFolders = tool.sources.flat().flatMap((source) => {
    const edited = files.filter((path) => matchesSource(path, source));
    return edited.map((path) => findHome(path, source));
  });
  const variants = files.filter((path) => tool.variants?.test(posix.basename(path)));
  const describeOptions = (some: readonly ScriptStep[]): string =>
    JSON.stringify(some.map((step) => readOptions(tool, step)));

  const uses: ToolUse[] = [];
  for (const folder of new Set([...editedFolders, ...steps.map((step) => step.folder)])) {
    const before = stepsBefore.filter((step) => step.folder === folder);
    const after = stepsAfter.filter((step) => step.folder === folder);
    const mayDiffer =
      editedFolders.includes(folder) ||
      variants.length > 0 ||
      after.some((step) => changed.has(findNamedFile(tool, step) ?? "")) ||
      describeOptions(before) !== describeOptions(after);
    if (!mayDiffer || !isInForce(tool, folder, steps, checks)) continue;
    const reachesFolder = (step: ScriptStep): boolean =>
      tool.isRecursive ? isInside(folder, step.folder) : step.folder === folder;
    const runs = {
      before: await readRuns(tool, folder, before, readers.before),
      after: await readRuns(tool, folder, after, readers.after),
    };
    const isReached = { before: stepsBefore.some(reachesFolder), after: stepsAfter.some(reachesFolder) };
    uses.push({ tool, folder, runs, isReached });
  }

  // A file such as tsconfig.build.json that no run has led to is compared by itself.
  const seen = new Set(uses.flatMap(listFilesRead));
  for (const path of variants) {
    const folder = posix.dirname(path);
    const isEdited = projects.before.paths.has(path) && projects.after.paths.has(path);
    if (seen.has(path) || !isEdited || !isInForce(tool, folder, steps, checks)) continue;
    const runs = {
      before: [await readers.before.read(tool, folder, path)],
      after: [await readers.after.read(tool, folder, path)],
    };
    uses.push({ tool, folder, runs, isReached: { before: false, after: false } });
  }
  return uses;
}

export async function findChangedUses(checks: FollowedChecks): Promise<ToolUse[]> {
  const readers = {
    before: new SettingsReader(checks.projects.before),
    after: new SettingsReader(checks.projects.after),
  };
  const uses: ToolUse[] = [];
  for (const tool of CHECK_TOOLS) uses.push(...(await findUses(tool, checks, readers)));
  return uses;
}
