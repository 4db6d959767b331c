// Where a pull request goes, and what is there already.
import type { Forge, GitHub, HostedRepository } from "../adapters/git/github.ts";
import { askForBranches, findPushRemote, listFetched, type Remote } from "../adapters/git/remote.ts";
import type { Repository } from "../adapters/git/repository.ts";
import { getWorkBranch, type Run } from "../core/run.ts";
import { InputError } from "../lib/errors.ts";
import { findFork, findUpstream } from "./head.ts";
import { readPushed } from "./pushed.ts";

export interface Target {
  remote: Remote;
  /** The repository that the push goes to, if that is a fork of the one to merge into. */
  fork: HostedRepository | undefined;
  /** The branch to merge into, and the repository's default one. Empty if unknown. */
  base: string;
  usual: string;
  /** The commit of `base`, as it is and as it was last fetched. */
  baseTips: string[];
  /** The commits of the branches that have left this machine already. */
  published: string[];
}

export const chooseRemote = (run: Run, repository: Repository): Promise<Remote> =>
  findPushRemote(repository, getWorkBranch(run) ?? "");

interface Choices {
  remote: Remote;
  github: GitHub;
  /** Absent in a dry run, which knows only what was last fetched. */
  forge: Forge | undefined;
  into: string | undefined;
}

/** Throws where GitHub would refuse the pull request, so that nothing is pushed in vain. */
export async function findTarget(run: Run, repository: Repository, choices: Choices): Promise<Target> {
  const { remote, github, forge, into } = choices;
  if (forge?.isArchived)
    throw new InputError(
      `${forge.nameWithOwner} is archived, and takes no pull request. Name another target with \`gh repo set-default\`.`,
    );
  const fork = forge && (await findFork(github, forge, remote));
  const fetched = await listFetched(repository, remote.name);
  const answered = forge && (await askForBranches(repository, remote.name));
  const present = answered ?? fetched;
  // From a fork, the pull request goes to another repository than the push.
  const upstream = fork && (await findUpstream(github, forge, repository));
  const theirs = upstream ? await listFetched(repository, upstream) : present;
  const hasBranch = async (name: string) => (fork ? github.hasBranch(forge, name) : present.has(name));

  const remoteHead = await repository.git.probe(["symbolic-ref", "-q", "--short", `refs/remotes/${remote.name}/HEAD`]);
  const usual = forge?.defaultBranchRef?.name ?? remoteHead?.slice(remote.name.length + 1) ?? "";
  const { beganOn } = run;
  const goesBack = !into && beganOn && beganOn !== readPushed(run)?.branch && (await hasBranch(beganOn));
  const base = into ?? (goesBack ? beganOn : usual);
  if (forge && !base)
    throw new InputError(`${forge.nameWithOwner} has no branch to merge into. Push your main branch first.`);
  if (into && answered && !(await hasBranch(into)))
    throw new InputError(`--into: ${forge.nameWithOwner} has no branch ${into}. Name another, or push that one first.`);
  // We may not have fetched a branch's newest commit. The commits that we did fetch are published too.
  const stillThere = [...fetched].filter(([name]) => present.has(name));
  return {
    remote,
    fork,
    base,
    usual,
    baseTips: [theirs, fetched].flatMap((branches) => branches.get(base) ?? []),
    published: [...present.values(), ...theirs.values(), ...stillThere.map(([, commit]) => commit)],
  };
}
