// A worktree in which a whole run works, on a branch of its own, while the user goes on in their checkout.
import { devNull } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isByProduct, isSource } from "../../checks/by-products.ts";
import type { Worktree } from "../../core/run.ts";
import type { Cleared } from "../../engine/outgoing.ts";
import { holdsSecrets } from "../../lib/secret-files.ts";
import { copyNeighbours } from "../copies/neighbours.ts";
import { provide } from "../copies/provide.ts";
import { copyPythonEnvironments, listPythonProjects } from "../copies/python-environments.ts";
import type { FolderPair } from "../copies/repoint.ts";
import { findSideFolder } from "../copies/side-folder.ts";
import { getStateFolder } from "../disk/folders.ts";
import { isWithin, toPathFrom } from "../disk/paths.ts";
import { isGiven } from "../keep/worktrees.ts";
import { isLarge, makeFolder, readStats } from "./disk.ts";
import { listUnexamined, locateFiles, takeInventory } from "./inventory.ts";
import { addEmptyWorktree } from "./linked-worktree.ts";
import { listHoldingFolders, withFolders } from "./names.ts";
import { type Repository, resolveName } from "./repository.ts";
import { openGit } from "./run.ts";
import { cloneInner, openInnerGit } from "./tracked.ts";

const AGENT_SETTINGS = /(^|\/)\.(opencode|claude|codex|agents|gemini|qwen)\//;
const STATE_FILE = /(^|\/)\.?ralph-loop[.][^/]*$/;

/** What a worktree has not got of the checkout's files. Paths are from the top. */
export interface Lacking {
  /** Untracked source, which is taken for work in progress. */
  untracked: string[];
  tooLarge: string[];
}

interface Filling {
  /** Files and folders to give even if they are untracked source. */
  wanted: readonly string[];
  moves: readonly FolderPair[];
  madeAt: number;
  signal: AbortSignal | undefined;
}

/** The first of the names that git takes for a new branch. */
export async function findFreeBranch(
  { git }: Repository,
  names: readonly Cleared<string>[],
): Promise<string | undefined> {
  const taken = (await git.text(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n");
  const clashes = (name: string, other: string): boolean =>
    `${name}/`.startsWith(`${other}/`) || other.startsWith(`${name}/`);
  for (const name of names.filter((each) => !each.startsWith("-") && !taken.some((other) => clashes(each, other))))
    if ((await git.probe(["check-ref-format", `refs/heads/${name}`])) !== undefined) return name;
  return undefined;
}

/** The commit of each inner repository that is checked out: the recorded one of a submodule, else its own HEAD. */
async function findInnerCommits(
  from: string,
  staged: string[],
  folders: Iterable<string>,
): Promise<Map<string, string>> {
  const commits = new Map<string, string>();
  for (const [, commit = "", path = ""] of staged.map((row) => /^160000 (\w+) \d\t(.*)/s.exec(row) ?? []))
    if (path && readStats(from, path, ".git")) commits.set(path, commit);
  for (const path of [...folders].filter((each) => basename(each) === ".git" && readStats(from, each, "HEAD"))) {
    const head = await resolveName(openInnerGit(from, dirname(path)));
    if (head) commits.set(dirname(path), head);
  }
  return commits;
}

/** Gives the worktree what no commit holds: inner repositories, all ignored files, and untracked ones but source. */
async function fill(from: string, to: string, { wanted, ...common }: Filling): Promise<Lacking> {
  const { signal } = common;
  const listOthers = (...flags: string[]): Promise<string[]> =>
    openGit(from).list(["ls-files", "-z", "--others", ...flags], { signal });
  const staged = await openGit(to).list(["ls-files", "-z", "--stage"]);
  const untracked = await listOthers("--exclude-standard", "--exclude=node_modules", "--exclude=.venv");
  const skips = (path: string): boolean => STATE_FILE.test(path) || join(from, path) === getStateFolder();
  const inventory = takeInventory(from, await listOthers("--directory"), { skips });
  const held = new Set(staged.map((row) => row.slice(row.indexOf("\t") + 1)));
  const lacking: Lacking = { untracked: [], tooLarge: [] };

  const inner = await findInnerCommits(from, staged, inventory.folders.keys());
  for (const [path, commit] of inner) {
    if (withFolders(path).some((each) => each !== path && inner.has(each))) continue;
    const git = await cloneInner(from, to, path);
    await git.text(["checkout", "-q", "--detach", commit], { signal });
    const { tooLarge } = await fill(join(from, path), join(to, path), { wanted: [], ...common });
    lacking.tooLarge.push(...tooLarge.map((each) => `${path}/${each}`));
    held.add(path);
  }

  const isWanted = (path: string): boolean =>
    AGENT_SETTINGS.test(path) || holdsSecrets(path) || wanted.some((each) => isWithin(each, path));
  for (const path of untracked.filter((each) => inventory.files.has(each) && !isWanted(each))) {
    if (isSource(path)) lacking.untracked.push(path);
    else if (isLarge(from, path)) lacking.tooLarge.push(path);
    else if (!isByProduct(path)) continue;
    inventory.files.delete(path);
  }
  const untrackedFolders = listHoldingFolders(untracked);
  for (const path of listUnexamined(inventory).filter((each) => untrackedFolders.has(each))) {
    lacking.untracked.push(path);
    inventory.folders.delete(path);
  }
  const files = locateFiles(from, inventory.files);
  const tooLarge = await provide({ from, to, files, folders: inventory.folders, held, mayLink: false, ...common });
  return { ...lacking, tooLarge: [...lacking.tooLarge, ...tooLarge] };
}

/**
 * Makes the worktree, and its branch if that does not exist. `ownFiles`, from the top, are the run's own, which it gets
 * as the user has them.
 */
export async function addWorktree(
  repository: Repository,
  worktree: Worktree,
  ownFiles: readonly string[],
  signal?: AbortSignal,
): Promise<Lacking> {
  const { git } = repository;
  const { checkoutTop, top, branch, start } = worktree;
  const madeAt = Date.now();
  makeFolder(dirname(top));
  const exists = (await resolveName(git, `refs/heads/${branch}`)) !== undefined;
  // Forced, because git may still list a worktree that was deleted by hand.
  await addEmptyWorktree(repository, top, exists ? ["--force", top, branch] : ["--no-track", "-b", branch, top, start]);
  const inWorktree = openGit(top, {}, [`core.hooksPath=${devNull}`]);
  await inWorktree.text(["reset", "-q", "--hard"], { signal });
  const hooks = toPathFrom(checkoutTop, resolve(checkoutTop, await git.text(["rev-parse", "--git-path", "hooks"])));
  const { moves, tooLarge } = await copyNeighbours(checkoutTop, top, inWorktree, signal);
  const lacking = await fill(checkoutTop, top, { wanted: [hooks, ...ownFiles], moves, madeAt, signal });
  const projects = listPythonProjects(await inWorktree.list(["ls-files", "-z"]));
  await copyPythonEnvironments(
    projects,
    { top: checkoutTop, side: undefined },
    { top, side: findSideFolder(top) },
    signal,
  );
  return { ...lacking, tooLarge: [...lacking.tooLarge, ...tooLarge] };
}

/**
 * The uncommitted work in the worktree, for which it must stay. `isWork` says whether an untracked file is in the
 * snapshots, and `isOwn` whether the run itself writes a file. Paths are from the top.
 */
export async function listUncommittedWork(
  { top, checkoutTop, branch }: Worktree,
  { isWork, isOwn }: Record<"isWork" | "isOwn", (path: string) => boolean>,
): Promise<string[]> {
  const git = openGit(top);
  if ((await git.probe(["symbolic-ref", "-q", "HEAD"])) !== `refs/heads/${branch}`) return ["HEAD"];
  const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
  return (await git.list(["status", ...flags])).flatMap((row) => {
    const path = row.slice(3);
    if (isOwn(path)) return [];
    // An untracked repository is listed as its folder.
    if (!row.startsWith("??") || path.endsWith("/")) return path;
    return isWork(path) && !isGiven(dirname(top), join(top, path), join(checkoutTop, path)) ? path : [];
  });
}
