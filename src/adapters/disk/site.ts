import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Site } from "../../checks/find/site.ts";
import { openGit } from "../git/run.ts";
import { findProgram } from "../process/find-program.ts";
import { listEntries, readUpTo } from "./files.ts";

const MOST_WALKED_FILES = 50_000;
const LARGEST_FILE = 2_000_000;
/** With no repository there are no ignore rules, so the walk leaves out what tools usually install or build. */
const GENERATED = /^(?:\.(?!github$|circleci$).*|node_modules|venv|__pycache__|site-packages|target|dist|build)$/;
const PROGRAM_ENDINGS = process.platform === "win32" ? [".exe", ".cmd", ".bat"] : [""];

/** Goes level by level, so that the bound cuts off the deepest files. */
function walkFiles(directory: string): string[] {
  const files: string[] = [];
  const folders = ["."];
  for (const folder of folders) {
    if (files.length + folders.length > MOST_WALKED_FILES) break;
    for (const entry of listEntries(join(directory, folder))) {
      const path = posix.join(folder, entry.name);
      if (!entry.isDirectory()) files.push(path);
      else if (!GENERATED.test(entry.name)) folders.push(path);
    }
  }
  return files;
}

/** Empty outside a repository, and in a folder that its repository ignores. */
async function listGitFiles(directory: string): Promise<string[]> {
  const git = openGit(directory);
  if ((await git.attempt(["rev-parse", "--show-toplevel"])).code !== 0) return [];
  const [listed, deleted] = await Promise.all([
    git.list(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
    git.list(["ls-files", "-z", "--deleted"]),
  ]);
  const paths = new Set(listed);
  for (const path of deleted) paths.delete(path);
  return [...paths];
}

/** The project as it now lies in the directory. */
export async function openSite(directory: string): Promise<Site> {
  const listed = await listGitFiles(directory);
  return {
    paths: listed.length > 0 ? listed : walkFiles(directory),
    read: async (path) => readUpTo(join(directory, path), LARGEST_FILE),
    isOnDisk: (path) => existsSync(join(directory, path)),
    hasProgram: (name) => PROGRAM_ENDINGS.some((ending) => findProgram(name + ending) !== undefined),
  };
}
