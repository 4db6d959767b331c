// Reads commits for the builds in them. Only plumbing is used, which the user's settings do not alter.
import { type Build, readTrailers, TRAILER } from "../../formats/builds.ts";
import { groupBy } from "../../lib/collections.ts";
import { type Git, terminateLines, toLiteralPathspec } from "../git/run.ts";
import { readEdits, summariseEdits } from "./edits.ts";
import type { MergeSide, TracedCommit } from "./trace.ts";

/** Of a longer history, the newest commits are read. */
const PATCH_LIMIT = 128 << 20;

interface LoggedCommit extends TracedCommit {
  id: string;
  parents: string[];
}

/** A commit whose message names a build. `source` is the ref by which it was reached. */
export interface Mention extends Pick<Build, "key" | "story"> {
  commit: string;
  source: string;
}

/** Oldest first. Revisions that do not exist are passed over. */
export async function listMentions(git: Git, revisions: readonly string[]): Promise<Mention[]> {
  const flags = ["--stdin", "--reverse", "--fixed-strings", `--grep=${TRAILER}: `, "--format=%H %S%n%B"];
  const entries = await git.list(["log", "-z", "--no-show-signature", "--ignore-missing", ...flags], {
    input: terminateLines(revisions),
  });
  return entries.flatMap((entry) => {
    const [, commit = "", source = ""] = /^(\w+) (.*)/.exec(entry) ?? [];
    return readTrailers(entry).map((trailer) => ({ ...trailer, commit, source }));
  });
}

/**
 * Those of the commits that the repository has, in the same order. A merge has no edits, unless its id is followed by
 * the parent to compare it with.
 */
async function readCommits(git: Git, ids: readonly string[]): Promise<LoggedCommit[]> {
  if (ids.length === 0) return [];
  const flags = ["--stdin", "--root", "--always", "-p", "-U0", "--full-index", "--format=%x00%H %P%n%B%n%x00"];
  const { stdout } = await git.attempt(["diff-tree", ...flags], { input: terminateLines(ids), limit: PATCH_LIMIT });
  // No line of a message or a patch begins with a zero byte.
  const parts = `\n${stdout.toString("utf8")}`.split("\n\0");
  const commits: LoggedCommit[] = [];
  for (let at = 1; at < parts.length; at += 2) {
    const [, id = "", listed = "", message = ""] = /^(\w+) ([^\n]*)\n(.*)/s.exec(parts[at] ?? "") ?? [];
    const parents = listed.split(" ").filter(Boolean);
    commits.push({ id, parents, message, files: readEdits(parts[at + 1] ?? "") });
  }
  return commits;
}

/** Gives a function that lists a commit and all that it builds on, among those that the revisions give. */
async function readAncestry(git: Git, revisions: readonly string[]): Promise<(commit: string) => Set<string>> {
  const listed = await git.text(["rev-list", "--ignore-missing", "--stdin", "--parents"], {
    input: terminateLines(revisions),
  });
  const parents = new Map<string, string[]>();
  for (const row of listed.split("\n")) {
    const [id = "", ...ids] = row.split(" ");
    parents.set(id, ids);
  }
  return (commit) => {
    // The set grows as it is walked.
    const ancestors = new Set([commit]);
    for (const id of ancestors) for (const parent of parents.get(id) ?? []) ancestors.add(parent);
    return ancestors;
  };
}

/** Gives each merge among the commits its sides. */
async function addMergeSides(git: Git, revisions: readonly string[], commits: LoggedCommit[]): Promise<TracedCommit[]> {
  const merges = commits.filter(({ parents }) => parents.length > 1);
  if (merges.length === 0) return commits;
  const pairs = merges.flatMap(({ id, parents }) => parents.map((parent) => `${id} ${parent}`));
  const comparisons = groupBy(await readCommits(git, pairs), ({ id }) => id);
  const listAncestors = await readAncestry(git, revisions);
  function toSide({ files, parents: [parent = ""] }: LoggedCommit): MergeSide {
    let ancestors: Set<string> | undefined;
    return {
      files,
      contains(commit) {
        ancestors ??= listAncestors(parent);
        return ancestors.has(commit);
      },
    };
  }
  return commits.map((commit) => {
    if (commit.parents.length < 2) return commit;
    const sides = (comparisons.get(commit.id) ?? []).map(toSide);
    // Beyond the limit on patches a side may be missing, and the others would then mislead.
    return { ...commit, sides: sides.length === commit.parents.length ? sides : [] };
  });
}

/** The commits that touch a file of the builds, oldest first. */
export async function readHistory(
  git: Git,
  revisions: readonly string[],
  builds: readonly Build[],
): Promise<TracedCommit[]> {
  const paths = [...new Set(builds.flatMap((build) => build.paths))];
  if (paths.length === 0) return [];
  const flags = ["--ignore-missing", "--stdin", "--full-history", "--date-order"];
  const listed = await git.text(["rev-list", ...flags], {
    input: terminateLines([...revisions, "--", ...paths.map(toLiteralPathspec)]),
  });
  const commits = await readCommits(git, listed.split("\n").filter(Boolean));
  return (await addMergeSides(git, revisions, commits)).reverse();
}

/** The edits to tracked files, as if they were a commit. */
export async function readUncommitted(git: Git): Promise<TracedCommit> {
  const { stdout } = await git.attempt(["diff-index", "-p", "-U0", "--full-index", "HEAD", "--"], {
    limit: PATCH_LIMIT,
  });
  return { message: "", files: readEdits(stdout.toString("utf8")) };
}

type Unread = Omit<Build, "paths" | "edits" | "removedLines">;

/** Adds to each build the edits of its commit. A build whose commit is gone gets none, and is known only by its key. */
export async function addEdits(git: Git, builds: readonly Unread[]): Promise<Build[]> {
  const ids = [...new Set(builds.flatMap(({ commit }) => commit ?? []))];
  const commits = new Map((await readCommits(git, ids)).map((commit) => [commit.id, commit]));
  return builds.map((build) => {
    const commit = commits.get(build.commit ?? "");
    return { ...build, parent: commit?.parents[0] ?? build.parent, ...summariseEdits(commit?.files ?? []) };
  });
}
