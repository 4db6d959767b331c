import { lstatSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import picomatch from "picomatch";
import type { FindHostFiles } from "../../engine/review-copy.ts";
import {
  classifyHostFile,
  type HostFileUse,
  isBookkeeping,
  isHostFile,
  listReferences,
  type Reference,
} from "../../formats/host-files.ts";
import { listFolder, readText, tolerate } from "./files.ts";
import { getClaudeFolder, getCodexFolder, getOpenCodeConfigFolder } from "./folders.ts";
import { toPathFrom } from "./paths.ts";

const NO_SUCH_FILE = ["ENOENT", "ENOTDIR", "ENAMETOOLONG", "EINVAL", "EACCES", "ERR_INVALID_ARG_VALUE"];
const MOST_LINKS = 20;
const LARGEST_FILE = 1 << 20;

/** The user's own settings, which can name files in any project. */
function readUserSettings(): [name: string, text: string][] {
  const files = [
    ...["opencode.json", "opencode.jsonc", "config.json"].map((name) => join(getOpenCodeConfigFolder(), name)),
    ...(process.env.OPENCODE_CONFIG ? [process.env.OPENCODE_CONFIG] : []),
    join(getCodexFolder(), "config.toml"),
    join(getClaudeFolder(), "settings.json"),
  ];
  return [
    ...files.map((file): [string, string] => [file, (readStats(file) && readText(file)) ?? ""]),
    ["opencode.json", process.env.OPENCODE_CONFIG_CONTENT ?? ""],
  ];
}

/** Undefined if there is no such file. Words of commands are tried as paths, so an impossible path is no error. */
const readStats = (file: string): Stats | undefined => tolerate(NO_SUCH_FILE, () => lstatSync(file));

/** The folders that lead to each path, the work folder included. */
function listFoldersOnTheWay(paths: Iterable<string>): Set<string> {
  const folders = new Set(["."]);
  for (const path of paths) {
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  return folders;
}

/** Reads the working copy itself, as that shows links and ignored files as a host meets them. */
export const findHostFiles: FindHostFiles = async ({ directory, paths, changed }) => {
  const root = realpathSync.native(directory);
  const above = [...listFoldersOnTheWay(paths)].filter((folder) => posix.basename(folder) === "..");
  const top = resolve(root, above.sort().at(-1) ?? ".");
  const prefix = toPathFrom(top, root);
  const files = new Set<string>();
  const folders = new Set<string>();
  const visited = new Set<string>();
  const globs: ((path: string) => boolean)[] = [];

  /** Resolves the path and records each link in it. Undefined if it leaves the project or passes a changed path. */
  function follow(file: string, links = 0): string | undefined {
    const parts = toPathFrom(top, file).split("/");
    if (parts[0] === ".." || links > MOST_LINKS) return undefined;
    for (let count = 1; count <= parts.length; count++) {
      const step = join(top, ...parts.slice(0, count));
      const isLink = readStats(step)?.isSymbolicLink();
      const path = toPathFrom(root, step);
      if (isLink || count === parts.length || changed.has(path)) files.add(path);
      if (changed.has(path)) return undefined;
      if (isLink) return follow(resolve(dirname(step), readlinkSync(step), ...parts.slice(count)), links + 1);
    }
    return file;
  }

  function visitFolder(named: string, real: string, use: HostFileUse): void {
    // If the project itself is named as a plugin, only its manifest counts, or every file would be a host's.
    if (!toPathFrom(real, root).startsWith("..")) {
      visit(join(real, "package.json"), use);
      return;
    }
    folders.add(toPathFrom(root, real));
    for (const name of listFolder(real)) {
      const file = join(named, name);
      if (name !== "node_modules" && !isBookkeeping(toPathFrom(root, file))) visit(file, use);
    }
  }

  function visit(file: string, given: HostFileUse): void {
    const real = follow(file);
    const stats = real === undefined ? undefined : readStats(real);
    const use = given === "found" && stats?.isFile() ? classifyHostFile(toPathFrom(root, file)) : given;
    if (!real || visited.has(`${use} ${real}`)) return;
    visited.add(`${use} ${real}`);
    if (stats?.isFile()) {
      if (use !== "plain" && stats.size <= LARGEST_FILE)
        visitAll(listReferences(file, readText(real) ?? "", use), [dirname(file), dirname(real)]);
    } else if (use === "found" || use === "package") visitFolder(file, real, use);
  }

  /** A host loads no references from the files that a glob names, so only their links are followed. */
  function noteGlob(glob: string): void {
    const matches = picomatch(toPathFrom(top, glob) || ".", { dot: true });
    const isNamed = (path: string): boolean => matches(posix.join(prefix, path));
    globs.push(isNamed);
    for (const file of [glob, ...paths.filter(isNamed)]) follow(resolve(root, file));
  }

  function visitAll(references: readonly Reference[], homes: readonly string[]): void {
    for (const base of new Set([...homes, root, top])) {
      for (const [path, use] of references) {
        if (use === "glob") noteGlob(resolve(base, path));
        else visit(resolve(base, path), use);
      }
    }
  }

  const tracked = paths.filter(isHostFile);
  const places = [...new Set([...above, ...listFoldersOnTheWay([...tracked, ...changed])])];
  const present = places
    .filter((folder) => !/(?:^|\/)node_modules(?:\/|$)/.test(folder) && readStats(resolve(root, folder))?.isDirectory())
    .flatMap((folder) => listFolder(resolve(root, folder)).map((name) => posix.join(folder, name)));
  for (const path of present.filter(isHostFile)) visit(resolve(root, path), "found");
  for (const [name, text] of readUserSettings()) visitAll(listReferences(name, text, "settings"), []);

  const isInFolder = (path: string): boolean => [...listFoldersOnTheWay([path])].some((folder) => folders.has(folder));
  return (path) => isHostFile(path) || files.has(path) || isInFolder(path) || globs.some((isNamed) => isNamed(path));
};
