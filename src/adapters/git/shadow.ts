import { copyFileSync, existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { devNull, homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { DRAFT, ifExists, listFolder, readText, replaceFile } from "../files.ts";
import { stateFolder } from "../folders.ts";
import { pathFrom } from "../paths.ts";
import type { Repository } from "./repository.ts";
import { type Git, gitIn, literal, nulSeparated } from "./run.ts";

/** Never worth a snapshot, even where nothing ignores it. */
export const NOISE = [
  ...[
    "node_modules",
    ".venv",
    "__pycache__",
    ".pytest_cache",
    ".DS_Store",
    "ralph-loop*.local.md",
    ".ralph-*.damaged-*",
    `${DRAFT}*`,
  ],
  // OpenCode installs a package of its own into this folder.
  ...[".gitignore", "package.json", "package-lock.json", "bun.lock"].map((name) => `**/.opencode/${name}`),
];
/** Every pattern is tried on every untracked path, so there cannot be too many. */
const FROZEN_LIMIT = 1000;

export interface ShadowOptions {
  workdir: string;
  /** Where the run keeps its snapshots. */
  folder: string;
  ownFiles: readonly string[];
}

/** Git with an index and an object store of the run's own, so that the user's are only ever read. */
export interface Shadow {
  top: string;
  /** The pathspec that snapshots cover. */
  scope: string;
  git(index: string, workTree?: string): Git;
  /** Converts between paths from the work folder and paths from the top. */
  toTop(path: string): string;
  fromTop(path: string): string;
}

const anchored = (path: string): string => `/${path.replace(/[\\*?[\] #!]/g, "\\$&")}`;

async function globalExcludes(git: Git): Promise<string> {
  const fallback = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  return readText((await git.probe(["config", "--path", "core.excludesFile"])) ?? fallback) ?? "";
}

/** A copy of the user's index spares hashing every file. Its time must be kept, for git's test of racy entries. */
function borrowIndex({ gitDir }: Repository, index: string): void {
  const source = join(gitDir, "index");
  const times = ifExists(() => statSync(source));
  if (!times) return;
  copyFileSync(source, index);
  utimesSync(index, times.atime, Math.floor(times.mtimeMs / 1000));
}

/** The project's ignored files and folders. */
export function listIgnored({ git, scope }: Shadow): Promise<string[]> {
  return git("index").list([
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
    "--",
    scope,
  ]);
}

async function create(shadow: Shadow, repository: Repository | undefined, options: ShadowOptions): Promise<void> {
  const { folder } = options;
  const { top } = shadow;
  mkdirSync(join(folder, "objects", "info"), { recursive: true });
  if (repository) {
    writeFileSync(join(folder, "objects", "info", "alternates"), `${join(repository.commonDir, "objects")}\n`);
    borrowIndex(repository, join(folder, "index"));
  } else {
    await gitIn(folder).text(["init", "-q", "--bare", "--template=", "."]);
    replaceFile(join(folder, "info", "attributes"), "* -text -filter -ident\n");
  }
  const git = shadow.git("index");
  const own = [...options.ownFiles.map(shadow.toTop), pathFrom(top, stateFolder())].filter(
    (path) => !path.startsWith("../") && !isAbsolute(path),
  );
  const patterns = [await globalExcludes(gitIn(top)), ...NOISE, ...own.map(anchored)];
  writeFileSync(join(folder, "excludes"), `${patterns.join("\n")}\n`);
  const dropped = [...own.map(literal), ":(top,glob)**/.opencode/ralph-loop*.local.md"];
  await git.text(["rm", "-r", "-q", "-f", "--cached", "--ignore-unmatch", "--", ...dropped]);

  // What is ignored now stays ignored: an edit to .gitignore must not turn the user's files into the agent's.
  const ignored = await listIgnored(shadow);
  // A folder listed along with its contents is not ignored itself; it only holds nothing else so far.
  const frozen = ignored.filter((path, index) => !path.endsWith("/") || !ignored[index + 1]?.startsWith(path));
  writeFileSync(join(folder, "ignored"), nulSeparated([...own, ...frozen]));
  patterns.push(
    ...frozen
      .sort((a, b) => a.length - b.length)
      .slice(0, FROZEN_LIMIT)
      .map(anchored),
  );
  writeFileSync(join(folder, "excludes"), `${patterns.join("\n")}\n`);
}

export async function openShadow(repository: Repository | undefined, options: ShadowOptions): Promise<Shadow> {
  const { workdir, folder } = options;
  const top = repository?.top ?? workdir;
  const prefix = repository?.prefix ?? "";
  const config = [
    `core.hooksPath=${devNull}`,
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "index.skipHash=true",
    `core.excludesFile=${join(folder, "excludes")}`,
  ];
  const scopeFile = join(folder, "scope");
  // A folder with nothing tracked, say under a home that is a repository, does not bring in all that is around it.
  const alone = async (): Promise<boolean> =>
    prefix !== "" && (await repository?.git.text(["ls-files", "--", literal(prefix)], { limit: 1 })) === "";
  const shadow: Shadow = {
    top,
    scope: readText(scopeFile) ?? ((await alone()) ? literal(prefix) : "."),
    git: (index, workTree = top) =>
      gitIn(
        workTree,
        {
          GIT_DIR: repository?.gitDir ?? folder,
          GIT_WORK_TREE: workTree,
          GIT_INDEX_FILE: join(folder, index),
          GIT_OBJECT_DIRECTORY: join(folder, "objects"),
        },
        config,
      ),
    toTop: (path) => pathFrom(top, join(top, prefix, path)),
    fromTop: (path) => pathFrom(join(top, prefix), join(top, path)),
  };
  if (!existsSync(scopeFile)) {
    await create(shadow, repository, options);
    replaceFile(scopeFile, shadow.scope);
  }
  return shadow;
}

/** Removes what a killed git left behind. Only for the holder of the run's lock. */
export function clearIndexLocks(folder: string): void {
  for (const name of listFolder(folder)) if (name.endsWith(".lock")) rmSync(join(folder, name), { force: true });
}
