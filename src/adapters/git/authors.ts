// Tells the commits of a run's agent from the user's. An agent's have the committer below. Where a host keeps our
// variables from the agent, a commit is the agent's if one of its commands gave that message.
import { join } from "node:path";
import * as z from "zod";
import { getCommit } from "../../core/head.ts";
import { TRAILER } from "../../formats/builds.ts";
import { appendJsonLines, readJsonLines } from "../records/json-lines.ts";
import { resolveName } from "./repository.ts";
import { type Git, terminateLines } from "./run.ts";

export const AGENTS_IDENTITY = { GIT_COMMITTER_NAME: "Ralph agent" };
/** In a reflog, marks our own moves of HEAD. The commits that these leave have been landed or saved as a patch. */
export const OUR_MOVE = "ralphproof";

export interface Commit {
  commit: string;
  subject: string;
  parents: string[];
  committer: string;
  /** Ralph made the commit, for a task. */
  isLanding: boolean;
}

const commandSchema = z.object({ version: z.literal(1), text: z.string() });
const getCommandsFile = (folder: string): string => join(folder, "commit-commands.jsonl");

/** `text` is a tool call of the agent's. `folder` is where the run keeps its snapshots. */
export function noteCommand(folder: string, text: string): void {
  if (/\bgit\b[^;&|]*\bcommit\b/.test(text)) appendJsonLines(getCommandsFile(folder), [{ version: 1, text }]);
}

/** The commits that these revisions give, newest first. */
async function listCommits(git: Git, revisions: readonly string[], flags: string[]): Promise<Commit[]> {
  const format = `--format=%H%n%s%n%P%n%cn%n%(trailers:key=${TRAILER})`;
  const args = ["log", "-z", "--no-show-signature", "--ignore-missing", "--stdin", format, ...flags];
  const entries = await git.list(args, { input: terminateLines(revisions) });
  return entries.map((entry) => {
    const [commit = "", subject = "", parents = "", committer = "", trailer] = entry.split("\n");
    return { commit, subject, parents: parents.split(" ").filter(Boolean), committer, isLanding: Boolean(trailer) };
  });
}

/** Gives a test of whether a commit is the agent's. Quotes and escapes differ between a command and its message. */
export function judgeCommits(folder: string): (commit: Commit) => boolean {
  const removeQuotes = (text: string): string => text.replace(/[\\"'`]/g, "");
  const commands = readJsonLines(getCommandsFile(folder), commandSchema).map(({ text }) => removeQuotes(text));
  return ({ committer, subject }) =>
    committer === AGENTS_IDENTITY.GIT_COMMITTER_NAME ||
    (subject !== "" && commands.some((command) => command.includes(removeQuotes(subject))));
}

/** The commits that the branch of `head` has gained since, newest first. */
export async function listCommitsSince(git: Git, head: string): Promise<Commit[]> {
  const tip = await resolveName(git, head.split("\n")[1]);
  const base = getCommit(head);
  return !tip || tip === base ? [] : listCommits(git, [tip, ...(base ? [`^${base}`] : [])], ["--first-parent"]);
}

/** The commits that `revisions` give and no ref has. */
export const listUnreachable = (git: Git, revisions: readonly string[]): Promise<Commit[]> =>
  listCommits(git, revisions, ["--not", "--all"]);

/** The tips of the commits that only this worktree's reflog knows, and that we did not take off ourselves. */
export async function findAbandoned(git: Git): Promise<Commit[]> {
  const flags = ["--walk-reflogs", "--no-show-signature", "--format=%H %gs"];
  const { stdout } = await git.attempt(["log", ...flags, "HEAD", "--"]);
  const moves = stdout.toString("utf8").split("\n").filter(Boolean);
  const isOurs = (move = ""): boolean => move.slice(move.indexOf(" ") + 1).startsWith(OUR_MOVE);
  const revisions = moves.map((move, at) => (isOurs(moves[at - 1]) ? "^" : "") + move.slice(0, move.indexOf(" ")));
  const commits = new Set(revisions).size > 1 ? await listUnreachable(git, revisions) : [];
  const parents = new Set(commits.flatMap((commit) => commit.parents));
  return commits.filter(({ commit, isLanding }) => !parents.has(commit) && !isLanding);
}
