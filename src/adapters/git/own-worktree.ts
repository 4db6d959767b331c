// A worktree in which a whole run works, on a branch of its own, while the user goes on in their checkout.
import { rm } from "node:fs/promises";
import { devNull } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isByProduct, isSource } from "../../checks/by-products.ts";
import type { Worktree } from "../../core/run.ts";
import { isWithin, pathFrom } from "../disk/paths.ts";
import { copyDependencies } from "./dependencies.ts";
import { contentOf, copyEntry, hasContent, isLarge, makeFolder, namesIn, realFile, statOf } from "./disk.ts";
import { foldersOf } from "./names.ts";
import { isNoise, kindOfFolder } from "./noise.ts";
import { isSetting } from "./provide.ts";
import { type Repository, resolveName } from "./repository.ts";
import { gitIn } from "./run.ts";
import { cloneInner, innerGit } from "./tracked.ts";

/** How deep in an ignored folder installed dependencies are looked for. */
const SEARCH_DEPTH = 2;

/** The first of the names that git takes for a new branch. */
export async function freeBranch({ git }: Repository, names: readonly string[]): Promise<string | undefined> {
  const taken = (await git.text(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n");
  const clashes = (name: string, other: string): boolean =>
    `${name}/`.startsWith(`${other}/`) || other.startsWith(`${name}/`);
  for (const name of names.filter((each) => !each.startsWith("-") && !taken.some((other) => clashes(each, other))))
    if ((await git.probe(["check-ref-format", `refs/heads/${name}`])) !== undefined) return name;
  return undefined;
}

/** Gives the worktree a clone of an inner repository, at `commit`. */
async function checkOutInner(from: string, to: string, path: string, commit: string): Promise<void> {
  const git = await cloneInner(from, to, path);
  await git.text(["checkout", "-q", "--detach", commit]);
  await provide(join(from, path), join(to, path), []);
}

/**
 * Gives the worktree what the project needs and no commit holds: submodules, dependencies, and the user's settings,
 * hooks, secrets and documents. Gives the untracked source files, which are left out as work in progress.
 */
async function provide(from: string, to: string, wanted: readonly string[]): Promise<string[]> {
  const git = gitIn(from);
  const others = (...flags: string[]): Promise<string[]> => git.list(["ls-files", "-z", "--others", ...flags]);
  const [staged, untracked, all] = await Promise.all([
    gitIn(to).list(["ls-files", "-z", "--stage"]),
    others("--exclude-standard", ...["node_modules", ".venv"].map((name) => `--exclude=${name}`)).then(
      (paths) => new Set(paths),
    ),
    others("--directory"),
  ]);
  for (const [, commit = "", path = ""] of staged.map((row) => /^160000 (\w+) \d\t(.*)/s.exec(row) ?? []))
    if (path && statOf(from, path, ".git")) await checkOutInner(from, to, path, commit);

  const leftOut: string[] = [];
  const holders = foldersOf(untracked);
  async function copy(path: string, ignoredDepth: number): Promise<void> {
    const real = realFile(from, path);
    const isWanted =
      isSetting(`${path}${statOf(real ?? "")?.isDirectory() ? "/" : ""}`) ||
      wanted.some((each) => isWithin(each, path) || isWithin(path, each));
    if (real && statOf(real)?.isDirectory()) {
      const kind = kindOfFolder(`${from}/${path}`, false);
      const head = !kind && statOf(from, path, ".git") ? await resolveName(innerGit(from, path)) : undefined;
      const depth = isWanted || holders.has(path) ? 0 : ignoredDepth + 1;
      if (kind === "dependencies") await copyDependencies(from, to, path);
      else if (head && !statOf(to, path)) await checkOutInner(from, to, path, head);
      else if (!kind && depth <= SEARCH_DEPTH && statOf(from, path)?.isDirectory())
        for (const name of namesIn(from, path)) await copy(`${path}/${name}`, depth);
    } else if (untracked.has(path) && isSource(path) && !isWanted) leftOut.push(path);
    else if (real && !statOf(to, path) && (isWanted || (ignoredDepth === 0 && !isByProduct(path) && !isLarge(real))))
      if (!/^\.?ralph-loop[.]/.test(basename(path))) copyEntry(real, join(to, path));
  }
  for (const path of all) await copy(path.replace(/\/$/, ""), 0);
  return leftOut;
}

/**
 * Makes the worktree, and its branch if that does not exist. `ownFiles`, from the top, are the run's own, which it gets
 * as the user has them. Gives the untracked source files that it lacks.
 */
export async function addWorktree(
  { git }: Repository,
  worktree: Worktree,
  ownFiles: readonly string[],
): Promise<string[]> {
  const { checkoutTop, top, branch, start } = worktree;
  makeFolder(dirname(top));
  const exists = (await resolveName(git, `refs/heads/${branch}`)) !== undefined;
  // Forced, because git may still list one that was deleted by hand.
  const where = exists ? ["--force", top, branch] : ["--no-track", "-b", branch, top, start];
  await gitIn(checkoutTop, {}, [`core.hooksPath=${devNull}`]).text(["worktree", "add", "-q", ...where]);
  const hooks = pathFrom(checkoutTop, resolve(checkoutTop, await git.text(["rev-parse", "--git-path", "hooks"])));
  return provide(checkoutTop, top, [hooks, ...ownFiles]);
}

/**
 * The paths that would be lost with the worktree, from its top. Not among them: what is in a folder that git ignores as
 * a whole, logs and the like, the files for which `isKept` holds, and the copies that nobody has written since `madeAt`.
 */
export async function workOnlyIn(
  worktree: Worktree,
  madeAt: number,
  isKept: (path: string) => boolean,
): Promise<string[]> {
  const { top, checkoutTop, branch } = worktree;
  const git = gitIn(top);
  if ((await git.probe(["symbolic-ref", "-q", "HEAD"])) !== `refs/heads/${branch}`) return ["HEAD"];
  const flags = [
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=none",
  ];
  const isCopy = (path: string): boolean =>
    (statOf(top, path)?.ctimeMs ?? 0) <= madeAt || hasContent(join(top, path), contentOf(join(checkoutTop, path)));
  return (await git.list(["status", ...flags])).flatMap((row) => {
    const [state, path] = [row.slice(0, 2), row.slice(3)];
    if (isKept(path)) return [];
    if (state !== "??" && state !== "!!") return path;
    const isOutput = isNoise(path) || isByProduct(path) || (state === "!!" && path.endsWith("/"));
    return isOutput || (!path.endsWith("/") && isCopy(path)) ? [] : path;
  });
}

/** A branch that has no commit of its own goes too. */
export async function removeWorktree({ checkoutTop, top, branch, start }: Worktree): Promise<void> {
  const git = gitIn(checkoutTop);
  await rm(top, { recursive: true, force: true, maxRetries: 3 });
  await git.attempt(["worktree", "remove", "--force", top]);
  await rm(dirname(top), { recursive: true, force: true });
  await git.attempt(["update-ref", "-d", `refs/heads/${branch}`, start]);
}
