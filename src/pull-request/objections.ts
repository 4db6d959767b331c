// Why a push was stopped, and what to do about it.
import { isAncestor } from "../adapters/git/remote.ts";
import { resolveName } from "../adapters/git/repository.ts";
import { lastRewind } from "../core/rewind.ts";
import { lastIterationNumber, workBranchOf } from "../core/run.ts";
import { union } from "../core/task.ts";
import type { Leak } from "../engine/leaks.ts";
import type { Differences, Objections } from "../engine/outgoing.ts";
import { oneLine, plural, someOf } from "../lib/text.ts";
import { argument } from "../views/next.ts";
import type { Target } from "./target.ts";
import type { Project, Work } from "./work.ts";

const AS_IS = "`ralph-loop pr --as-is`";
const LISTED = 5;

const shorten = (commit: string): string => commit.slice(0, 10);

function describeLeak({ path, commit, source, isInName }: Leak): string {
  const file = path && (isInName ? `the name of ${path}` : path);
  return `${file ?? "the message"}${commit ? ` in commit ${shorten(commit)}` : ""} holds ${source}`;
}

async function explainLeaks({ run, repository }: Project, leaks: Leak[]): Promise<string> {
  const found = `${someOf(leaks.map(describeLeak), LISTED)}.`;
  const place = run.worktree ? ` on the branch ${run.worktree.branch}` : "";
  const ifHarmless = "If it is no secret, push it yourself: what the remote has is not refused.";
  const commits = union(leaks.flatMap(({ commit }) => commit ?? []));
  if (commits.length === 0) {
    const folder = run.worktree ? ` in ${run.workdir}` : "";
    return `${found} Take the secret out${folder}, then run ${AS_IS}. ${ifHarmless}`;
  }
  const oldest = await repository.git.text(["merge-base", "--octopus", ...commits.slice(-100)]);
  const parent = await resolveName(repository.git, `${oldest}^`);
  const undo = parent ? `git reset ${shorten(parent)}` : "git update-ref -d HEAD";
  const branch = place || ` on ${workBranchOf(run) ?? "this HEAD"}`;
  return `${found} A later commit cannot take it back. Run \`${undo}\`${branch}, which keeps the files. Commit them again without the secret, then run ${AS_IS}. ${ifHarmless}`;
}

async function listCommits({ repository }: Project, ids: string[]): Promise<string> {
  const log = ["log", "--no-walk=unsorted", "--no-show-signature", "--format=%h %s", ...ids.slice(0, 3), "--"];
  const subjects = (await repository.git.text(log)).split("\n");
  return `${subjects.join("; ")}${ids.length > 3 ? "; …" : ""}`;
}

function explainFiles({ run }: Project, files: string[]): string {
  const isRewound = lastRewind(run)?.of !== undefined && lastRewind(run)?.n === lastIterationNumber(run);
  const back = isRewound ? "Take the rewind back with `ralph-loop rewind back`" : "Take your changes back";
  return `What you have of ${someOf(files, LISTED)} is not what the run left. ${back}, or send it unchecked, as a draft, with ${AS_IS}.`;
}

async function explainEarlier(
  project: Project,
  { start }: Work,
  { remote }: Target,
  earlier: string[],
): Promise<string> {
  const { beganOn } = project.run;
  const found = `The work builds on ${plural(earlier.length, "commit")} that ${remote.name} lacks (${await listCommits(project, earlier)}).`;
  if (!beganOn || !(await isAncestor(project.repository, start, `refs/heads/${beganOn}`)))
    return `${found} To send that along, run ${AS_IS}.`;
  const command = `git push ${argument(remote.name)} ${argument(`${shorten(start)}:refs/heads/${beganOn}`)}`;
  return `${found} Push that first with \`${command}\`, or send it along with ${AS_IS}.`;
}

async function explainLater(project: Project, later: string[]): Promise<string> {
  const found = `The branch has ${plural(later.length, "commit")} beside the run's work (${await listCommits(project, later)}).`;
  return `${found} Take that off the branch, or send it unchecked, as a draft, with ${AS_IS}.`;
}

/** One line. It may quote the user's commits, so it has yet to be masked. */
export async function explainObjections(
  project: Project,
  work: Work,
  target: Target,
  objections: Objections,
): Promise<string> {
  const { leaks, differences: { files = [], earlier = [], later = [] } = {} } = objections;
  const parts = [
    "Nothing was pushed.",
    leaks.length > 0 && (await explainLeaks(project, leaks)),
    files.length > 0 && explainFiles(project, files),
    earlier.length > 0 && (await explainEarlier(project, work, target, earlier)),
    later.length > 0 && (await explainLater(project, later)),
  ];
  return oneLine(parts.filter(Boolean).join(" "), Number.POSITIVE_INFINITY);
}

/** What the reader of a pull request must know of the differences that the user has sent along. */
export function describeDifferences({ files, later }: Differences): string[] {
  return [
    files.length > 0 && `Changed since the run, and not checked: ${someOf(files, 10)}`,
    later.length > 0 &&
      `The branch has ${plural(later.length, "commit")} beside the run's, which this report does not cover.`,
  ].flatMap((note) => note || []);
}
