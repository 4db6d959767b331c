// What the finders share: the project's files, and what its CI does with them.
import { type CommandTrace, type ProgramCall, traceCommand } from "./actions.ts";
import { indexSite, isAside, type Layout } from "./layout.ts";
import { spellInFolder } from "./lines.ts";
import type { Site } from "./site.ts";
import { readWorkflows, SOME_FOLDER } from "./workflows.ts";

export interface Survey {
  layout: Layout;
  ci: (CommandTrace & { needsMore: boolean })[];
  /** The runs of test runners in CI that need no more than a developer has. */
  ciTests: ProgramCall[];
  /** The folders that hold such a file, less the fixtures, examples and the like that CI does not test. */
  findProjects(manifest: RegExp): string[];
}

/** A check, before it is given its place among the others. */
export interface FoundCheck {
  folder: string;
  /** Names the suite or the tool in the check's key. */
  name: string;
  /** The command, to be run in the folder. */
  line: string;
  kind: "tests" | "types" | "lint";
  builds?: boolean;
}

const MANIFESTS: Record<string, RegExp> = { python: /^pyproject\.toml$/, go: /^go\.mod$/, cargo: /^Cargo\.toml$/ };

/**
 * The command in each folder where it runs. A linter in a folder of CI's matrix runs in each project of its language.
 */
async function placeCommand(layout: Layout, command: string): Promise<string[]> {
  if (!command.startsWith(SOME_FOLDER)) return [command];
  const line = command.slice(SOME_FOLDER.length);
  const [action] = (await traceCommand(layout, line)).actions;
  const manifest = action?.linter && action.step.via.length === 0 ? MANIFESTS[action.linter.home] : undefined;
  return manifest ? layout.findFoldersWith(manifest).map((folder) => spellInFolder(folder, line)) : [];
}

export async function surveySite(site: Site): Promise<Survey> {
  const layout = indexSite(site);

  const ci: Survey["ci"] = [];
  for (const { command, needsMore } of await readWorkflows(layout)) {
    for (const placed of await placeCommand(layout, command))
      ci.push({ ...(await traceCommand(layout, placed)), needsMore });
  }
  const plain = ci.filter(({ needsMore }) => !needsMore).flatMap(({ actions }) => actions);
  const ciTests = plain.filter(({ role }) => role === "tests");
  const isTestedInCi = (folder: string): boolean => ciTests.some(({ step }) => step.folder === folder);
  return {
    layout,
    ci,
    ciTests,
    findProjects: (manifest) =>
      layout.findFoldersWith(manifest).filter((folder) => !isAside(folder) || isTestedInCi(folder)),
  };
}

/** The value that an option has among the words, given as `--name value` or `--name=value`. */
export function readOption(words: readonly string[], name: string): string | undefined {
  if (words.includes(name)) return words[words.indexOf(name) + 1];
  return words.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1);
}
