// The commit that a backlog's branch begins at: the user's last one, with the unmerged work that the run builds on.
import { listNamedRefs, shortenRef } from "../../adapters/builds/locate.ts";
import { readText } from "../../adapters/disk/files.ts";
import { readOutgoingSecrets } from "../../adapters/disk/known-secrets.ts";
import { mergeTrees } from "../../adapters/git/combine.ts";
import { commitTree } from "../../adapters/git/commit-apart.ts";
import { isAncestor } from "../../adapters/git/remote.ts";
import type { Repository } from "../../adapters/git/repository.ts";
import { getTotalFile } from "../../adapters/store/runs.ts";
import type { Run } from "../../core/run.ts";
import { clearMerge } from "../../engine/outgoing.ts";
import { findRunId } from "../../formats/builds.ts";
import { totalSchema } from "../../formats/total.ts";
import { InputError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/json.ts";
import { listSome } from "../../lib/text.ts";
import type { OpenBranch } from "./progress.ts";
import { readRemaining } from "./remaining.ts";

interface StartCommit {
  start: string;
  warnings: string[];
}

/** The branch's tip, without the commits that an agent made for a story that it did not finish. */
async function findProvenTip({ directory }: Run, { git }: Repository, { ref, waiting }: OpenBranch): Promise<string> {
  const tip = await git.text(["rev-parse", ref]);
  const totals = [...new Set(waiting.map(findRunId))].map((id) =>
    parseJson(totalSchema, readText(getTotalFile({ directory, id }))),
  );
  const commits = totals.map((total) => total?.unproven?.commits).find((each) => each?.last === tip);
  return commits?.parent ?? tip;
}

/** Whether the user has changed the story file on their own branch since `commit` parted from it. */
export async function hasNewerPlan({ git }: Repository, commit: string, plan: string): Promise<boolean> {
  const { stdout } = await git.attempt(["diff", "--name-only", "-z", "--no-renames", `${commit}...HEAD`, "--"]);
  return stdout.toString("utf8").split("\0").includes(plan);
}

/** Nothing is changed, but a merge commit may be made that no branch holds yet. */
export async function chooseStartCommit(run: Run, repository: Repository, head: string): Promise<StartCommit> {
  const { plan = "" } = run.modeData;
  const chosen: StartCommit = { start: head, warnings: [] };
  let hasTakenBranch = false;
  // The latest branch comes first, as it mostly holds the earlier ones.
  for (const branch of (await readRemaining(run)).buildsOn.toReversed()) {
    const name = shortenRef(branch.ref);
    const theirs = await findProvenTip(run, repository, branch);
    const ours = chosen.start;
    const base = await repository.git.probe(["merge-base", ours, theirs]);
    if (base === theirs) continue;
    // In the checkout the story file's branch is the user's to merge into, unless it lacks their plan.
    const isLeftAlone = !run.settings.worktree && !hasTakenBranch && !(await hasNewerPlan(repository, theirs, plan));
    const merged =
      base && base !== ours && !isLeftAlone && (await mergeTrees(repository, { base, ours, theirs }, plan));
    if (merged && "tree" in merged) {
      const secrets = await readOutgoingSecrets(run, run.directory);
      const merge = { tree: merged.tree, parents: [ours, theirs], title: `Merge ${name}` };
      chosen.start = await commitTree(repository, clearMerge(secrets, merge));
    } else if (merged && hasTakenBranch) {
      throw new InputError(
        `The run would build on ${name}, which conflicts with other unmerged work in ${listSome(merged.conflicts, 5)}. Merge or delete that branch first.`,
      );
    } else {
      chosen.start = theirs;
      if (merged)
        chosen.warnings.push(
          `Your branch conflicts with ${name} in ${listSome(merged.conflicts, 5)}, so the run starts from ${name}, without your later commits.`,
        );
    }
    hasTakenBranch = true;
  }
  return chosen;
}

/** Whether a branch of that name can begin at `start` and leave no commit behind, here or on a remote. */
export async function canContinueBranch(repository: Repository, name: string, start: string): Promise<boolean> {
  for (const ref of await listNamedRefs(repository, name))
    if (!(await isAncestor(repository, ref, start))) return false;
  return true;
}
