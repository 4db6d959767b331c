// Which tools a change may have told something new, and what each was told before and after.
import { posix } from "node:path";
import { isForeign } from "../paths.ts";
import type { Checks } from "./checks.ts";
import { optionSettings, wordsOf } from "./options.ts";
import type { Setting } from "./parsers/settings.ts";
import { isInside, type Sides, within } from "./project.ts";
import type { Step } from "./scripts/reach.ts";
import { homeOf, isSource, type Reading, SettingsReader } from "./sources.ts";
import type { Tool } from "./tool.ts";
import { argumentsFor, lineOfWords, TOOLS } from "./tools/registry.ts";

const SAMPLE_FOLDER = /(?:^|\/)(?:examples?|samples?|templates?|fixtures?|docs?|website)(?:\/|$)/;

/**
 * One tool in one folder. `runs` has its settings for each step that runs it there. If no step does, it has one entry,
 * read from the tool's files alone.
 */
export interface Use {
  tool: Tool;
  folder: string;
  runs: Sides<Reading[]>;
  /** Whether a step runs the tool on this folder. */
  isReached: Sides<boolean>;
}

/** The settings of each run. */
export const settingsIn = ({ runs }: Use): Sides<Setting[][]> => ({
  before: runs.before.map((run) => run.settings),
  after: runs.after.map((run) => run.settings),
});

/** The files that any run looked at, before or after. */
export const filesOf = ({ runs }: Use): string[] => [...runs.before, ...runs.after].flatMap((run) => run.files);

const reads = (tool: Tool, step: Step): boolean =>
  (tool.role === "launcher" || !step.isCall) &&
  (argumentsFor(tool, step) !== undefined || (tool.readBy?.test(lineOfWords(step.words)) ?? false));

function optionsOf(tool: Tool, step: Step): Setting[] {
  const place = { file: step.via.at(-1)?.file ?? "", folder: step.folder };
  const inherited = Object.entries(step.env).flatMap(([name, value]) =>
    tool.optionsIn?.test(name) ? wordsOf(value) : [],
  );
  const own = argumentsFor(tool, step);
  const options = optionSettings([...inherited, ...(own ?? step.words.slice(1))], tool, place);
  // The step may be another tool's, which shares only its long options with this one.
  return own ? options : options.filter(({ key }) => key.startsWith("--") && !/^--(?:version|help|project)$/.test(key));
}

async function runOf(tool: Tool, step: Step, reader: SettingsReader): Promise<Reading> {
  const options = optionsOf(tool, step);
  const named = options.findLast(({ key, value }) => tool.configOption?.test(key) && value !== "true")?.value;
  const reading = await reader.read(tool, step.folder, named && within(step.folder, named));
  return { ...reading, settings: [...reading.settings, ...options] };
}

async function usesOf(tool: Tool, checks: Checks, readers: Sides<SettingsReader>): Promise<Use[]> {
  const { projects, changed, mayRunAnything } = checks;
  const steps = {
    before: checks.steps.before.filter((step) => reads(tool, step)),
    after: checks.steps.after.filter((step) => reads(tool, step)),
  };
  const all = [...steps.before, ...steps.after];
  if (all.length === 0 && !mayRunAnything) return [];
  const isOld = (folder: string): boolean => [...projects.before.paths].some((path) => isInside(path, folder));
  const isNewPackage = (folder: string): boolean =>
    ["package.json", "pyproject.toml", "Cargo.toml", "pom.xml"].some(
      (name) =>
        folder !== "." &&
        projects.after.paths.has(within(folder, name)) &&
        !projects.before.paths.has(within(folder, name)),
    );
  const isInForce = (folder: string): boolean =>
    all.some((step) => step.folder === folder) ||
    (!SAMPLE_FOLDER.test(folder) &&
      isOld(folder) &&
      !isNewPackage(folder) &&
      (mayRunAnything ||
        all.some(
          (step) => isInside(step.folder, folder) || (tool.role !== "launcher" && isInside(folder, step.folder)),
        )));
  const files = [...changed].filter((path) => !isForeign(path));
  const edited = new Set(
    files.flatMap((path) =>
      tool.sources.flat().flatMap((source) => (isSource(path, source) ? homeOf(path, source) : [])),
    ),
  );
  const variants = files.filter((path) => tool.variants?.test(posix.basename(path)));
  const uses: Use[] = [];
  for (const folder of [...new Set([...edited, ...all.map((step) => step.folder)])].filter(isInForce)) {
    const here = {
      before: steps.before.filter((step) => step.folder === folder),
      after: steps.after.filter((step) => step.folder === folder),
    };
    const told = (side: keyof typeof here): string => JSON.stringify(here[side].map((step) => optionsOf(tool, step)));
    const namesChangedFile = here.after
      .flatMap((step) => optionsOf(tool, step))
      .some(({ key, value }) => tool.configOption?.test(key) && changed.has(within(folder, value)));
    if (!edited.has(folder) && variants.length === 0 && !namesChangedFile && told("before") === told("after")) continue;
    const runs = (side: keyof typeof here): Promise<Reading[]> =>
      Promise.all(
        here[side].length > 0
          ? here[side].slice(0, 20).map((step) => runOf(tool, step, readers[side]))
          : [readers[side].read(tool, folder)],
      );
    const isReached = (side: keyof typeof here): boolean =>
      steps[side].some(
        (step) => step.folder === folder || (tool.isRecursive === true && isInside(folder, step.folder)),
      );
    uses.push({
      tool,
      folder,
      runs: { before: await runs("before"), after: await runs("after") },
      isReached: { before: isReached("before"), after: isReached("after") },
    });
  }
  const seen = new Set(uses.flatMap(filesOf));
  for (const path of variants) {
    const folder = posix.dirname(path);
    if (seen.has(path) || !projects.before.paths.has(path) || !projects.after.paths.has(path) || !isInForce(folder))
      continue;
    const runs = {
      before: [await readers.before.read(tool, folder, path)],
      after: [await readers.after.read(tool, folder, path)],
    };
    uses.push({ tool, folder, runs, isReached: { before: false, after: false } });
  }
  return uses;
}

export async function changedUses(checks: Checks): Promise<Use[]> {
  const readers = {
    before: new SettingsReader(checks.projects.before),
    after: new SettingsReader(checks.projects.after),
  };
  const uses: Use[] = [];
  for (const tool of TOOLS) uses.push(...(await usesOf(tool, checks, readers)));
  return uses;
}
