// A stopped run's work: as the run left it, and as the user has it now.
import { existsSync } from "node:fs";
import { findRange, readCommits } from "../adapters/git/commits.ts";
import { type Repository, resolveName } from "../adapters/git/repository.ts";
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { getBranch, getCommit } from "../core/head.ts";
import { findTaskInProject } from "../core/rewind.ts";
import { findLastLanded, getWorkBranch, type Run } from "../core/run.ts";
import { union, without } from "../core/task.ts";
import { listPaths } from "../engine/workspace.ts";
import { TRAILER } from "../formats/builds.ts";
import { InputError } from "../lib/errors.ts";

export interface PullRequestProject {
  run: Run;
  repository: Repository;
  workspace: GitWorkspace;
}

/** Paths are from the work folder. */
export interface Work {
  /** The commit that the run began on, and its last own one, which is the same if it made none. */
  start: string;
  landed: string;
  /** The snapshots of `landed`, and of the whole work. */
  base: string;
  tree: string;
  /** All the files of the work, and those in which `tree` goes beyond `landed`. */
  paths: string[];
  uncommitted: string[];
  /** The commit of the run's branch, if that still exists. */
  tip: string | undefined;
  /** The snapshot or commit that has the files as the user sees them. */
  present: string;
}

/** The snapshot to propose, if no commit of the run holds it. Of a backlog or of tries, only what has passed is proposed. */
function findUncommittedTree(run: Run): string | undefined {
  const [task] = run.tasks;
  if (!run.policy.namesTasks && !run.metric && task && (task.step !== "done" || !task.commit))
    return task.files.tree || findLastLanded(run)?.files.tree;
  return run.settings.commit ? undefined : findLastLanded(run)?.files.tree;
}

export const listChanged = async ({ workspace }: PullRequestProject, from: string, to: string): Promise<string[]> =>
  listPaths(await workspace.listVersions(from, to));

async function listCommitted(
  { run, repository, workspace }: PullRequestProject,
  start: string,
  landed: string,
): Promise<string[]> {
  const commits = await readCommits(repository, (await findRange(repository, [landed], [start])).ids);
  // A rebase changes a commit's id, and a hook may change its message.
  const ids = new Set(run.tasks.map(({ commit }) => commit));
  const own = commits.filter(({ id, message }) => ids.has(id) || message.includes(`${TRAILER}: ${run.id}/`));
  return own.flatMap(({ files }) => listPaths(files)).map(workspace.fromTop);
}

/** The work's uncommitted files. A change between two stories of a backlog is the user's own, and is left out. */
async function listUncommitted(project: PullRequestProject, base: string, tree: string): Promise<string[]> {
  const changed = await listChanged(project, base, tree);
  if (!project.run.policy.namesTasks && !project.run.metric) return changed;
  let others = changed;
  for (const { files } of project.run.tasks.filter(({ step, files }) => step === "done" && files.base))
    others = without(others, await listChanged(project, files.base, files.tree));
  return without(changed, others);
}

/** The tip of the run's branch, less the agent's commits for a task that has not landed. Landing would replace those. */
async function findTip({ run, repository }: PullRequestProject): Promise<string | undefined> {
  const branch = getWorkBranch(run);
  const tip = branch && (await resolveName(repository.git, `refs/heads/${branch}`));
  const task = run.policy.ownsCheckout ? findTaskInProject(run) : undefined;
  return task && tip === getCommit(task.files.head) ? getCommit(task.files.baseHead) : tip;
}

/** The files on disk, less the edits of a story that has not passed. If the user has left the branch, its tip. */
async function findPresent(
  project: PullRequestProject,
  { tip, tree, uncommitted }: Omit<Work, "present">,
): Promise<string> {
  const { run, workspace } = project;
  const hasWorktree = run.worktree !== undefined && existsSync(run.workdir);
  const isOnBranch = hasWorktree || getBranch(await workspace.head()) === getWorkBranch(run);
  // Uncommitted work goes along when the user switches branches.
  if (tip && !isOnBranch && (run.worktree || (await workspace.uncommitted(tree, uncommitted, tip)).length === 0))
    return tip;
  const { tree: onDisk } = await workspace.snapshot();
  const story = run.policy.namesTasks && findTaskInProject(run)?.files;
  if (!story) return onDisk;
  const unfinished = await listChanged(project, story.base, story.tree);
  return workspace.take(onDisk, story.base, without(unfinished, await listChanged(project, story.tree, onDisk)));
}

export async function findWork(project: PullRequestProject): Promise<Work> {
  const { run, repository } = project;
  const committed = run.tasks.filter(({ commit }) => commit).sort((a, b) => a.landing.landedAs - b.landing.landedAs);
  const last = committed.at(-1);
  const start = getCommit(run.firstHead ?? "");
  const landed = last?.commit ?? start;
  // A follow-up's work lies on top of what has been committed.
  const base = last?.files.tree ?? run.base ?? "";
  const left = findUncommittedTree(run) ?? base;
  const uncommitted = left === base ? [] : await listUncommitted(project, base, left);
  if (!last && uncommitted.length === 0)
    throw new InputError("The run has no work to propose. See `ralph-loop report`.");
  if (!landed) throw new InputError("The run began before the first commit. Commit and push its work by hand.");
  if (!(await resolveName(repository.git, `${landed}^{commit}`)))
    throw new InputError("The run's commits are no longer in the repository. Push the work by hand.");
  const tree = await project.workspace.take(base, left, uncommitted);
  const paths = union(await listCommitted(project, start, landed), uncommitted);
  const work = { start, landed, base, tree, paths, uncommitted, tip: await findTip(project) };
  return { ...work, present: await findPresent(project, work) };
}
