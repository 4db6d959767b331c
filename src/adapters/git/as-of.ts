// A commit as a snapshot. A snapshot holds the exact bytes and the files of inner repositories, and a commit does not,
// so the two cannot be compared as they are.
import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { readStats } from "./disk.ts";
import { type Entry, getEntryId, isAbsent, isFile, isSubmodule } from "./entries.ts";
import { fitsPathList, withFolders } from "./names.ts";
import { isNoise } from "./noise.ts";
import { resolveName } from "./repository.ts";
import { type Git, openGit } from "./run.ts";
import type { Shadow } from "./shadow.ts";
import { openInnerGit } from "./tracked.ts";
import type { Trees } from "./trees.ts";
import type { GitWorkingCopy } from "./working-copy.ts";

type Edit = [path: string, committed: Entry];

/** The files that git would store just as the commit has them: they differ only by line ends or a filter. */
async function findOnlyConverted(top: string, files: readonly Edit[]): Promise<Set<string>> {
  const plain = files.filter(([path]) => fitsPathList(path));
  if (plain.length === 0) return new Set();
  const input = plain.map(([path]) => `${join(top, path)}\n`).join("");
  const git = openGit(top, {}, ["core.safecrlf=false"]);
  const ids = (await git.text(["hash-object", "--stdin-paths"], { input })).split("\n");
  return new Set(plain.flatMap(([path, committed], at) => (ids[at] === getEntryId(committed) ? path : [])));
}

/** Reading objects makes a partial clone fetch those that it lacks. The snapshots' own git cannot fetch. */
async function fetchMissing(git: Git, commit: string, edits: readonly Edit[]): Promise<void> {
  const ids = edits.flatMap(([, entry]) => (isAbsent(entry) ? [] : getEntryId(entry)));
  if (ids.length === 0 || !(await git.probe(["config", "--get-regexp", "\\.(promisor|partialclone)$"]))) return;
  // A diff fetches all that it needs in one request, and the look-up fetches the rest one by one.
  await git.attempt(["diff", "--no-ext-diff", "--no-textconv", "--shortstat", commit, "--"]);
  const { code, stdout, stderr } = await git.attempt(["cat-file", "--batch-check"], { input: `${ids.join("\n")}\n` });
  if (code !== 0 || stdout.includes(" missing"))
    throw new InputError(
      `This partial clone lacks files of ${commit.slice(0, 7)}, and cannot fetch them (${toOneLine(stderr, 200)}). Try again when its remote can be reached.`,
    );
}

/**
 * The snapshot `now`, with what git counts as changed since the commit taken back. `unseen` are the changed paths that
 * cannot be taken back: submodules whose earlier commit is not at hand, and files outside a sparse checkout.
 */
export async function snapshotCommit(
  shadow: Shadow,
  trees: Trees,
  project: GitWorkingCopy,
  commit: string,
  now: string,
) {
  const { inner, marked, outsideCheckout } = await project.index.listTracked();
  const large = new Set(project.index.listLarge());
  const snapshots = shadow.git("no-index");
  const edits: Edit[] = [];
  const unseen: string[] = [];
  const isLeftOut = (path: string): boolean =>
    marked.has(path) || large.has(path) || (isNoise(path) && Boolean(readStats(shadow.top, path)));

  async function takeBackSubmodule(path: string, recorded: string): Promise<void> {
    const git = openInnerGit(shadow.top, path);
    if (!inner.includes(path)) {
      if ((await findStagedId(path)) !== recorded) unseen.push(path);
    } else if (await resolveName(git, `${recorded}^{commit}`)) {
      const objects = resolve(shadow.top, path, await git.text(["rev-parse", "--git-path", "objects"]));
      appendFileSync(join(shadow.objects, "info", "alternates"), `${objects}\n`);
      const tree = (await resolveName(snapshots, `${now}:${path}`)) ?? (await snapshots.text(["mktree"]));
      await takeBack(`${path}/`, recorded, tree);
    } else unseen.push(path);
  }

  /** The commit that the repository around a submodule now records for it. */
  async function findStagedId(path: string): Promise<string | undefined> {
    const root = inner.findLast((each) => path.startsWith(`${each}/`));
    const git = root ? openInnerGit(shadow.top, root) : openGit(shadow.top);
    return resolveName(git, `:0:${root ? path.slice(root.length + 1) : path}`);
  }

  /** For the repository at `root`, which is empty or ends in a slash. */
  async function takeBack(root: string, from: string, tree: string): Promise<void> {
    const top = join(shadow.top, root);
    const git = openInnerGit(shadow.top, root);
    // A treeless clone fetches the commit's folders when they are listed.
    await git.text(["ls-tree", "-r", "-d", from]);
    const differences = [...(await trees.listDifferences(from, tree))];
    const links = differences.filter(([, { before }]) => isSubmodule(before));
    const below = new Set([
      ...inner.filter((each) => each.length >= root.length),
      ...links.map(([path]) => root + path),
    ]);
    const changed: Edit[] = [];
    const rewritten: Edit[] = [];
    for (const [path, { before, after }] of differences) {
      if (withFolders(root + path).some((each) => below.has(each))) continue;
      if (isAbsent(after) && (outsideCheckout.has(root + path) || isLeftOut(root + path))) continue;
      changed.push([path, before]);
      if (isFile(before) && isFile(after)) rewritten.push([path, before]);
    }
    if (outsideCheckout.size > 0) {
      const staged = await git.list(["diff-index", "--cached", "-z", "--name-only", "--no-renames", from]);
      unseen.push(...staged.map((path) => root + path).filter((path) => outsideCheckout.has(path)));
    }
    const same = await findOnlyConverted(top, rewritten);
    const own = changed.filter(([path]) => !same.has(path));
    await fetchMissing(git, from, own);
    for (const [path, before] of own) edits.push([root + path, before]);
    for (const [path, { before }] of links) await takeBackSubmodule(root + path, getEntryId(before));
  }

  await takeBack("", commit, now);
  return { tree: await trees.edit(now, edits), unseen: unseen.map(shadow.fromTop) };
}
