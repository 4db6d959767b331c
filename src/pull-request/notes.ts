// What the reader of a pull request must know, beside the run's report.
import { findRange } from "../adapters/git/commits.ts";
import { isSource } from "../checks/by-products.ts";
import { without } from "../core/task.ts";
import type { PushDifferences } from "../engine/outgoing.ts";
import { listSome, pluralize } from "../lib/text.ts";
import type { Proposal } from "./proposal.ts";
import type { Target } from "./target.ts";
import { listChanged, type PullRequestProject, type Work } from "./work.ts";

/** The user's own uncommitted source, which the checks had and the pull request lacks. */
async function listUnsent(project: PullRequestProject, work: Work, { commit }: Proposal): Promise<string[]> {
  const changed = await listChanged(project, work.landed, work.tree);
  const beside = without(changed, [...work.paths, ...project.run.policy.ownFiles]);
  return project.workspace.uncommitted(work.tree, beside.filter(isSource), commit);
}

/** Each way in which the pull request is not what was checked. If there is any, it opens as a draft. */
export async function describeDeviations(
  project: PullRequestProject,
  work: Work,
  proposal: Proposal,
  { files, left, later }: PushDifferences,
): Promise<string[]> {
  const unsent = await listUnsent(project, work, proposal);
  return [
    files.length > 0 && `Changed since the run, and not checked: ${listSome(files, 10)}`,
    left.length > 0 && `Not in this pull request, as no commit here can hold them: ${listSome(left, 10)}`,
    later.length > 0 &&
      `The branch has ${pluralize(later.length, "commit")} beside the run's, which this report does not cover.`,
    unsent.length > 0 &&
      `The checks also ran on uncommitted work in ${pluralize(unsent.length, "source file")}, which this pull request lacks.`,
  ].flatMap((note) => note || []);
}

/** A note if the pull request also holds commits from before the run, because its target lacks them. */
export async function describeEarlier(
  { repository }: PullRequestProject,
  { start }: Work,
  { baseTips }: Target,
): Promise<string[]> {
  const count = baseTips.length > 0 ? (await findRange(repository, [start], baseTips)).ids.length : 0;
  if (count === 0) return [];
  return [`The branch has ${pluralize(count, "commit")} from before the run, which this report does not cover.`];
}
