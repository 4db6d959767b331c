import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { ifExists } from "../adapters/disk/files.ts";
import { resolveProjectPath } from "../adapters/disk/paths.ts";
import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import type { ToolContext } from "../lib/tool.ts";
import { cachedClone } from "./cache.ts";
import { type Folder, git } from "./git.ts";
import { parseRemote } from "./source.ts";

export interface Repository extends Folder {
  origin: "local" | "cache" | "cloned";
  /** The URL without credentials, or the local path. */
  name: string;
}

export interface RepositoryFile {
  /** From the root, with forward slashes. */
  path: string;
  bytes: number;
}

/** The real path of `repo` if it is a folder. A folder wins over an owner/name that is spelled the same. */
export function localFolder(repo: string, directory: string): string | undefined {
  const path = resolveProjectPath(directory, repo);
  return existsSync(path) && statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
}

/** A local repository, or a folder in one, is read in place. Anything else is cloned on first use. */
export async function openRepository(repo: string, context: ToolContext, refresh = false): Promise<Repository> {
  const { directory, signal } = context;
  const folder = localFolder(repo, directory);
  if (folder === undefined) return cachedClone(parseRemote(repo), refresh, signal);
  await git({ root: folder, signal }, ["rev-parse", "--show-toplevel"], {
    failure: `Cannot read ${folder}`,
    remedy: "Give the working tree of a git repository, or a file:// URL for a bare one.",
  });
  return { root: folder, signal, origin: "local", name: folder };
}

/** What `path` leads to once symlinks are followed, from the root ("" for the root). It must be inside, and not in .git. */
export function locate({ root }: Folder, path: string): string {
  const quoted = `"${toOneLine(path, 200)}"`;
  const inside = (absolute: string): string => {
    const steps = relative(root, absolute).split(sep);
    if (steps[0] === ".." || isAbsolute(steps[0] ?? "") || steps.some((step) => step.toLowerCase() === ".git")) {
      throw new InputError(`${quoted} leads outside the repository's files. Give a path from its root.`);
    }
    return steps.join("/");
  };
  const absolute = join(root, inside(resolve(root, path)));
  if (!existsSync(absolute)) throw new InputError(`${quoted} is not in the repository. Look for it with autopsy_find.`);
  return inside(realpathSync.native(absolute));
}

/**
 * The regular files at or under `path`, sorted: those that git tracks, even if ignored, and new ones that it does not
 * ignore. No symlink is listed or followed. ripgrep and ast-grep get these by name, and never walk the tree.
 */
export async function listFiles(folder: Folder, path = "."): Promise<RepositoryFile[]> {
  const paths = new Set<string>();
  const flags = ["-z", "--cached", "--others", "--exclude-standard"];
  await git(folder, ["ls-files", ...flags, "--", locate(folder, path) || "."], {
    failure: "Could not list the files",
    remedy: "Check the repository with git fsck.",
    separator: "\0",
    read: (record) => Boolean(paths.add(record)),
  });
  // The index may name a folder that has since become a symlink, and a forged one may name anything.
  const files = [...paths].sort().filter((file) => !/(^|[/\\])(\.\.|\.git)([/\\]|$)/i.test(file));
  const parents = [...new Set(files.map((file) => dirname(join(folder.root, file))))];
  const plain = new Set(parents.filter((parent) => existsSync(parent) && realpathSync.native(parent) === parent));
  return files.flatMap((file) => {
    const absolute = join(folder.root, file);
    const stats = plain.has(dirname(absolute)) ? ifExists(() => lstatSync(absolute)) : undefined;
    return stats?.isFile() ? [{ path: file, bytes: stats.size }] : [];
  });
}
