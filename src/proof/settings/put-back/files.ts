// The changed scripts and settings of the checks, as they were. Each goes back whole, but for package.json.
import { posix } from "node:path";
import { hasCheckName, isForeign } from "../../paths.ts";
import type { FollowedChecks } from "../checks.ts";
import { isCheckSetting } from "../paths.ts";
import { joinPath } from "../project.ts";
import type { ScriptStep } from "../scripts/follow.ts";
import { findProgramFile, findRole, isCheck, mayCheck } from "../scripts/roles.ts";
import type { Script } from "../scripts/script.ts";
import { findTool } from "../tools/registry.ts";
import { listFilesRead, type ToolUse } from "../uses.ts";
import { changesOnlyDependencies } from "./keys.ts";
import { putBackManifest } from "./manifest.ts";

const CONFIG_OPTION = / (?:-c|--(?:config|rcfile|ignore-path)[\w-]*)[ =](\S+)/g;
/** `.stylelintrc.json`, `karma.conf.js`, `.rubocop.yml`, `phpstan.neon`. The group is the program. */
const NAMED_CONFIG =
  /(?:^|\/)\.?([a-z][\w-]*?)(?:(?:rc|ignore|[.-]conf(?:ig)?)(?:\.\w+)*|\.(?:ya?ml|toml|jsonc?|ini|neon|xml))$/;
const TOOLING_FOLDER = /(?:^|\/)(?:scripts?|tools?|\.?ci)\//;

/**
 * The project's program that the step runs to check something. The product and generators are left out, as the change
 * may be about them.
 */
function findCheckingProgram(step: ScriptStep): string[] {
  const file = findProgramFile(step);
  if (step.isCall || file === undefined) return [];
  const script = step.via.at(-1)?.name ?? "";
  const isLinter = /lint/i.test(posix.basename(file)) || /lint|types|check|verify/i.test(script);
  const isTooling = TOOLING_FOLDER.test(file) && /^test/.test(script);
  const prepares = /build|gen|compile|bundle|prepare|setup/i.test(posix.basename(file));
  return hasCheckName(file) || ((isLinter || isTooling) && !prepares) ? [joinPath(step.folder, file)] : [];
}

/** Whether a shell file is the product, whose result another step judges, as in `sh greet.sh | diff - want.txt`. */
function isProductScript({ file = "", name }: Script, { steps }: FollowedChecks): boolean {
  if (name !== undefined || hasCheckName(file) || /lint/i.test(file) || TOOLING_FOLDER.test(file)) return false;
  const isHeld = ({ via }: ScriptStep): boolean => via.some((script) => script.file === file);
  const checking = steps.before.filter(mayCheck);
  const runsCheck = checking.some((step) => isHeld(step) && isCheck(step) && findRole(step) !== "comparison");
  return !runsCheck && (checking.length === 0 || !checking.every(isHeld));
}

/** The settings of a tool that we have no table for: a file that is named after it, or that its options name. */
function findOtherSettings({ steps, changed }: FollowedChecks): string[] {
  const checking = [...steps.before, ...steps.after].filter(mayCheck);
  const given = checking.flatMap(({ words, folder }) =>
    Array.from(words.join(" ").matchAll(CONFIG_OPTION), ([, path = ""]) => joinPath(folder, path)),
  );
  const programs = new Set(checking.map(({ words }) => words[0]));
  return [...changed].filter((path) => given.includes(path) || programs.has(NAMED_CONFIG.exec(path)?.[1] ?? "/"));
}

/** New files that may be started in the place of a tool, as `bin/node` is once `bin` comes first in PATH. */
function findNamesakes({ steps, changed, projects }: FollowedChecks): string[] {
  const launched = steps.before.filter((step) => step.isCall || findTool(step));
  const programs = new Set(["node", "python", "python3", ...launched.map(({ words }) => words[0])]);
  return [...changed].filter((path) => programs.has(posix.basename(path)) && !projects.before.paths.has(path));
}

/** The files that the checks' commands lead to, whatever their names. */
function findReachedFiles(checks: FollowedChecks, uses: readonly ToolUse[]): Set<string> {
  const { reaches, steps, projects } = checks;
  const scripts = reaches.flatMap(({ before, after }) => [...before.scripts, ...after.scripts]);
  // A new file with the name of a target keeps make from running that target.
  const targets = scripts.flatMap(({ folder, name, needs }) => (name && needs ? joinPath(folder, name) : []));
  return new Set([
    ...scripts.filter((script) => !isProductScript(script, checks)).flatMap(({ file }) => file ?? []),
    ...uses.flatMap(listFilesRead),
    ...findOtherSettings(checks),
    ...steps.before.flatMap(findCheckingProgram).filter((path) => projects.before.paths.has(path)),
    ...targets.filter((path) => !posix.extname(path) && !projects.before.paths.has(path)),
  ]);
}

/** The settings of a folder that only one version has belong to no check of the start. */
function isInLastingFolder(path: string, { projects }: FollowedChecks): boolean {
  const folder = posix.dirname(path).replace(/(?:^|\/)\.\w+$/, "") || ".";
  return [projects.before, projects.after].every((project) => project.listFilesUnder(folder).length > 0);
}

/** Each file with its old text. Undefined text removes the file. */
export async function putBackSettings(
  checks: FollowedChecks,
  uses: readonly ToolUse[],
): Promise<Map<string, string | undefined>> {
  const { projects, changed } = checks;
  const reached = findReachedFiles(checks, uses);
  const earlier = new Map<string, string | undefined>();
  for (const path of findNamesakes(checks)) if (!isForeign(path)) earlier.set(path, undefined);
  for (const path of changed) {
    const isNamed = isCheckSetting(path) && isInLastingFolder(path, checks);
    const wasReached = reached.has(path) && (projects.before.paths.has(path) || isInLastingFolder(path, checks));
    if (isForeign(path) || !(isNamed || wasReached)) continue;
    const before = await projects.before.read(path);
    const after = await projects.after.read(path);
    if (await changesOnlyDependencies(path, { before, after })) continue;
    const text = posix.basename(path) === "package.json" ? putBackManifest({ before, after }) : before;
    if (text !== after) earlier.set(path, text);
  }
  return earlier;
}
