// How to start a tool in the project's own environment.
import { posix } from "node:path";
import * as z from "zod";
import { parseToml } from "../../lib/toml.ts";
import { joinPath } from "../../proof/settings/project.ts";
import { type Layout, listUpwards } from "./layout.ts";
import { IS_WINDOWS, joinWords, quote, spellProgram } from "./lines.ts";
import { readManifest } from "./packages.ts";

type PackageManager = "npm" | "pnpm" | "yarn" | "bun";

const LOCK_FILES: [PackageManager, string[]][] = [
  ["pnpm", ["pnpm-lock.yaml", "pnpm-workspace.yaml"]],
  ["yarn", ["yarn.lock"]],
  ["bun", ["bun.lock", "bun.lockb"]],
  ["npm", ["package-lock.json"]],
];
/** How each manager starts an installed program. None of these downloads one that the project lacks. */
export const EXECUTE: Record<PackageManager, string> = {
  npm: "npx --no-install",
  pnpm: "pnpm exec",
  yarn: "yarn run",
  bun: "bun run",
};
const MOST_LEVELS_ABOVE = 6;
export const VENV_FOLDERS = [".venv", "venv"];
const VENV_PYTHON = IS_WINDOWS ? "Scripts/python.exe" : "bin/python";

/** The folder and those above it, up to the top of the repository, which may lie above the work folder. */
function listHomes({ site }: Layout, folder: string): string[] {
  const above: string[] = [];
  let home = ".";
  while (!site.isOnDisk(joinPath(home, ".git"))) {
    if (above.length === MOST_LEVELS_ABOVE) return listUpwards(folder);
    home = joinPath(home, "..");
    above.push(home);
  }
  return [...listUpwards(folder), ...above];
}

function isPresent(layout: Layout, folder: string, name: string): boolean {
  return layout.has(folder, name) || layout.site.isOnDisk(joinPath(folder, name));
}

export async function findPackageManager(layout: Layout, folder: string): Promise<PackageManager> {
  for (const home of listHomes(layout, folder)) {
    const { packageManager } = await readManifest(layout, home);
    const found =
      LOCK_FILES.find(([name]) => packageManager.startsWith(`${name}@`)) ??
      LOCK_FILES.find(([, files]) => files.some((file) => isPresent(layout, home, file)));
    if (found) return found[0];
  }
  return "npm";
}

export async function spellScript(layout: Layout, folder: string, name: string): Promise<string> {
  const manager = await findPackageManager(layout, folder);
  // `bun test` is Bun's own runner, not the script.
  return name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${quote(name)}`;
}

async function findPythonManager(layout: Layout, home: string): Promise<string | undefined> {
  if (isPresent(layout, home, "uv.lock")) return "uv";
  if (isPresent(layout, home, "pdm.lock")) return "pdm";
  const isPoetry = /^\[tool\.poetry[\].]/m.test(await layout.readIn(home, "pyproject.toml"));
  if (isPoetry || isPresent(layout, home, "poetry.lock")) return "poetry";
  return layout.has(home, "Pipfile") ? "pipenv" : undefined;
}

const requirements = z.record(z.string(), z.array(z.string().catch(""))).catch({});
const pyprojectSchema = z.object({
  project: z.object({ "optional-dependencies": requirements }).catch({ "optional-dependencies": {} }),
  "dependency-groups": requirements,
});

/** uv installs the group `dev` by itself. Another group or an extra that holds the tool must be asked for. */
async function prepareUvRun(layout: Layout, folder: string): Promise<(tool: string) => string> {
  const settings = parseToml(pyprojectSchema, await layout.readIn(folder, "pyproject.toml"));
  const isUsual = (name: string): boolean => /^(?:dev|test(?:s|ing)?)$/.test(name);
  /** The names of the lists that require the tool, the usual ones first. */
  const findHolders = (lists: z.infer<typeof requirements> | undefined, tool: string): string[] => {
    const requiresTool = (entry: string): boolean => entry.split(/[^\w-]/)[0] === tool;
    const holders = Object.entries(lists ?? {}).filter(([, list]) => list.some(requiresTool));
    const names = holders.map(([name]) => name);
    return [...names.filter(isUsual), ...names.filter((name) => !isUsual(name))];
  };
  return (tool) => {
    const groups = findHolders(settings?.["dependency-groups"], tool);
    const [extra] = findHolders(settings?.project["optional-dependencies"], tool);
    // Without --frozen, uv may rewrite its lock file.
    const run = "uv run --frozen";
    if (groups[0] !== undefined) return groups.includes("dev") ? run : `${run} --group ${quote(groups[0])}`;
    return extra === undefined ? run : `${run} --extra ${quote(extra)}`;
  };
}

interface PythonEnvironment {
  /** Starts the interpreter, in order to run the tool. */
  spellPython(tool: string): string;
  /** Starts one of the environment's programs. */
  spellTool(name: string): string;
  /** Whether the environment is known to be without the program. */
  lacks?(name: string): boolean;
}

/**
 * Finds the folder's Python: through the project's manager, in a local environment, or the system's. The manager is
 * used only if it is installed, as a person may have made the environment without it.
 */
export async function findPython(layout: Layout, folder: string): Promise<PythonEnvironment> {
  const { site } = layout;
  const system = IS_WINDOWS ? "python" : "python3";
  for (const home of listHomes(layout, folder)) {
    const manager = await findPythonManager(layout, home);
    if (manager && site.hasProgram(manager)) {
      const spellRun = manager === "uv" ? await prepareUvRun(layout, folder) : () => `${manager} run`;
      return { spellPython: (tool) => `${spellRun(tool)} python`, spellTool: (name) => `${spellRun(name)} ${name}` };
    }
    const local = VENV_FOLDERS.map((name) => joinPath(home, `${name}/${VENV_PYTHON}`)).find(site.isOnDisk);
    if (!local) continue;
    const wayBack = folder === "." ? "." : folder.replace(/[^/]+/g, "..");
    const python = spellProgram(joinPath(wayBack, local));
    const isInstalled = (name: string): boolean => site.isOnDisk(joinPath(posix.dirname(local), name));
    return {
      spellPython: () => python,
      lacks: (name) => !isInstalled(name) && !isInstalled(`${name}.exe`),
      spellTool: (name) => (isInstalled(name) || !site.hasProgram(name) ? `${python} -m ${name}` : name),
    };
  }
  return { spellPython: () => system, spellTool: (name) => (site.hasProgram(name) ? name : `${system} -m ${name}`) };
}

export function spellRuby(layout: Layout, folder: string, program: string): string {
  const hasBundle = listUpwards(folder).some((home) => layout.has(home, "Gemfile", "gems.rb"));
  return hasBundle ? `bundle exec ${program}` : program;
}

export function spellPhp(layout: Layout, folder: string, program: string): string {
  const local = `vendor/bin/${program}`;
  const isGlobal = !layout.site.isOnDisk(joinPath(folder, local)) && layout.site.hasProgram(program);
  return isGlobal ? program : spellProgram(local);
}

/** Maven or Gradle, through the project's wrapper if it has one. */
export function spellBuildTool(layout: Layout, folder: string, program: string, args: readonly string[]): string {
  const wrapper = `${program}w`;
  return `${layout.has(folder, wrapper) ? spellProgram(wrapper) : program} ${joinWords(args)}`;
}
