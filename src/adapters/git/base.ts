// The commit that a working tree is compared with, as a snapshot.
import { InputError } from "../../lib/errors.ts";
import { oneLine } from "../../lib/text.ts";
import type { Repository } from "./repository.ts";
import type { GitWorkspace } from "./workspace.ts";

export interface Base {
  commit: string;
  /** For people. */
  name: string;
  /** The working tree's snapshot, with each changed file as the commit has it. */
  tree: string;
  /** Submodules that differ from the commit. Their files are taken as they are now. */
  submodules: string[];
}

const USUAL_BRANCHES = ["main", "master", "trunk", "develop"];

async function commitNamed({ git }: Repository, name: string): Promise<string | undefined> {
  const { code, stdout } = await git.attempt(["rev-parse", "-q", "--verify", "--end-of-options", `${name}^{commit}`]);
  const id = stdout.toString("utf8").trim();
  return code === 0 && /^[0-9a-f]+$/.test(id) ? id : undefined;
}

async function branchPoint(repository: Repository): Promise<Pick<Base, "commit" | "name">> {
  const { git } = repository;
  const remotes = await git.probe(["symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"]);
  const configured = await git.probe(["config", "init.defaultBranch"]);
  const names = [...USUAL_BRANCHES, ...(configured ? [configured] : [])].flatMap((name) => [`origin/${name}`, name]);
  for (const name of [...(remotes ? [remotes] : []), ...names]) {
    const tip = await commitNamed(repository, name);
    const commit = tip && (await git.probe(["merge-base", tip, "HEAD"]));
    if (commit) return { commit, name: commit === tip ? name : `the merge base with ${name}` };
    if (tip)
      throw new InputError(
        `HEAD and ${name} share no commit in this clone. Fetch more history, or name one with --base.`,
      );
  }
  throw new InputError(
    "Nothing is uncommitted, and there is no default branch to compare with. Name a commit with --base.",
  );
}

/** `ref` if it is given. Otherwise HEAD if `now` differs from it, else the merge base with the default branch. */
export async function baseOf(
  repository: Repository,
  workspace: GitWorkspace,
  now: string,
  ref?: string,
): Promise<Base> {
  const at = async (commit: string, name: string): Promise<Base> => ({
    commit,
    name,
    ...(await workspace.asOf(commit, now)),
  });
  const commit = await commitNamed(repository, ref ?? "HEAD");
  if (!commit && ref === undefined)
    throw new InputError("This repository has no commit to compare with. Make one first.");
  if (!commit)
    throw new InputError(
      `--base: "${oneLine(ref ?? "", 80)}" is no commit of this repository. Check the name, or fetch it.`,
    );
  const base = await at(commit, oneLine(ref ?? "HEAD", 80));
  if (ref !== undefined || base.tree !== now || base.submodules.length > 0) return base;
  const point = await branchPoint(repository);
  return at(point.commit, point.name);
}
