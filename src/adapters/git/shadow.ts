// Git with a repository of the run's own, so that the user's is only ever read and snapshots hold exact bytes.
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { devNull, homedir } from "node:os";
import { join, resolve } from "node:path";
import { listFolder, readText, replaceFile } from "../disk/files.ts";
import { toPathFrom } from "../disk/paths.ts";
import { findRepository, type Repository } from "./repository.ts";
import { type Git, openGit, quoteSetting, toLiteralPathspec } from "./run.ts";

/**
 * The format of the snapshots. Those of version 1, which has no `version` file, went through the repository's own
 * attributes and hold an inner repository as one entry. A run that began with them goes on in that way.
 */
const SNAPSHOT_VERSION = 2;
/** These outrank the project's attributes, so that no conversion applies and no file can be hidden from a diff. */
const EXACT_BYTES = "* -text -ident -working-tree-encoding !diff\n";

export type Shadow = Awaited<ReturnType<typeof openShadow>>;

/** The user's global and local exclude files, as they are when the run begins. */
async function readUsersExcludes(top: string, repository: Repository | undefined): Promise<string> {
  const fallback = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  const files = [(await openGit(top).probe(["config", "--path", "core.excludesFile"])) ?? fallback];
  if (repository) files.push(join(repository.commonDir, "info", "exclude"));
  return files.map((file) => `${readText(file) ?? ""}\n`).join("");
}

/** Git LFS is the one filter that stays on: it loses nothing, and without it every large file would be copied. */
async function readLfsConfig({ git, commonDir }: Repository): Promise<string> {
  const listed = await git.probe(["config", "--get-regexp", "^(filter\\.lfs\\.|lfs\\.storage$)"]);
  if (!listed?.includes("filter.lfs.")) return "";
  const storage = resolve(commonDir, [...listed.matchAll(/^lfs\.storage (.*)/gm)].at(-1)?.[1] ?? "lfs");
  const formatSetting = (key = "", value = ""): string => `\t${key} = ${quoteSetting(value)}\n`;
  const filter = [...listed.matchAll(/^filter\.lfs\.(\S+) (.*)/gm)].map(([, key, value]) => formatSetting(key, value));
  return `[filter "lfs"]\n${filter.join("")}[lfs]\n${formatSetting("storage", storage)}`;
}

async function create(top: string, repository: Repository | undefined, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const env = { GIT_DEFAULT_HASH: repository?.objectFormat ?? "sha1" };
  await openGit(folder).text(["init", "-q", "--bare", "--template=", "."], { env });
  replaceFile(join(folder, "info", "attributes"), EXACT_BYTES, false);
  writeFileSync(join(folder, "excludes"), await readUsersExcludes(top, repository));
  writeFileSync(join(folder, "version"), `${SNAPSHOT_VERSION}\n`);
  const commit = await repository?.git.text(["rev-list", "-1", "--ignore-missing", "HEAD", "--"]);
  writeFileSync(join(folder, "first-commit"), commit ?? "");
  if (!repository) return;
  writeFileSync(join(folder, "objects", "info", "alternates"), `${join(repository.commonDir, "objects")}\n`);
  appendFileSync(join(folder, "config"), await readLfsConfig(repository));
}

/** The whole repository, unless the project has no tracked file, as in a home folder that is a repository. */
async function findScope(repository: Repository | undefined): Promise<string> {
  if (!repository?.prefix) return ".";
  const own = toLiteralPathspec(repository.prefix);
  return (await repository.git.text(["ls-files", "--", own], { limit: 1 })) === "" ? own : ".";
}

/** `folder` is where the run keeps its snapshots. */
export async function openShadow(workdir: string, folder: string) {
  const repository = await findRepository(workdir);
  const top = repository?.top ?? workdir;
  const prefix = repository?.prefix ?? "";
  const scopeFile = join(folder, "scope");
  if (!existsSync(scopeFile)) {
    await create(top, repository, folder);
    replaceFile(scopeFile, await findScope(repository));
  }
  const exact = existsSync(join(folder, "version"));
  const objects = join(folder, "objects");
  const where = exact
    ? { GIT_DIR: folder, GIT_CONFIG_GLOBAL: join(folder, "no-settings"), GIT_CONFIG_NOSYSTEM: "1" }
    : { GIT_DIR: repository?.gitDir ?? folder };
  const ignoresCase = (await repository?.git.probe(["config", "--type=bool", "core.ignorecase"])) === "true";
  const config = [
    ...(ignoresCase ? ["core.ignorecase=true"] : []),
    `core.hooksPath=${devNull}`,
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.longpaths=true",
    `core.protectNTFS=${process.platform === "win32"}`,
    "index.skipHash=true",
    `core.excludesFile=${join(folder, "excludes")}`,
  ];
  const git = (index: string, workTree = top, more: readonly string[] = []): Git =>
    openGit(
      workTree,
      { ...where, GIT_WORK_TREE: workTree, GIT_INDEX_FILE: join(folder, index), GIT_OBJECT_DIRECTORY: objects },
      [...config, ...more],
    );
  return {
    repository,
    top,
    folder,
    git,
    ignoresCase,
    /** The pathspec that snapshots cover. */
    scope: readText(scopeFile) ?? ".",
    /** False for snapshots of version 1. */
    exact,
    /**
     * The commit that the run began on, or empty. Undefined for a run from an earlier release, which has no size limit.
     */
    firstCommit: readText(join(folder, "first-commit")),
    /** Where the snapshots' objects are. The user's own can be read from there too. */
    objects,
    /** `toTop` and `fromTop` convert between paths from the work folder and paths from the top. */
    toTop: (path: string): string => toPathFrom(top, join(top, prefix, path)),
    fromTop: (path: string): string => (prefix ? toPathFrom(join(top, prefix), join(top, path)) : path),
  };
}

/** Removes what a killed git left behind. Only for the holder of the run's lock. */
export function clearIndexLocks(folder: string): void {
  for (const name of listFolder(folder)) if (name.endsWith(".lock")) rmSync(join(folder, name), { force: true });
}
