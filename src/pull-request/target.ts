// Where a pull request goes, and what is there already.
import type { Forge } from "../adapters/git/github.ts";
import { askForBranches, findRemote, listFetched, type Remote, remoteFor } from "../adapters/git/remote.ts";
import type { Repository } from "../adapters/git/repository.ts";
import { type Run, workBranchOf } from "../core/run.ts";
import { readPushed } from "./pushed.ts";

export interface Target {
  remote: Remote;
  /** The branch to merge into, and the repository's default one. Empty if unknown. */
  base: string;
  usual: string;
  /** The commit of `base`, as it is and as it was last fetched. */
  baseTips: string[];
  /** The commits of the branches that have left this machine already. */
  published: string[];
}

export const chooseRemote = (run: Run, repository: Repository): Promise<Remote> =>
  remoteFor(repository, workBranchOf(run) ?? "");

interface Choices {
  remote: Remote;
  /** Absent in a dry run, which knows only what was last fetched. */
  forge: Forge | undefined;
  into: string | undefined;
}

export async function findTarget(run: Run, repository: Repository, { remote, forge, into }: Choices): Promise<Target> {
  const fetched = await listFetched(repository, remote.name);
  const present = (forge && (await askForBranches(repository, remote.name))) ?? fetched;
  // From a fork, the pull request goes to another repository than the push.
  const upstream = forge && (await findRemote(repository, forge.nameWithOwner));
  const theirs = upstream && upstream !== remote.name ? await listFetched(repository, upstream) : present;

  const remoteHead = await repository.git.probe(["symbolic-ref", "-q", "--short", `refs/remotes/${remote.name}/HEAD`]);
  const usual = forge?.defaultBranchRef?.name ?? remoteHead?.slice(remote.name.length + 1) ?? "";
  const { beganOn = "" } = run;
  const isThere = theirs.has(beganOn) && beganOn !== readPushed(run)?.branch;
  const base = into ?? (isThere ? beganOn : usual);
  // This repository may lack the newest commit of a branch. What it fetched of that branch has left all the same.
  const stillThere = [...fetched].filter(([name]) => present.has(name));
  return {
    remote,
    base,
    usual,
    baseTips: [theirs, fetched].flatMap((branches) => branches.get(base) ?? []),
    published: [...present.values(), ...theirs.values(), ...stillThere.map(([, commit]) => commit)],
  };
}
