// Which commit stands for a run in a pull request, and under which name it is pushed.
import { join } from "node:path";
import * as z from "zod";
import { readText, replaceFile } from "../adapters/disk/files.ts";
import { commitTree } from "../adapters/git/commit-apart.ts";
import { isAncestor } from "../adapters/git/remote.ts";
import { type Repository, resolveName } from "../adapters/git/repository.ts";
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { runFolder } from "../adapters/store/runs.ts";
import { commitOf } from "../core/head.ts";
import { lastLanded, type Run, workBranchOf } from "../core/run.ts";
import { pathsOf } from "../engine/workspace.ts";
import { slug } from "../formats/slug.ts";
import { InputError } from "../lib/errors.ts";
import { parseJson } from "../lib/json.ts";
import { plural, someOf } from "../lib/text.ts";

/** Nothing is ever pushed to these, nor to the branch that the pull request is for. */
const SHARED_BRANCH = /^(main|master|trunk|develop|dev|release([/-].*)?)$/;

/** What was last pushed. `isApart` says that the commit is on no local branch. */
export const pushedSchema = z.object({
  version: z.literal(1),
  branch: z.string(),
  commit: z.string(),
  isApart: z.boolean(),
});
const pushedFile = (run: Run): string => join(runFolder(run), "pushed.json");

interface Proposal {
  branch: string;
  /** The work is uncommitted, so it needs a commit made apart: on no local branch, and without the user's index. */
  isApart: boolean;
  /** Makes that commit, if one is needed. Gives what is to be pushed, and what a reader must know of it. */
  make(): Promise<{ commit: string; isApart: boolean; notes: string[] }>;
}

interface Context {
  run: Run;
  repository: Repository;
  workspace: GitWorkspace;
  title: string;
  /** The default branch, and the one that the pull request is for. */
  shared: readonly string[];
}

/** The snapshot to propose, if no commit of the run holds it. Of a backlog, only what has passed is proposed. */
function uncommittedTree(run: Run): string | undefined {
  const [task] = run.tasks;
  if (!run.policy.namesTasks && task && (task.step !== "done" || !task.commit))
    return task.files.tree || lastLanded(run)?.files.tree;
  return run.settings.commit ? undefined : lastLanded(run)?.files.tree;
}

export const proposedTree = (run: Run): string | undefined => uncommittedTree(run) ?? lastLanded(run)?.files.tree;

/** Commits that are neither the run's nor its marks in the story file. */
async function laterCommits({ git }: Repository, last: string, tip: string, own: readonly string[]): Promise<string[]> {
  const others = own.filter((path) => !path.startsWith("../")).map((path) => `:(exclude,literal)${path}`);
  const count = Number(await git.text(["rev-list", "--count", `${last}..${tip}`, "--", ".", ...others]));
  return count > 0
    ? [`The branch has ${plural(count, "commit")} from after the run, which this report does not cover.`]
    : [];
}

export async function proposalOf({ run, repository, workspace, title, shared }: Context): Promise<Proposal> {
  const local = workBranchOf(run);
  const tip = local && (await resolveName(repository.git, `refs/heads/${local}`));
  const earlier = parseJson(pushedSchema, readText(pushedFile(run)));
  const landed = run.tasks.filter(({ commit }) => commit).sort((a, b) => a.landing.landedAs - b.landing.landedAs);
  const last = landed.at(-1);
  // A follow-up's work lies on top of what has been committed.
  const [base, head] = last ? [last.files.tree, `${last.commit}\nHEAD`] : [run.base ?? "", run.firstHead ?? ""];
  const tree = uncommittedTree(run);
  const changed = tree ? pathsOf(await workspace.changes(base, tree)) : [];
  if (!last && changed.length === 0) throw new InputError("The run has no work to propose. See `ralph-loop report`.");
  if (!commitOf(head)) throw new InputError("The run began before the first commit. Commit and push its work by hand.");
  const isInTip = Boolean(tip && (!last?.commit || (await isAncestor(repository, last.commit, tip))));
  const isShared = !local || SHARED_BRANCH.test(local) || shared.includes(local);
  // On a shared branch, work that the user has committed by hand may lie among commits that are not for this pull request.
  const isApart =
    tree !== undefined &&
    changed.length > 0 &&
    !(tip && !isShared && (await workspace.uncommitted(tree, changed, tip)).length === 0);
  if (!isApart && !isInTip && !(await resolveName(repository.git, `${commitOf(head)}^{commit}`)))
    throw new InputError("The run's commits are no longer in the repository. Push the work by hand.");
  const ownName = local && !isShared && (run.worktree || (!isApart && isInTip));
  const branch = earlier?.branch ?? (ownName ? local : `ralph/${slug(title, 30) || "run"}-${run.id.slice(-4)}`);
  if (shared.includes(branch)) throw new InputError(`${branch} holds the run's work. Name another branch with --into.`);

  async function own(): Promise<{ commit: string; notes: string[] }> {
    const made = isApart && tree ? await workspace.commitApart({ base, tree, head, title }) : undefined;
    const left = `Not in this pull request, as the run's change to them cannot be parted from uncommitted work: ${someOf(made?.left ?? [], 10)}`;
    if (made) return { commit: made.commit, notes: made.left.length > 0 ? [left] : [] };
    // A shared branch may have moved on with other people's work.
    if (!tip || !isInTip || (last && !ownName)) return { commit: commitOf(head), notes: [] };
    const ownFiles = [...run.policy.ownFiles, ...changed].map((path) => repository.prefix + path);
    return { commit: tip, notes: await laterCommits(repository, commitOf(head), tip, ownFiles) };
  }

  return {
    branch,
    isApart,
    async make() {
      const { commit, notes } = await own();
      if (!earlier?.isApart || (await isAncestor(repository, earlier.commit, commit)))
        return { commit, isApart, notes };
      // The remote has our earlier commit, which no branch here holds. The new one follows it, so nothing is forced.
      const [now = "", then] = await Promise.all(
        [commit, earlier.commit].map((id) => resolveName(repository.git, `${id}^{tree}`)),
      );
      if (then === undefined) return { commit, isApart, notes };
      const parents = [earlier.commit, isApart ? commitOf(head) : commit];
      const isNew = !(await isAncestor(repository, parents[1] ?? "", earlier.commit));
      const next =
        now === then && !isNew
          ? earlier.commit
          : await commitTree(repository, now, parents.slice(0, isNew ? 2 : 1), title);
      return { commit: next, isApart: true, notes };
    },
  };
}

export function notePushed(run: Run, pushed: Omit<z.infer<typeof pushedSchema>, "version">): void {
  replaceFile(pushedFile(run), JSON.stringify({ version: 1, ...pushed }));
}
