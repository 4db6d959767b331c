// Finds the folders in which a project's dependencies are installed.
import { dirname, join, relative, resolve } from "node:path";
import { createPathMatcher } from "../../lib/globs.ts";
import { listEntries } from "../disk/files.ts";
import { giveWay } from "../disk/give-way.ts";
import { readContentAsText, readStats } from "./disk.ts";

interface DependencyStore {
  type: "node_modules" | "vendor" | "venv";
  /** Posix, from the work folder. */
  path: string;
}

const DEEPEST_STORE = 4;
const MOST_FOLDERS = 3000;
const NO_HOME_OF_A_PACKAGE = /^(?:\..*|target|dist|build|out|coverage|__pycache__|(?:__)?fixtures?(?:__)?|testdata)$/;

/** As for git, an empty `.git` folder is no repository. Some sandboxes leave one behind. */
const isRepository = (folder: string): boolean => Boolean(readStats(join(findGitFolder(folder), "HEAD")));

/** The top of the repository around the folder. */
function findTop(folder: string): string | undefined {
  if (isRepository(folder)) return folder;
  return dirname(folder) === folder ? undefined : findTop(dirname(folder));
}

function findGitFolder(top: string): string {
  const linked = /^gitdir: (.*)/.exec(readContentAsText(join(top, ".git")))?.[1];
  return resolve(top, linked ?? ".git");
}

/** When the first and the latest commit or checkout were made here. */
export function readCommitTimes(directory: string): number[] {
  const top = findTop(directory);
  if (!top) return [];
  const logs = ["logs/HEAD", "COMMIT_EDITMSG"].flatMap((name) => readStats(join(findGitFolder(top), name)) ?? []);
  return logs.flatMap(({ birthtimeMs, mtimeMs }) => [birthtimeMs, mtimeMs]);
}

/** A checkout rewrites tracked files at any time, so only the times of ignored ones mean anything. */
function isIgnored(path: string): boolean {
  const top = findTop(dirname(path));
  if (!top) return true;
  const lists: [folder: string, file: string][] = [[top, join(findGitFolder(top), "info/exclude")]];
  for (let folder = path; folder !== dirname(top) && folder !== dirname(folder); folder = dirname(folder))
    lists.push([folder, join(folder, ".gitignore")]);
  return lists.some(([folder, file]) => {
    const lines = readContentAsText(file).split("\n");
    const patterns = lines.map((line) => line.trim()).filter((line) => !/^[#!]/.test(line));
    const matches = createPathMatcher(patterns.filter((line) => /node_modules|vendor|^\*$/.test(line)));
    return matches(join(relative(folder, path), "package").replaceAll("\\", "/"));
  });
}

export async function findStores(directory: string): Promise<DependencyStore[]> {
  const stores: DependencyStore[] = [];
  const folders = [""];
  for (const folder of folders) {
    await giveWay();
    const entries = listEntries(join(directory, folder));
    if (folder && entries.some(({ name }) => name === ".git") && isRepository(join(directory, folder))) continue;
    for (const entry of entries.filter((it) => it.isDirectory() || it.isSymbolicLink())) {
      const { name } = entry;
      const path = folder + name;
      const hasRoom = path.split("/").length <= DEEPEST_STORE && folders.length < MOST_FOLDERS;
      if (name === "node_modules" || name === "vendor") {
        if (isIgnored(join(directory, path))) stores.push({ type: name, path });
      } else if (/env/i.test(name) && readStats(join(directory, path, "pyvenv.cfg")))
        stores.push({ type: "venv", path });
      else if (entry.isDirectory() && !NO_HOME_OF_A_PACKAGE.test(name) && hasRoom) folders.push(`${path}/`);
    }
  }
  return stores;
}
