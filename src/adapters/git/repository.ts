import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Cleared } from "../../engine/outgoing.ts";
import { InputError, SetupError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { readText } from "../disk/files.ts";
import { type Git, openGit } from "./run.ts";

/** The user's own repository. */
export interface Repository {
  git: Git;
  top: string;
  /** The project's path inside it, empty or ending in a slash. */
  prefix: string;
  gitDir: string;
  /** The git folder that linked worktrees share. */
  commonDir: string;
  /** "sha1" or "sha256". */
  objectFormat: string;
}

/**
 * The repository that holds the folder. A folder that the repository ignores is not in it. A repository that git
 * refuses to open, such as another owner's, is an error, because as a plain folder it would silently get no commits.
 */
export async function findRepository(directory: string): Promise<Repository | undefined> {
  const here = openGit(directory);
  const { code, stdout, stderr } = await here.attempt(
    ["rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format", "--show-prefix"],
    { env: { LC_ALL: "C" } },
  );
  if (code !== 0 && /not a git repository \(or any|must be run in a work tree/.test(stderr)) return undefined;
  const [top, gitDir, commonDir, objectFormat = "", prefix = ""] = stdout.toString("utf8").split("\n");
  if (code !== 0 || !top || !gitDir || !commonDir)
    throw new SetupError(`git cannot open the repository of ${directory}: ${toOneLine(stderr, 600)}`);
  if (prefix && (await here.probe(["check-ignore", "--no-index", "."])) !== undefined) return undefined;
  return { git: openGit(top), top, prefix, gitDir, objectFormat, commonDir: resolve(directory, commonDir) };
}

/** The id that a revision stands for. Undefined if there is none, as for HEAD before the first commit. */
export const resolveName = (git: Git, name = "HEAD"): Promise<string | undefined> =>
  git.probe(["rev-parse", "-q", "--verify", name]);

/** The folder in which Git LFS keeps the repository's files. It need not exist. */
export async function findLfsStore({ git, commonDir }: Repository): Promise<string> {
  return resolve(commonDir, (await git.probe(["config", "lfs.storage"])) ?? "lfs");
}

/** Keeps files out of git without touching anything tracked. */
export function excludeLocally({ commonDir }: Repository, pattern: string): void {
  const file = resolve(commonDir, "info", "exclude");
  const text = readText(file) ?? "";
  if (text.split(/\r?\n/).includes(pattern)) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${text === "" || text.endsWith("\n") ? "" : "\n"}${pattern}\n`);
}

/** Tracked files with uncommitted edits, relative to the top. */
export async function listEditedFiles({ git }: Repository): Promise<string[]> {
  const entries = await git.list(["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames"]);
  return entries.map((entry) => entry.slice(3));
}

/** The edited files, and the untracked ones that are not ignored. */
export async function listUncommittedFiles(repository: Repository): Promise<string[]> {
  const untracked = await repository.git.list(["ls-files", "-z", "--others", "--exclude-standard"]);
  return [...(await listEditedFiles(repository)), ...untracked];
}

/** Makes the branch at `start`, or moves it there, and switches to it. Before the first commit there is no `start`. */
export async function switchBranch({ git }: Repository, name: Cleared<string>, start?: string): Promise<void> {
  if (name.startsWith("-") || (await git.probe(["check-ref-format", `refs/heads/${name}`])) === undefined) {
    throw new InputError(`branchName "${name}" is not a valid git branch name. Correct it in the story file.`);
  }
  async function attempt(...args: string[]): Promise<void> {
    const { code, stderr } = await git.attempt(args);
    if (code !== 0) throw new InputError(`Cannot switch to the branch ${name}: ${toOneLine(stderr, 300)}`);
  }
  // `git switch -C` would also move a branch that another worktree has checked out.
  if (start) await attempt("branch", "-q", "--force", "--no-track", name, start);
  const exists = (await resolveName(git, `refs/heads/${name}`)) !== undefined;
  await attempt("switch", "-q", ...(exists ? [] : ["-c"]), name);
}

/** The commit and the ref of HEAD, on two lines. Before the first commit the first line is empty. */
export async function readHead({ git, gitDir, commonDir }: Repository): Promise<string> {
  // A repository that keeps its refs in tables has the placeholder ".invalid" in this file.
  const [, ref = ""] = /^ref: (refs\/heads\/[^.].*)/.exec(readText(resolve(gitDir, "HEAD")) ?? "") ?? [];
  // Reading the branch's own file, where it has one, saves two git processes between turns.
  const [loose] = (ref && /^[0-9a-f]{40,64}/.exec(readText(resolve(commonDir, ref)) ?? "")) || [];
  if (loose) return `${loose}\n${ref}`;
  const [commit = "", name = "HEAD"] = await Promise.all([resolveName(git), git.probe(["symbolic-ref", "-q", "HEAD"])]);
  return `${commit}\n${name}`;
}

const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** The git command that has stopped halfway, if one has. */
export function findOperationUnderWay({ gitDir }: Repository): string | undefined {
  return Object.entries(OPERATIONS).find(([file]) => existsSync(resolve(gitDir, file)))?.[1];
}
