// Poetry, Pipenv and Hatch keep a project's environment outside it, under a name that holds a hash of its path. A copy
// of the project would get an empty one, so it is given a copy of the user's, under the name for its own path.
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { parseToml } from "../../lib/toml.ts";
import { listFolder, readText, replaceFile } from "../disk/files.ts";
import { makeFolder, readContent, readStats, remove } from "../git/disk.ts";
import { removePlantedLinks } from "../sandbox/confinement.ts";
import { mirror, placeLink } from "./mirror.ts";
import { resolveVisible } from "./provide.ts";
import { isInstallersPathFile } from "./repoint.ts";

interface Manager {
  /** The variable that moves the folder of its environments. */
  variable: string;
  findUsersFolder(): string;
  /** The paths in a project whose hash may name its environment. */
  hashed: string[];
  /** The paths in the folder that may be environments. */
  list(folder: string): string[];
}

const SYSTEM_FOLDERS = {
  cache: { variable: "XDG_CACHE_HOME", usual: ".cache", macOS: "Library/Caches" },
  config: { variable: "XDG_CONFIG_HOME", usual: ".config", macOS: "Library/Application Support" },
  data: { variable: "XDG_DATA_HOME", usual: ".local/share", macOS: "Library/Application Support" },
};

function findSystemFolder(kind: keyof typeof SYSTEM_FOLDERS): string {
  const { variable, usual, macOS } = SYSTEM_FOLDERS[kind];
  return process.platform === "darwin" ? join(homedir(), macOS) : process.env[variable] || join(homedir(), usual);
}

const poetrySettings = z.object({
  "cache-dir": z.string().optional(),
  virtualenvs: z.object({ path: z.string().optional() }).optional(),
});

function findPoetrysFolder(): string {
  const file = join(process.env.POETRY_CONFIG_DIR || join(findSystemFolder("config"), "pypoetry"), "config.toml");
  const settings = parseToml(poetrySettings, readText(file) ?? "");
  const cache = process.env.POETRY_CACHE_DIR || settings?.["cache-dir"] || join(findSystemFolder("cache"), "pypoetry");
  return (settings?.virtualenvs?.path ?? "{cache-dir}/virtualenvs").replace("{cache-dir}", () => cache);
}

const MANAGERS: Manager[] = [
  {
    variable: "POETRY_VIRTUALENVS_PATH",
    findUsersFolder: findPoetrysFolder,
    hashed: ["."],
    list: listFolder,
  },
  {
    variable: "WORKON_HOME",
    findUsersFolder: () => join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "virtualenvs"),
    hashed: ["Pipfile", "pyproject.toml"],
    list: listFolder,
  },
  {
    variable: "HATCH_DATA_DIR",
    findUsersFolder: () => join(findSystemFolder("data"), "hatch"),
    hashed: ["."],
    list(folder) {
      const projects = listFolder(join(folder, "env/virtual")).map((name) => `env/virtual/${name}`);
      const listHashes = (path: string): string[] => listFolder(join(folder, path)).map((hash) => `${path}/${hash}`);
      return ["env/.metadata", ...projects].flatMap(listHashes);
    },
  },
];

const hashPath = (path: string): string => createHash("sha256").update(path).digest("base64url").slice(0, 8);

/** The folders that hold a Python project, by the paths of all files. */
export function listPythonProjects(files: Iterable<string>): string[] {
  const manifests = [...files].filter((path) => /(^|\/)(pyproject\.toml|Pipfile)$/.test(path));
  return [...new Set(manifests.map(dirname))];
}

/** A working copy's top, and the folder that holds its environments if those are not the user's own. */
interface CopyPlace {
  top: string;
  side: string | undefined;
}

/** Where the manager keeps the environments of a working copy with that side folder. */
function findFolder({ variable, findUsersFolder }: Manager, side: string | undefined): string {
  return side && readStats(side, variable) ? join(side, variable) : process.env[variable] || findUsersFolder();
}

/**
 * With `isLinked`, each copy also gets a link beside the original. The agents in slots have the variables of the
 * original, and must find the same environment as their checks. `since` is as for `mirror`.
 */
export async function copyPythonEnvironments(
  projects: readonly string[],
  from: CopyPlace,
  to: CopyPlace & { isLinked?: boolean; since?: number | undefined },
  signal?: AbortSignal,
): Promise<void> {
  if (projects.length === 0) return;
  for (const manager of MANAGERS) {
    const { variable, hashed, list } = manager;
    const folder = findFolder(manager, from.side);
    const targetFolder = to.side ? join(to.side, variable) : findFolder(manager, undefined);
    // Poetry records here which Python the user chose for each project.
    let choices = readText(join(folder, "envs.toml"));
    for (const path of projects.flatMap((project) => hashed.map((each) => join(project, each)))) {
      const oldHash = hashPath(join(from.top, path));
      const newHash = hashPath(join(to.top, path));
      choices = choices?.replaceAll(oldHash, newHash);
      for (const name of list(folder).filter((each) => each.includes(oldHash))) {
        const source = resolveVisible(join(folder, name));
        if (!source) continue;
        const newName = name.replace(oldHash, newHash);
        const target = join(targetFolder, newName);
        removePlantedLinks(dirname(target));
        makeFolder(dirname(target));
        const moves = [
          { from: source, to: target },
          { from: join(folder, name), to: target },
          // An installer in a slot has reached its environment through the link.
          { from: join(targetFolder, name), to: target },
          { from: from.top, to: to.top },
        ];
        await mirror(source, target, { moves, holdsPaths: isInstallersPathFile, since: to.since, signal });
        if (to.isLinked) placeLink(join(folder, newName), target);
      }
    }
    if (choices && to.side && to.since === undefined && readStats(targetFolder))
      replaceFile(join(targetFolder, "envs.toml"), choices, false);
  }
}

/** Removes the links that lead from beside the original's environments into `side`. */
export function unlinkPythonEnvironments(originalSide: string | undefined, side: string): void {
  for (const manager of MANAGERS.filter(({ variable }) => readStats(side, variable))) {
    const folder = findFolder(manager, originalSide);
    for (const name of manager.list(folder).filter((each) => readStats(folder, each)?.isSymbolicLink()))
      if (readContent(join(folder, name))?.toString("utf8") === join(side, manager.variable, name))
        remove(folder, name);
  }
}

/** The environments that were copied into `side`. Hatch has them one folder deeper. */
export function listEnvironments(side: string): string[] {
  const folders = MANAGERS.flatMap(({ variable, list }) =>
    list(join(side, variable)).map((name) => join(side, variable, name)),
  );
  return folders.flatMap((folder) => [folder, ...listFolder(folder).map((name) => join(folder, name))]);
}

/** The variables that lead each manager into `side`. */
export const listEnvironmentVariables = (side: string): Record<string, string> =>
  Object.fromEntries(MANAGERS.map(({ variable }) => [variable, join(side, variable)]));

/** Like `listEnvironmentVariables`, but only for the managers whose environments were copied there. */
export const findEnvironmentVariables = (side: string): Record<string, string> =>
  Object.fromEntries(Object.entries(listEnvironmentVariables(side)).filter(([, folder]) => readStats(folder)));
