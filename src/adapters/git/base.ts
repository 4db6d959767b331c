// The commit that a working tree is compared with, as a snapshot.
import { InputError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import type { Repository } from "./repository.ts";
import type { GitWorkspace } from "./workspace.ts";

export interface Base {
  commit: string;
  /** How messages name the commit. */
  name: string;
  /** The working tree's snapshot, with each changed file as the commit has it. */
  tree: string;
  /** Submodules, and files outside a sparse checkout, whose change `tree` does not show. */
  unseen: string[];
}

const USUAL_BRANCHES = ["main", "master", "trunk", "develop"];

async function resolveCommit({ git }: Repository, name: string): Promise<string | undefined> {
  const { code, stdout } = await git.attempt(["rev-parse", "-q", "--verify", "--end-of-options", `${name}^{commit}`]);
  const id = stdout.toString("utf8").trim();
  return code === 0 && /^[0-9a-f]+$/.test(id) ? id : undefined;
}

/** The default branch, as the remote has it if it does. */
async function findDefaultBranch(repository: Repository): Promise<{ name: string; tip: string } | undefined> {
  const { git } = repository;
  const remotes = await git.probe(["symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"]);
  const configured = await git.probe(["config", "init.defaultBranch"]);
  const names = [...USUAL_BRANCHES, ...(configured ? [configured] : [])].flatMap((name) => [`origin/${name}`, name]);
  for (const name of [...(remotes ? [remotes] : []), ...names]) {
    const tip = await resolveCommit(repository, name);
    if (tip) return { name, tip };
  }
  return undefined;
}

/**
 * The base is `ref` if that is given. Off the default branch, it is the merge base with that branch. On the default
 * branch it is HEAD, unless nothing is uncommitted: then the change is the commits that the remote lacks.
 */
export async function findBase(
  repository: Repository,
  workspace: GitWorkspace,
  now: string,
  ref?: string,
): Promise<Base> {
  const openBase = async (commit: string, name: string): Promise<Base> => ({
    commit,
    name,
    ...(await workspace.snapshotCommit(commit, now)),
  });
  const commit = await resolveCommit(repository, ref ?? "HEAD");
  if (!commit && ref === undefined)
    throw new InputError("This repository has no commit to compare with. Make one first.");
  if (!commit)
    throw new InputError(
      `--base: "${toOneLine(ref ?? "", 80)}" is no commit of this repository. Check the name, or fetch it.`,
    );
  if (ref !== undefined) return openBase(commit, toOneLine(ref, 80));

  const { git } = repository;
  const main = await findDefaultBranch(repository);
  const branch = await git.probe(["symbolic-ref", "-q", "--short", "HEAD"]);
  if (!main || main.name.replace(/^origin\//, "") === branch) {
    const head = await openBase(commit, "HEAD");
    if (head.tree !== now || head.unseen.length > 0) return head;
  }
  if (!main)
    throw new InputError(
      "Nothing is uncommitted, and there is no default branch to compare with. Name a commit with --base.",
    );
  const point = await git.probe(["merge-base", main.tip, "HEAD"]);
  if (!point)
    throw new InputError(
      `HEAD and ${main.name} share no commit in this clone. Fetch more history, or name one with --base.`,
    );
  return openBase(point, point === main.tip ? main.name : `the merge base with ${main.name}`);
}
