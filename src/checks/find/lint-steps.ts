// Makes a check of one linter's step, in a form that only reads, and tells when two steps do the same.
import { isInside, joinPath } from "../../proof/settings/project.ts";
import { listTargets, type ProgramCall, rewritesFiles, watches } from "./actions.ts";
import {
  EXECUTE,
  findPackageManager,
  findPython,
  spellBuildTool,
  spellPhp,
  spellRuby,
  VENV_FOLDERS,
} from "./environments.ts";
import type { Layout } from "./layout.ts";
import { quote } from "./lines.ts";
import { BUILD_LINT_TASK, type Linter } from "./linters.ts";
import type { FoundCheck } from "./survey.ts";

const COMPILER = /^(?:tsc|tsgo|vue-tsc)$/;
/** These look at one project, and not at the projects in the folders below it. */
const KEEPS_TO_PROJECT = /^(?:tsc|go vet|golangci|staticcheck|revive|cargo)/;
const SETTINGS_FILE = /\.(?:toml|ini|cfg|jsonc?|ya?ml|neon|xml)$|ignore$|rc$|\.config\.\w+$/;
/** Options that a check does without: they rewrite files, install, or answer from a cache. */
const DROPPED_OPTION =
  /^--(?:fix|unsafe(?:-fixes)?|exit-non-zero-on-fix|write|cache|emitDeclarationOnly|install-types|non-interactive)$|^\+/;
/** A value that only the script's own surroundings can fill in, or a run that cannot fail or that writes files. */
const UNUSABLE =
  /[$`]|\{\w+\}|\{\{| --(?:exit-zero|init|help|version|showConfig|noEmit false|generate-baseline|output-file|new-from-\S+)\b| -o /;

export const isCompiler = ({ tool }: ProgramCall): boolean => COMPILER.test(tool);
export const emitsFiles = (action: ProgramCall): boolean => isCompiler(action) && !/ --noEmit\b/i.test(action.line);

const nameFamily = ({ tool }: ProgramCall): string => tool.replace(COMPILER, "tsc").replace("biome ci", "biome check");

/** What the linter looks at. For a compiler that is its project's file. */
function listSubjects(layout: Layout, action: ProgramCall): string[] {
  const { folder } = action.step;
  const targets = listTargets(layout, action);
  if (isCompiler(action)) return targets.length > 0 ? targets : [joinPath(folder, "tsconfig.json")];
  const sources = targets.filter((path) => !SETTINGS_FILE.test(path));
  return sources.length > 0 ? sources : [folder];
}

/** Whether `other` already checks all that `action` would. */
export function isCoveredBy(layout: Layout, action: ProgramCall, other: ProgramCall): boolean {
  const { folder } = action.step;
  const isSameFolder = folder === other.step.folder;
  if (!action.linter) return isSameFolder && action.line === other.line;
  const isPlainCargoCheck = /^cargo check(?: --(?:locked|workspace|all|verbose))*$/.test(action.line);
  if (isSameFolder && isPlainCargoCheck && other.tool === "cargo test") return true;
  const family = nameFamily(other);
  if (nameFamily(action) !== family && !(family === "biome check" && action.tool.startsWith("biome"))) return false;
  const subjects = listSubjects(layout, action);
  const covered = listSubjects(layout, other);
  // A later run on the whole folder must not widen the files that the project chose, unless those are only its tests.
  const coversOnlyTests = covered.every((path) => /test/.test(path.slice(folder.length - 1)));
  if (isSameFolder && subjects.includes(folder) && !coversOnlyTests) return true;
  if (KEEPS_TO_PROJECT.test(family) && !isSameFolder) return subjects.every((path) => covered.includes(path));
  return subjects.every((path) => covered.some((outer) => isInside(path, outer)));
}

async function spellLinter(layout: Layout, folder: string, { home }: Linter, program: string): Promise<string> {
  if (home === "node") return `${EXECUTE[await findPackageManager(layout, folder)]} ${program}`;
  if (home === "python") return (await findPython(layout, folder)).spellTool(program);
  if (home === "ruby") return spellRuby(layout, folder, program);
  return home === "php" ? spellPhp(layout, folder, program) : program;
}

function takeBuildTasks(layout: Layout, { step: { words, folder } }: ProgramCall): FoundCheck | undefined {
  const program = /^(mvn|gradle)w?$/.exec(words[0] ?? "")?.[1];
  const tasks = words.filter((word) => BUILD_LINT_TASK.test(word));
  if (!program || tasks.length === 0) return undefined;
  const options = program === "gradle" ? ["--rerun-tasks"] : ["-B"];
  const line = spellBuildTool(layout, folder, program, [...tasks, ...options]);
  return { folder, name: `${program} ${tasks.join(" ")}`, kind: "lint", line };
}

/** Flake8 reads no ignore file, so it would check the packages of a local environment, which CI keeps elsewhere. */
async function excludeEnvironments(layout: Layout, action: ProgramCall): Promise<string[]> {
  const { folder } = action.step;
  const environments = VENV_FOLDERS.filter((name) => layout.site.isOnDisk(joinPath(folder, name)));
  if (environments.length === 0 || listTargets(layout, action).length > 0) return [];
  const settings = await layout.readIn(folder, ".flake8", "setup.cfg", "tox.ini");
  // Our option would replace the project's own list.
  if (/extend[-_]exclude/.test(action.line + settings)) return [];
  return [`--extend-exclude=${environments.join(",")}`];
}

/** The linter's arguments, changed so that it writes no file. */
async function listReadOnlyArguments(layout: Layout, action: ProgramCall): Promise<string[]> {
  const { step, tool } = action;
  const given = step.words.slice(1).map((word) => word.replace(/^\{tox_?(?:inidir|root)\}/, "."));
  const args = given.filter((word) => !DROPPED_OPTION.test(word));
  // A build of several projects needs the output of each for the next.
  if (emitsFiles(action) && !args.includes("-b") && !args.includes("--build")) args.push("--noEmit");
  // Ruff's settings may turn its fixes on.
  if (tool === "ruff check" && !args.includes("--no-fix")) args.push("--no-fix");
  if (tool === "flake8") args.push(...(await excludeEnvironments(layout, action)));
  return args;
}

/** Makes a check of the action. Undefined if it is no linter, or has no form that only reads and can fail. */
export async function takeStep(layout: Layout, action: ProgramCall): Promise<FoundCheck | undefined> {
  const { step, linter, tool } = action;
  if (step.isSilenced) return undefined;
  if (!linter) return takeBuildTasks(layout, action);
  if (linter.needsBuild) return undefined;
  const program = action.line.split(" ")[0] ?? "";
  const args = await listReadOnlyArguments(layout, action);
  const plain = { ...action, line: [program, ...args].join(" ") };
  if (UNUSABLE.test(plain.line) || rewritesFiles(plain) || watches(plain)) return undefined;

  const isLeftToShell = (word: string): boolean => /^[\w./*-]+$/.test(word) && step.text.includes(` ${word}`);
  const spelled = args.map((word) => (isLeftToShell(word) ? word : quote(word)));
  const line = [await spellLinter(layout, step.folder, linter, program), ...spelled].join(" ");
  const name = [tool, ...args.filter((word) => /^[\w.]/.test(word) && !tool.endsWith(` ${word}`))].join(" ");
  return { folder: step.folder, name, kind: linter.kind, line };
}
