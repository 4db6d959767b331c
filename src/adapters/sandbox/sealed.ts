// The files in the work folder that a host or git would run. Those that exist are read-only in the sandbox. A mount
// cannot keep one from being made, so a new one is moved into the run's record.
import { cpSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import * as z from "zod";
import { SEALED_NAMES } from "../../core/sealed-files.ts";
import { listFolder, makeUniqueName, readText, replaceFile } from "../disk/files.ts";
import { isWithin, toRealPath } from "../disk/paths.ts";
import { readStats } from "../git/disk.ts";
import { listHoldingFolders } from "../git/names.ts";
import type { Repository } from "../git/repository.ts";
import { openGit } from "../git/run.ts";
import { readStored, writeStored } from "../git/stored.ts";

/** OpenCode fails on a folder of its settings that is read-only and lacks this file. */
const PLACEHOLDER = "# Made for the sandbox, and removed when the run stops.\n.gitignore\n";

/** The folders of the repositories inside this one, but for those in ignored folders. */
async function listInnerRepositories(top: string): Promise<string[]> {
  const paths = await openGit(top).list(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const folders = new Set([...listHoldingFolders(paths), ...paths.map((path) => path.replace(/\/$/, ""))]);
  return [...folders].map((path) => join(top, path)).filter((root) => root !== top && readStats(root, ".git"));
}

/** The hooks, and the files that git's settings come from or would come from. */
async function listGitPaths({ git, top, commonDir }: Repository): Promise<string[]> {
  const hooks = resolve(top, await git.text(["rev-parse", "--git-path", "hooks"]));
  const fields = await git.list(["config", "-z", "--list", "--show-origin"]);
  const settings = fields.flatMap((origin, index) => {
    if (index % 2 === 1 || !origin.startsWith("file:")) return [];
    const file = resolve(top, origin.slice("file:".length));
    const [, included] = /^(?:include(?:if\..*)?\.path)\n(.*)/s.exec(fields[index + 1] ?? "") ?? [];
    const [, monitor] = /^core\.fsmonitor\n(.*[\\/].*)/s.exec(fields[index + 1] ?? "") ?? [];
    return [file, ...(included ? [resolve(dirname(file), included)] : []), ...(monitor ? [resolve(top, monitor)] : [])];
  });
  const links = listFolder(hooks).map((name) => join(hooks, name));
  return [
    hooks,
    commonDir,
    ...links,
    ...settings,
    ...(await listInnerRepositories(top)).map((root) => join(root, ".git")),
  ];
}

const listFoldersUpTo = (top: string, folder: string): string[] =>
  folder === top || !isWithin(top, folder) ? [top] : [folder, ...listFoldersUpTo(top, dirname(folder))];

interface SealedOptions {
  /** The folder that the agent can write, and the project in it. */
  top: string;
  directory: string;
  repository: Repository | undefined;
  /** The run's record. */
  record: string;
  /** What the user has made writable. */
  allowed: readonly string[];
}

export async function openSealed({ top, directory, repository, record, allowed }: SealedOptions) {
  const isSealable = (path: string): boolean =>
    path !== top && isWithin(top, path) && !allowed.some((each) => isWithin(each, path));
  const named = listFoldersUpTo(top, directory).flatMap((folder) =>
    [...SEALED_NAMES, ".git"].map((name) => join(folder, name)),
  );
  const paths = [...new Set([...named, ...(repository ? await listGitPaths(repository) : [])])]
    .flatMap((path) => [path, toRealPath(path)])
    .filter(isSealable);
  const ignoreFiles = listFoldersUpTo(top, directory)
    .filter((folder) => folder === directory || readStats(folder, ".opencode"))
    .map((folder) => join(folder, ".opencode", ".gitignore"));
  const noteFile = join(record, "sandbox.json");
  // After a crash the note is still there, and what has appeared since is not the user's.
  const noted = readStored({ present: z.array(z.string()) }, noteFile);
  for (const file of ignoreFiles) if (!noted && !readStats(file)) replaceFile(file, PLACEHOLDER, false);
  const present = noted?.present ?? paths.filter((path) => readStats(path));
  if (!noted) writeStored(noteFile, { present });
  const unwanted = [...new Set(paths)].filter((path) => !present.includes(path));

  /** Copies and then removes, since the record may be on another disk. Gives the notice. */
  function moveAside(path: string): string {
    const aside = join(record, "edited", `sandbox-${makeUniqueName()}`, relative(top, path));
    cpSync(path, aside, { recursive: true, verbatimSymlinks: true });
    rmSync(path, { recursive: true, force: true });
    return `${relative(directory, path)} would run outside the sandbox, so it was moved to ${aside}`;
  }

  return {
    paths,
    /** The folders on the way to the sealed paths. Renaming such a folder would take a sealed file's mount along. */
    holders: paths.flatMap((path) => listFoldersUpTo(top, dirname(path))),
    /** Moves aside the sealed paths that have appeared since the start, and gives a notice for each. */
    removeNew: (): string[] =>
      unwanted.filter((path) => readStats(path) && isWithin(top, toRealPath(dirname(path)))).map(moveAside),

    /**
     * Like `removeNew`, for the repositories that the agent has made. It looks at all files, so it is done at the end.
     */
    async removeNewRepositories(): Promise<string[]> {
      const roots = repository ? await listInnerRepositories(repository.top) : [];
      const entries = roots
        .map((root) => join(root, ".git"))
        .filter((path) => isSealable(path) && !present.includes(path));
      return entries.map(moveAside);
    },

    close(): void {
      for (const file of ignoreFiles.filter((each) => readText(each) === PLACEHOLDER)) {
        rmSync(file);
        if (listFolder(dirname(file)).length === 0) rmdirSync(dirname(file));
      }
      rmSync(noteFile, { force: true });
    },
  };
}
