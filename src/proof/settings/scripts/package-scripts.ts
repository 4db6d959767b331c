// The scripts of package.json that a package manager, or a runner such as npm-run-all, calls.
import { posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { parseJson } from "../../../lib/json.ts";
import { joinPath, type ProjectVersion } from "../project.ts";
import { type FindScripts, listOperands, listValues, type Script, spellWords, splitOptions } from "./script.ts";
import { listMembers } from "./workspaces.ts";

const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun(?! test$)|turbo|lerna) |^node --run$/;
const FOLDER_OPTION = /^(?:--prefix|--cwd|--dir|-C)$/;
const PACKAGE_OPTION = /^(?:--workspace|-w|--filter|-F|--scope|workspace)$/;
const TAKES_VALUE = new RegExp(`${FOLDER_OPTION.source}|${PACKAGE_OPTION.source}`);
const ALL_PACKAGES = /^(?:--workspaces|-ws|-r|--recursive|workspaces|turbo|lerna)$/;
const OWN_COMMAND = /^(?:install|ci|i|add|audit|pack|publish|link|ls|version)$/;

const manifestSchema = z.object({
  name: z.string().catch(""),
  scripts: z.record(z.string(), z.string().catch("")).catch({}),
});

/** A manifest that is missing or broken has no scripts. */
export async function readPackage(project: ProjectVersion, folder: string) {
  const manifest = parseJson(manifestSchema, await project.read(joinPath(folder, "package.json")));
  return { name: manifest?.name, scripts: new Map(Object.entries(manifest?.scripts ?? {})) };
}

/** The folders of the packages that a package manager's options select. */
async function selectPackages(words: readonly string[], folder: string, project: ProjectVersion): Promise<string[]> {
  const named = listValues(words, PACKAGE_OPTION);
  if (named.length > 0) {
    const selected: string[] = [];
    for (const member of await listMembers(project, folder)) {
      const { name } = await readPackage(project, member);
      if (named.some((given) => given === name || joinPath(folder, given) === member)) selected.push(member);
    }
    return selected;
  }
  if (words.some((word) => ALL_PACKAGES.test(word))) return listMembers(project, folder);
  let home = joinPath(folder, listValues(words, FOLDER_OPTION)[0] ?? ".");
  while (home !== posix.dirname(home) && !project.paths.has(joinPath(home, "package.json"))) home = posix.dirname(home);
  return [home];
}

/** The script that a package manager is told to run, if any. */
function findScriptName(words: readonly string[]): string | undefined {
  const operands = listOperands(words, TAKES_VALUE).filter((word) => !/^(?:workspaces?|foreach)$/.test(word));
  const [, first = "", second] = operands;
  if (/^run(?:-script)?$/.test(first)) return second;
  if (/^(?:t|tst)$/.test(first)) return "test";
  return OWN_COMMAND.test(first) ? undefined : first;
}

const findManagerScripts: FindScripts = async (typed, folder, project) => {
  if (!PACKAGE_MANAGER.test(typed.slice(0, 2).join(" "))) return undefined;
  const [program = ""] = typed;
  const end = typed.includes("--") ? typed.indexOf("--") : typed.length;
  // For pnpm, -w takes no package's name, and means the root.
  const words = splitOptions(typed.slice(0, end)).filter((word) => word !== "-w" || program !== "pnpm");
  const name = findScriptName(words);
  if (!name) return undefined;
  // npm hands on only what follows `--`, and the others all that follows the script's name.
  const ownEnd = program === "npm" || !typed.includes(name, 1) ? end : typed.indexOf(name, 1) + 1;
  const args = typed.slice(typed[ownEnd] === "--" ? ownEnd + 1 : ownEnd);
  const withHooks = words.includes("--ignore-scripts") ? [name] : [`pre${name}`, name, `post${name}`];

  const found: Script[] = [];
  for (const home of await selectPackages(words, folder, project)) {
    const { scripts } = await readPackage(project, home);
    if (!scripts.has(name)) continue;
    for (const own of withHooks.filter((hook) => scripts.has(hook))) {
      const line = `${scripts.get(own)} ${own === name ? spellWords(args) : ""}`.trim();
      found.push({ file: joinPath(home, "package.json"), name: own, folder: home, lines: [line] });
    }
  }
  if (found.length > 0 || words.includes("--if-present")) return found;
  // pnpm, Yarn and Bun start an installed program when there is no script of that name.
  const startsProgram = /^(?:pnpm|yarn|bun)$/.test(program) && name !== "test";
  return startsProgram ? [{ folder, lines: [spellWords([name, ...args])] }] : undefined;
};

/** A task of npm-run-all, such as `test:*` or `lint --quiet`, as the calls that it stands for. */
function expandTask(task: string, names: readonly string[]): string[] {
  const [pattern = "", ...args] = task.split(" ");
  const matches = (name: string): boolean => picomatch.isMatch(name.replaceAll(":", "/"), pattern.replaceAll(":", "/"));
  const called = pattern.includes("*") ? names.filter(matches) : [pattern];
  return called.map((name) => spellWords(["npm", "run", name, ...args]));
}

/** The plainer commands that a shorthand for running scripts stands for. */
async function expandShorthand([program = "", ...args]: readonly string[], listNames: () => Promise<string[]>) {
  if (program === "nr") return [spellWords(["pnpm", "run", ...args])];
  if (program === "pnpm") {
    // Only a pattern that is sure to be a valid expression is read, as in `pnpm run "/^test:.*/"`.
    const pattern = args.map((word) => /^\/([\w:.*^$|-]+)\/$/.exec(word)?.[1]).find(Boolean);
    if (!pattern || /(?<![\w.])\*/.test(pattern)) return undefined;
    return [spellWords(["run-p", ...(await listNames()).filter((name) => new RegExp(pattern).test(name))])];
  }
  if (!/^(?:npm-run-all2?|run-[sp]|concurrently)$/.test(program)) return undefined;
  const names = await listNames();
  return listOperands(args, /^(?:-[nc]|--names)$/).flatMap((task) => {
    const script = task.replace(/^(?:npm|pnpm|yarn):/, "");
    return program === "concurrently" && script === task ? task : expandTask(script, names);
  });
}

export const findPackageScripts: FindScripts = async (words, folder, project) => {
  const listNames = async (): Promise<string[]> => [...(await readPackage(project, folder)).scripts.keys()];
  const lines = await expandShorthand(words, listNames);
  return lines ? [{ folder, lines }] : findManagerScripts(words, folder, project);
};
