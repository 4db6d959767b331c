// Why a push was stopped, and what to do about it.

import { existsSync } from "node:fs";
import { isAncestor } from "../adapters/git/remote.ts";
import { resolveName } from "../adapters/git/repository.ts";
import { getBranch } from "../core/head.ts";
import { findLastRewind } from "../core/rewind.ts";
import { getLastIterationNumber, getWorkBranch } from "../core/run.ts";
import { union } from "../core/task.ts";
import type { Leak } from "../engine/leaks.ts";
import type { Objections } from "../engine/outgoing.ts";
import { listSome, pluralize, toOneLine } from "../lib/text.ts";
import { quoteArgument } from "../views/next.ts";
import type { Target } from "./target.ts";
import type { PullRequestProject, Work } from "./work.ts";

const AS_IS = "`ralph-loop pr --as-is`";
const LISTED = 5;

const shorten = (commit: string): string => commit.slice(0, 10);

function describeLeak({ path, commit, source, isInName }: Leak): string {
  const file = path && (isInName ? `the name of ${path}` : path);
  return `${file ?? "the message"}${commit ? ` in commit ${shorten(commit)}` : ""} holds ${source}`;
}

/** The command that takes the run's branch back to before these commits, and keeps the files. */
async function spellReset({ run, repository, workspace }: PullRequestProject, commits: string[]): Promise<string> {
  const oldest = await repository.git.text(["merge-base", "--octopus", ...commits.slice(-100)]);
  const parent = await resolveName(repository.git, `${oldest}^`);
  const reset = parent ? `reset ${shorten(parent)}` : "update-ref -d HEAD";
  if (run.worktree && existsSync(run.workdir)) return `git -C ${quoteArgument(run.worktree.top)} ${reset}`;
  const branch = getWorkBranch(run);
  const isElsewhere = branch && branch !== getBranch(await workspace.head());
  return isElsewhere ? `git switch ${quoteArgument(branch)} && git ${reset}` : `git ${reset}`;
}

async function explainLeaks(project: PullRequestProject, leaks: Leak[]): Promise<string> {
  const { worktree, workdir } = project.run;
  const commits = union(leaks.flatMap(({ commit }) => commit ?? []));
  const remedy =
    commits.length > 0
      ? `Otherwise it must leave the history too: run \`${await spellReset(project, commits)}\`, which keeps the files, and commit them again without it`
      : `Otherwise take it out${worktree && existsSync(workdir) ? ` in ${workdir}` : ""}`;
  return `${listSome(leaks.map(describeLeak), LISTED)}. If that is no secret, push it yourself first. ${remedy}, then run ${AS_IS}.`;
}

async function listCommits({ repository }: PullRequestProject, ids: string[]): Promise<string> {
  const log = ["log", "--no-walk=unsorted", "--no-show-signature", "--format=%h %s", ...ids.slice(0, 3), "--"];
  const subjects = (await repository.git.text(log)).split("\n");
  return `${subjects.join("; ")}${ids.length > 3 ? "; …" : ""}`;
}

/** With a secret in the work, the user's edit may well be the one that took it out. */
function explainFiles({ run }: PullRequestProject, files: string[], hasLeaks: boolean): string {
  const found = `What you have of ${listSome(files, LISTED)} is not what the run left.`;
  if (hasLeaks) return `${found} That command sends your version, unchecked, as a draft.`;
  const rewind = findLastRewind(run);
  const isRewound = rewind?.of !== undefined && rewind.n === getLastIterationNumber(run);
  const back = isRewound ? "Take the rewind back with `ralph-loop rewind back`" : "Take your changes back";
  return `${found} ${back}, or send it unchecked, as a draft, with ${AS_IS}.`;
}

const explainLeft = (left: string[]): string =>
  `The run's change to ${listSome(left, LISTED)} cannot be parted from your own uncommitted work. To send both, run ${AS_IS}.`;

/** The command that pushes the commits from before the run, and none of the run's, to the branch that they are on. */
async function spellPush(
  { run, repository }: PullRequestProject,
  { start }: Work,
  { remote }: Target,
): Promise<string | undefined> {
  const ref = `refs/heads/${run.beganOn}`;
  if (!run.beganOn || !(await isAncestor(repository, start, ref))) return undefined;
  return `git push ${quoteArgument(remote.name)} ${quoteArgument(`${shorten(start)}:${ref}`)}`;
}

async function explainEarlier(
  project: PullRequestProject,
  earlier: string[],
  push: string | undefined,
): Promise<string> {
  const found = `The work builds on ${pluralize(earlier.length, "commit")} that the remote lacks (${await listCommits(project, earlier)}).`;
  return `${found} ${push ? `Push that first with \`${push}\`, or send` : "Send"} it along with ${AS_IS}.`;
}

async function explainLater(project: PullRequestProject, later: string[]): Promise<string> {
  const found = `The branch has ${pluralize(later.length, "commit")} beside the run's work (${await listCommits(project, later)}).`;
  return `${found} Take that off the branch, or send it unchecked, as a draft, with ${AS_IS}.`;
}

/** The message, in one line. It may quote the user's commits, so the caller must mask it. */
export async function explainObjections(
  project: PullRequestProject,
  work: Work,
  target: Target,
  objections: Objections,
): Promise<string> {
  const { leaks, differences: { files = [], left = [], earlier = [], later = [] } = {} } = objections;
  // With a leak, no push by hand is suggested: it would send the secret.
  const push = leaks.length === 0 ? await spellPush(project, work, target) : undefined;
  const parts = [
    "Nothing was pushed.",
    leaks.length > 0 && (await explainLeaks(project, leaks)),
    files.length > 0 && explainFiles(project, files, leaks.length > 0),
    left.length > 0 && explainLeft(left),
    earlier.length > 0 && (await explainEarlier(project, earlier, push)),
    later.length > 0 && (await explainLater(project, later)),
  ];
  return toOneLine(parts.filter(Boolean).join(" "), Number.POSITIVE_INFINITY);
}
