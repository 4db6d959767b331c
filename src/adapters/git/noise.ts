// Files and folders that tools leave in a project. They are never part of the work.
import picomatch from "picomatch";
import { DRAFT } from "../disk/files.ts";
import { readGitLink, readStats } from "./disk.ts";

/** As patterns of a .gitignore. They apply to untracked files, even where the project does not ignore them. */
export const NOISE = [
  ...["node_modules", ".venv", "__pycache__", ".pytest_cache", ".DS_Store"],
  ...["ralph-loop*.local.md", ".ralph-loop.keep", ".ralph-*.damaged-*", `${DRAFT}*`],
  // OpenCode installs a package of its own into this folder.
  ...[".gitignore", "package.json", "package-lock.json", "bun.lock"].map((name) => `**/.opencode/${name}`),
];

export const isNoise: (path: string) => boolean = picomatch(
  NOISE.flatMap((pattern) => [`**/${pattern}`, `**/${pattern}/**`]),
  { dot: true },
);

const DEPENDENCIES = /^(node_modules|\.venv|bower_components|Pods|\.yarn|\.bundle)$/;
/** People keep their own code in folders of these names too, so a new one counts only with a package manager's file. */
const USUALLY_DEPENDENCIES = /^(vendor|venv|deps)$/;
const INSTALLER_FILES = ["autoload.php", "modules.txt", "bundle"];
const CACHES =
  /^(__pycache__|CMakeFiles|\.(git|cache|gradle|idea|tox|nox|turbo|parcel-cache|pnpm-store|terraform|hypothesis|\w+_cache))$/;
/** The build folders of CMake and Meson hold the path of the sources, so a copy of one would build the original. */
const CACHE_MARKS = ["CACHEDIR.TAG", ".rustc_info.json", "CMakeCache.txt", "meson-private"];

/** What Yarn installs in place of `node_modules`. A project often tracks the rest of `.yarn`. */
export const isYarnInstall = (path: string): boolean =>
  /(^|\/)(\.pnp\.[\w.]+|\.yarn\/(cache|unplugged|install-state\.gz))$/.test(path);

/** Whether an untracked folder holds dependencies or a cache. `isNew` means that it was not there at the start. */
export function classifyFolder(folder: string, isNew: boolean): "dependencies" | "cache" | undefined {
  const name = folder.slice(folder.lastIndexOf("/") + 1);
  const has = (file: string): boolean => readStats(folder, file) !== undefined;
  if (DEPENDENCIES.test(name) || has("pyvenv.cfg") || has("conda-meta")) return "dependencies";
  if (USUALLY_DEPENDENCIES.test(name) && (!isNew || INSTALLER_FILES.some(has))) return "dependencies";
  return CACHES.test(name) || CACHE_MARKS.some(has) || isLinkedWorktree(folder) ? "cache" : undefined;
}

/** Another checkout of a repository, in which a person may be working. */
export const isLinkedWorktree = (folder: string): boolean =>
  /[\\/]worktrees[\\/][^\\/]+$/.test(readGitLink(folder) ?? "");
