// Which commit stands for a run in a pull request, and how that differs from what the run left and the user now has.
import { findRange, readCommits } from "../adapters/git/commits.ts";
import { resolveName } from "../adapters/git/repository.ts";
import { getWorkBranch } from "../core/run.ts";
import { union, without } from "../core/task.ts";
import type { PushDifferences } from "../engine/outgoing.ts";
import type { Target } from "./target.ts";
import { listChanged, type PullRequestProject, type Work } from "./work.ts";

/** Branches that people share. Nothing is ever pushed to one, nor to the pull request's target. */
const SHARED_BRANCH = /^(main|master|trunk|develop|dev|release([/-].*)?)$/;

export interface Proposal {
  commit: string;
  /** For uncommitted work: the tree of one more commit, which is made on no local branch and with no hook. */
  tree?: string | undefined;
  /** Changed files that cannot be parted from the user's own uncommitted work. */
  left: string[];
}

/** The run's branch, unless that is a shared branch. */
export function findOwnBranch({ run }: PullRequestProject, { base, usual }: Target): string | undefined {
  const branch = getWorkBranch(run);
  return branch && !SHARED_BRANCH.test(branch) && branch !== base && branch !== usual ? branch : undefined;
}

/** Proposes `commit`, with the change from `base` to `tree` on top. */
async function addChange(project: PullRequestProject, commit: string, base: string, tree: string): Promise<Proposal> {
  const { repository, workspace } = project;
  const apart = await workspace.buildTreeApart({ base, tree, head: commit });
  const isNew = apart?.tree !== (await resolveName(repository.git, `${commit}^{tree}`));
  return { commit, tree: isNew ? apart?.tree : undefined, left: apart?.left ?? [] };
}

/** The work as the run left it. On a shared branch it may lie among commits that are not for this pull request. */
export async function proposeAsLeft(project: PullRequestProject, work: Work, target: Target): Promise<Proposal> {
  const { tip, landed, base, tree, uncommitted } = work;
  const own = findOwnBranch(project, target) && tip;
  if (own && (await project.workspace.uncommitted(tree, uncommitted, own)).length === 0)
    return { commit: own, left: [] };
  return uncommitted.length > 0 ? addChange(project, landed, base, tree) : { commit: landed, left: [] };
}

/** The work as the user has it now. It builds on no commit that they have taken off the branch. */
export async function proposeAsIs(project: PullRequestProject, work: Work, target: Target): Promise<Proposal> {
  const { run, repository, workspace } = project;
  const { tip, start, landed } = work;
  const kept = tip && (findOwnBranch(project, target) ? tip : await repository.git.probe(["merge-base", landed, tip]));
  const commit = kept ?? landed;
  const addFrom = async (base: string): Promise<Proposal> =>
    addChange(project, commit, base, await workspace.take(base, work.present, work.paths));
  // What the user had uncommitted before the run stays out, unless the work cannot be parted from it.
  const base = await workspace.take(run.base ?? commit, commit, await listChanged(project, start, commit));
  const parted = await addFrom(base);
  return parted.left.length > 0 ? addFrom(await workspace.take(base, commit, parted.left)) : parted;
}

/** The work's files that are not the same in what the run left, what the user has and what would be sent. */
async function listEdited(project: PullRequestProject, work: Work, proposal: Proposal): Promise<string[]> {
  const { workspace } = project;
  const isApart = proposal.tree !== undefined || proposal.left.length > 0;
  const committed = isApart ? without(work.paths, work.uncommitted) : work.paths;
  const apart = new Set(without(work.paths, committed));
  return union(
    (await listChanged(project, work.tree, work.present)).filter((path) => apart.has(path)),
    await workspace.uncommitted(work.present, committed, proposal.commit),
    await workspace.uncommitted(work.tree, committed, proposal.commit),
  );
}

/** Commits since the start that change more than the work's files and the story file. */
async function listLater(
  { run, repository, workspace }: PullRequestProject,
  work: Work,
  commit: string,
  target: Target,
): Promise<string[]> {
  const { ids } = await findRange(repository, [commit], [work.start, ...target.baseTips]);
  const own = new Set([...work.paths, ...run.policy.ownFiles]);
  const commits = await readCommits(repository, ids);
  return commits.filter(({ files }) => files.some(({ path }) => !own.has(workspace.fromTop(path)))).map(({ id }) => id);
}

export async function findDifferences(
  project: PullRequestProject,
  work: Work,
  proposal: Proposal,
  target: Target,
): Promise<PushDifferences> {
  const { repository } = project;
  const sent = new Set((await findRange(repository, [proposal.commit], target.published)).ids);
  const beforeTheRun = (await findRange(repository, [work.start], target.published)).ids;
  return {
    files: await listEdited(project, work, proposal),
    left: proposal.left,
    earlier: beforeTheRun.filter((id) => sent.has(id)),
    later: await listLater(project, work, proposal.commit, target),
  };
}
