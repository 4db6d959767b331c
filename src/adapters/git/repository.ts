import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { oneLine, printable } from "../../core/text.ts";
import type { Workspace } from "../../engine/ports.ts";
import { readText } from "../files.ts";
import { type Git, gitIn, literal, nulSeparated } from "./run.ts";

const TRAILER = "Ralph-Task";

/** The user's own repository. */
export interface Repository {
  git: Git;
  top: string;
  /** The project's path inside it, empty or ending in a slash. */
  prefix: string;
  gitDir: string;
  /** The git folder that linked worktrees share. */
  commonDir: string;
}

/** The repository that holds the folder. A folder that the repository ignores is not in it. */
export async function findRepository(directory: string): Promise<Repository | undefined> {
  const here = gitIn(directory);
  const facts = await here.probe([
    "rev-parse",
    "--show-toplevel",
    "--absolute-git-dir",
    "--git-common-dir",
    "--show-prefix",
  ]);
  const [top, gitDir, commonDir, prefix = ""] = facts?.split("\n") ?? [];
  if (!top || !gitDir || !commonDir) return undefined;
  if (prefix && (await here.probe(["check-ignore", "--no-index", "."])) !== undefined) return undefined;
  return { git: gitIn(top), top, prefix, gitDir, commonDir: resolve(directory, commonDir) };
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
export async function editedFiles({ git }: Repository): Promise<string[]> {
  const entries = await git.list(["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames"]);
  return entries.map((entry) => entry.slice(3));
}

/** Switches to the branch, making it from the current commit if it is new. */
export async function switchBranch({ git }: Repository, name: string): Promise<void> {
  if ((await git.probe(["symbolic-ref", "--short", "HEAD"])) === name) return;
  if (name.startsWith("-") || (await git.probe(["check-ref-format", `refs/heads/${name}`])) === undefined) {
    throw new InputError(`branchName "${name}" is not a valid git branch name. Correct it in the story file.`);
  }
  const exists = (await git.probe(["rev-parse", "--verify", "-q", `refs/heads/${name}`])) !== undefined;
  const { code, stderr } = await git.attempt(exists ? ["switch", "-q", name] : ["switch", "-q", "-c", name]);
  if (code !== 0) throw new InputError(`Cannot switch to the branch ${name}: ${oneLine(stderr, 300)}`);
}

/** The commit and the ref of HEAD, on two lines; empty before the first commit. */
export async function headOf({ git }: Repository): Promise<string> {
  return (await git.probe(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"])) ?? "";
}

export async function rewind(repository: Repository, head: string): Promise<void> {
  const { git } = repository;
  const [commit, ref] = head.split("\n");
  if (!commit || !ref) {
    if (await headOf(repository)) await git.text(["update-ref", "-d", "HEAD"]);
    await git.text(["read-tree", "--empty"]);
    return;
  }
  if (head !== (await headOf(repository))) {
    await git.text(ref === "HEAD" ? ["update-ref", "--no-deref", "HEAD", commit] : ["symbolic-ref", "HEAD", ref]);
  }
  await git.text(["reset", "-q", commit, "--"]);
}

export async function findCommit({ git }: Repository, key: string): Promise<string | undefined> {
  const search = ["log", "-1", "--format=%H", "--no-show-signature", "--fixed-strings", `--grep=${TRAILER}: ${key}`];
  return (await git.probe(search)) || undefined;
}

/** Commits through the user's own git, so that their hooks and signing apply. Paths are relative to the top. */
export async function commit(
  repository: Repository,
  ...[changes, message, key]: Parameters<Workspace["commit"]>
): ReturnType<Workspace["commit"]> {
  const { git } = repository;
  const tracked = new Set(
    (await headOf(repository)) ? await git.list(["ls-tree", "-r", "-z", "--name-only", "HEAD"]) : [],
  );
  const paths = changes.filter(({ path, status }) => status === "added" || tracked.has(path)).map(({ path }) => path);
  if (paths.length === 0) return {};

  await git.text(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input: nulSeparated(paths) });
  const staged = new Set(await git.list(["diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"]));
  const input = nulSeparated(paths.filter((path) => staged.has(path)).map(literal));
  if (!input) return {};
  const pathspec = ["--pathspec-from-file=-", "--pathspec-file-nul"];
  const known = (await git.probe(["var", "GIT_COMMITTER_IDENT"])) !== undefined;
  const name = "Ralph";
  const email = "ralph@localhost";
  const env = known
    ? {}
    : { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  const words = ["--cleanup=whitespace", `--message=${message}`, `--message=${TRAILER}: ${key}`];
  const result = await git.attempt(["commit", "-q", "--only", ...words, ...pathspec], { input, env });
  if (result.code === 0) return { commit: await git.text(["rev-parse", "HEAD"]) };
  await git.attempt(["reset", "-q", ...pathspec], { input });
  return { refusal: printable(result.stdout.toString("utf8") + result.stderr) };
}
