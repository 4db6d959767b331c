// How to start a tool in the project's own environment.
import { posix } from "node:path";
import { within } from "../../proof/settings/project.ts";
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
/** None of these downloads a program that the project has not installed. */
export const EXECUTE: Record<PackageManager, string> = {
  npm: "npx --no-install",
  pnpm: "pnpm exec",
  yarn: "yarn run",
  bun: "bun run",
};
const MOST_LEVELS_ABOVE = 6;
const VENV_PYTHON = IS_WINDOWS ? "Scripts/python.exe" : "bin/python";

/** The folder and those above it, up to the top of the repository, which may lie above the work folder. */
function listHomes({ site }: Layout, folder: string): string[] {
  const above: string[] = [];
  let home = ".";
  while (!site.isOnDisk(within(home, ".git"))) {
    if (above.length === MOST_LEVELS_ABOVE) return listUpwards(folder);
    home = within(home, "..");
    above.push(home);
  }
  return [...listUpwards(folder), ...above];
}

function isPresent(layout: Layout, folder: string, name: string): boolean {
  return layout.has(folder, name) || layout.site.isOnDisk(within(folder, name));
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

interface PythonEnvironment {
  /** Starts the interpreter. */
  python: string;
  /** Starts one of the environment's programs. */
  spellTool(name: string): string;
}

/** A person may have made the environment without the project's manager, and then may not have the manager. */
export async function findPython(layout: Layout, folder: string): Promise<PythonEnvironment> {
  const { site } = layout;
  const system = IS_WINDOWS ? "python" : "python3";
  for (const home of listHomes(layout, folder)) {
    const manager = await findPythonManager(layout, home);
    if (manager && site.hasProgram(manager)) {
      return { python: `${manager} run python`, spellTool: (name) => `${manager} run ${name}` };
    }
    const local = [".venv", "venv"].map((name) => within(home, `${name}/${VENV_PYTHON}`)).find(site.isOnDisk);
    if (!local) continue;
    const python = spellProgram(within(folder.replace(/[^/]+/g, folder === "." ? "." : ".."), local));
    const isInstalled = (name: string): boolean => site.isOnDisk(within(posix.dirname(local), name));
    return {
      python,
      spellTool: (name) => (isInstalled(name) || !site.hasProgram(name) ? `${python} -m ${name}` : name),
    };
  }
  return { python: system, spellTool: (name) => (site.hasProgram(name) ? name : `${system} -m ${name}`) };
}

export function spellRuby(layout: Layout, folder: string, program: string): string {
  const hasBundle = listUpwards(folder).some((home) => layout.has(home, "Gemfile", "gems.rb"));
  return hasBundle ? `bundle exec ${program}` : program;
}

export function spellPhp(layout: Layout, folder: string, program: string): string {
  const local = `vendor/bin/${program}`;
  const isGlobal = !layout.site.isOnDisk(within(folder, local)) && layout.site.hasProgram(program);
  return isGlobal ? program : spellProgram(local);
}

/** Maven or Gradle, through the project's wrapper if it has one. */
export function spellBuildTool(layout: Layout, folder: string, program: string, args: readonly string[]): string {
  const wrapper = `${program}w`;
  return `${layout.has(folder, wrapper) ? spellProgram(wrapper) : program} ${joinWords(args)}`;
}
