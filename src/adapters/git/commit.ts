// Runs `git commit` as the user would, so that their hooks and signing apply, and finds out who refused.
import { rmSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { getCommit } from "../../core/head.ts";
import type { Cleared } from "../../engine/outgoing.ts";
import type { CommitRefusal, CommitRequest, CommitWords } from "../../engine/workspace.ts";
import { TRAILER } from "../../formats/builds.ts";
import { type CommitMessage, listCommitMessages } from "../../formats/commit-message.ts";
import { toPrintable } from "../../lib/text.ts";
import { CANNOT_RUN } from "../process/missing-command.ts";
import { readJsonLines } from "../records/json-lines.ts";
import { findConfinement } from "../sandbox/confinement.ts";
import { adoptCommit, withRehearsal } from "./rehearsal.ts";
import { type Repository, resolveName } from "./repository.ts";
import { type Git, type GitResult, openGit, toLiteralPathspec } from "./run.ts";

/** The author and committer where git knows of none. */
const NAME = "Ralph";
const EMAIL = "ralph@localhost";
const RECENT_COMMITS = 30;

interface ClearedCommit extends CommitRequest {
  words: Cleared<CommitWords>;
}

const traceSchema = z.object({
  event: z.enum(["child_start", "child_exit"]),
  sid: z.string(),
  child_id: z.number(),
  hook_name: z.string().optional(),
  code: z.number().optional(),
});

const joinOutput = ({ stdout, stderr, code }: GitResult): string =>
  toPrintable(stdout.toString("utf8") + stderr).trim() || `exit code ${code}`;

/** The hook that failed, by git's own trace. Git commands that a hook runs write there too, under other session ids. */
function findFailedHook(trace: string): { name: string; code: number } | undefined {
  const all = readJsonLines(trace, traceSchema);
  const events = all.filter(({ sid }) => sid === all[0]?.sid);
  for (const { child_id: id, hook_name: name } of events) {
    const code = name && events.find((exit) => exit.event === "child_exit" && exit.child_id === id)?.code;
    if (name && code) return { name, code };
  }
  return undefined;
}

export async function findIdentity(git: Git): Promise<NodeJS.ProcessEnv> {
  if ((await git.attempt(["var", "GIT_COMMITTER_IDENT"])).code === 0) return {};
  return { GIT_AUTHOR_NAME: NAME, GIT_AUTHOR_EMAIL: EMAIL, GIT_COMMITTER_NAME: NAME, GIT_COMMITTER_EMAIL: EMAIL };
}

/** The subjects of the recent commits, merges apart, and whether most of those commits are signed off. */
export async function readConvention(git: Git, hasCommit: boolean): Promise<{ subjects: string[]; signOff: boolean }> {
  const format = "--format=%s%n%(trailers:key=Signed-off-by)";
  const log = ["log", "-z", `-${RECENT_COMMITS}`, "--no-merges", "--no-show-signature", format];
  const entries = (hasCommit ? await git.list(log) : []).map((entry) => entry.trim().split("\n"));
  return {
    subjects: entries.map(([subject = ""]) => subject),
    signOff: 2 * entries.filter((lines) => lines.length > 1).length > entries.length,
  };
}

/** Commits the index, with the first message that the hooks accept. Git's trace is written to `folder`. */
async function commitWithHooks(
  git: Git,
  { words, key, head, signal }: ClearedCommit,
  folder: string,
): Promise<CommitRefusal | undefined> {
  const trace = join(folder, "commit-trace.jsonl");
  const [identity, { subjects, signOff }] = await Promise.all([
    findIdentity(git),
    readConvention(git, !head.startsWith("\n")),
  ]);
  async function commitAs({ subject, body }: CommitMessage): Promise<GitResult> {
    rmSync(trace, { force: true });
    const paragraphs = [subject, [body, `${TRAILER}: ${key}`].filter(Boolean).join("\n")];
    const args = ["commit", "-q", "--cleanup=whitespace", ...paragraphs.map((text) => `--message=${text}`)];
    const env = { ...identity, GIT_TRACE2_EVENT: trace };
    return git.attempt(signOff ? [...args, "--signoff"] : args, { env, signal });
  }

  let first: CommitRefusal | undefined;
  for (const message of listCommitMessages(words, subjects)) {
    const result = await commitAs(message);
    if (result.code === 0) return undefined;
    const hook = findFailedHook(trace);
    const aboutFiles = hook?.name === "pre-commit" && !CANNOT_RUN.includes(hook.code);
    const refusal = {
      aboutFiles,
      output: hook ? `the ${hook.name} hook says: ${joinOutput(result)}` : joinOutput(result),
    };
    if (hook?.name !== "commit-msg" || signal.aborted) return refusal;
    first ??= { ...refusal, output: `${refusal.output}\nThe message was: ${message.subject}` };
  }
  return first;
}

/**
 * Commits the index, and says who refused if anyone did. In a sandboxed run the hooks run on a stand-in for the
 * repository (rehearsal.ts), and the commit that they pass is made again in the real one, without them.
 */
export async function commitIndex(
  repository: Repository,
  request: ClearedCommit,
  folder: string,
): Promise<CommitRefusal | undefined> {
  const { git, top } = repository;
  const confinement = findConfinement(top);
  if (!confinement) return commitWithHooks(git, request, folder);
  return withRehearsal(repository, confinement, top, async (standIn, shared) => {
    const refusal = await commitWithHooks(standIn, request, shared);
    if (refusal) return refusal;
    const input = await adoptCommit(repository, standIn, getCommit(request.head));
    const args = ["commit", "-q", "--allow-empty", "--cleanup=whitespace", "--file=-"];
    const result = await git.attempt(args, { input, env: await findIdentity(git), signal: request.signal });
    return result.code === 0 ? undefined : { aboutFiles: false, output: joinOutput(result) };
  });
}

const openGitWithoutHooks = async ({ git, top }: Repository): Promise<Git> =>
  openGit(top, await findIdentity(git), [`core.hooksPath=${devNull}`]);

/** Commits a file of the run's own, which no hook has a say in. False if git refuses. */
export async function commitOwnFile(
  repository: Repository,
  { path, title }: Cleared<{ path: string; title: Cleared<string> }>,
): Promise<boolean> {
  const git = await openGitWithoutHooks(repository);
  const { subjects, signOff } = await readConvention(git, true);
  const [message] = listCommitMessages({ id: "", title }, subjects);
  const flags = [`--message=${message?.subject}`, ...(signOff ? ["--signoff"] : [])];
  return (await git.attempt(["commit", "-q", ...flags, "--", toLiteralPathspec(path)])).code === 0;
}

/** Amends the last commit to hold the index. The hooks have just passed these files, so they are not run again. */
export async function amendWithoutHooks(repository: Repository): Promise<void> {
  const git = await openGitWithoutHooks(repository);
  await git.text(["commit", "-q", "--amend", "--no-edit", "--allow-empty", "--cleanup=whitespace"]);
}

/** What the pre-commit hook says on this branch with nothing staged and the files at `top`, if it refuses. */
export async function findHookRefusal(
  repository: Repository,
  top: string,
  folder: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const confinement = findConfinement(top);
  if (confinement) return withRehearsal(repository, confinement, top, (git) => runPreCommitHook(git, signal));
  const index = join(folder, "index-of-head");
  return runPreCommitHook(
    openGit(top, { GIT_DIR: repository.gitDir, GIT_WORK_TREE: top, GIT_INDEX_FILE: index }),
    signal,
  );
}

/**
 * `git hook run` came with git 2.36. An alias runs at the top of the work tree and with git's variables, as a hook
 * does.
 */
const PRE_COMMIT_ALIAS =
  'alias.ralph-pre-commit=!hook=$(git rev-parse --git-path hooks)/pre-commit; test ! -x "$hook" || exec "$hook"';

async function runPreCommitHook(git: Git, signal: AbortSignal): Promise<string | undefined> {
  await git.text(["read-tree", (await resolveName(git)) ?? "--empty"]);
  const hasCommand = /^hook$/m.test(await git.text(["--list-cmds=builtins"]));
  const args = hasCommand ? ["hook", "run", "pre-commit"] : ["-c", PRE_COMMIT_ALIAS, "ralph-pre-commit"];
  const result = await git.attempt(args, { signal });
  // A refused `git commit` exits with 1, whatever its hook did.
  return result.code === 0 ? undefined : `the pre-commit hook says: ${joinOutput({ ...result, code: 1 })}`;
}
