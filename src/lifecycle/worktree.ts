// Moves a run into a worktree of its own, and removes the worktree once all its work is committed or saved.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listFolder, readText, replaceFile } from "../adapters/disk/files.ts";
import { readOutgoingSecrets } from "../adapters/disk/known-secrets.ts";
import { isWithin, toPathFrom, toRealPath } from "../adapters/disk/paths.ts";
import { commitOwnFile } from "../adapters/git/commit.ts";
import { copyEntry, listFilesAt, readStats } from "../adapters/git/disk.ts";
import { storeBlob } from "../adapters/git/entries.ts";
import { prepareCopyVariables } from "../adapters/git/environment.ts";
import { addWorktree, findFreeBranch, listUncommittedWork } from "../adapters/git/own-worktree.ts";
import { findRepository, listEditedFiles, type Repository, readHead, resolveName } from "../adapters/git/repository.ts";
import { openGit } from "../adapters/git/run.ts";
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { getReadyFile, removeHolder, rescueWorktree } from "../adapters/keep/worktrees.ts";
import { readBacklog } from "../adapters/records/story-file.ts";
import { getRecordFile, getRunFolder, getWorktreeFolder, isLive, type RunKey } from "../adapters/store/runs.ts";
import type { Shell } from "../checks/ports.ts";
import { getCommit } from "../core/head.ts";
import { isPlanning, type Run } from "../core/run.ts";
import type { Secrets } from "../engine/masking.ts";
import { clear, clearBranch, clearText } from "../engine/outgoing.ts";
import { gatherSecrets } from "../engine/outgoing-secrets.ts";
import { slugify } from "../formats/slug.ts";
import type { Total } from "../formats/total.ts";
import { InputError } from "../lib/errors.ts";
import { listSome, takeTail, toOneLine } from "../lib/text.ts";
import { canContinueBranch, chooseStartCommit, hasNewerPlan } from "../modes/stories/start-commit.ts";
import type { Sandbox } from "./sandbox.ts";

/** This file's time says when the worktree was ready. It holds the story file's path if the branch can take its marks. */
const locateReadyFile = (key: RunKey): string => getReadyFile(getWorktreeFolder(key));
const locateKeptFolder = (run: Run): string => join(getRunFolder(run), "kept");

const listOwnFiles = ({ policy, workdir }: Run, top: string): string[] =>
  policy.ownFiles.map((path) => toPathFrom(top, join(workdir, path))).filter((path) => !path.startsWith("../"));

const hasPlan = (run: Run): boolean => run.mode !== "loop" && !isPlanning(run);

export async function requireRepository(directory: string): Promise<Repository> {
  const repository = await findRepository(directory);
  if (repository && (await resolveName(repository.git))) return repository;
  throw new InputError("--worktree needs a git repository that has a commit. Make one, or use --no-worktree.");
}

/** A story file may name the branch. One that exists is left as it is. */
async function chooseBranch(run: Run, repository: Repository, start: string): Promise<string> {
  const named = hasPlan(run) ? readBacklog(run.file).branchName : undefined;
  const words = run.mode === "stories" ? (run.modeData.projectName ?? "stories") : run.request;
  const secrets = await readOutgoingSecrets(run, run.directory);
  const suffix = run.id.slice(-4);
  const names = [
    named && (await canContinueBranch(repository, named, start)) && named,
    named && `${named}-${suffix}`,
    `ralph/${slugify(clearText(secrets, words), 30)}-${suffix}`,
    `ralph-${run.id}`,
  ];
  const cleared = names.flatMap((name) => (name && clearBranch(secrets, name)) || []);
  const branch = await findFreeBranch(repository, cleared);
  if (!branch) throw new InputError("No branch can be made for the worktree. Use --no-worktree.");
  return branch;
}

/** The run as it would be in a worktree. Nothing is made yet. */
export async function placeInWorktree(run: Run): Promise<Run> {
  const repository = await requireRepository(run.directory);
  const checkoutTop = repository.top;
  const top = join(toRealPath(getWorktreeFolder(run)), basename(checkoutTop));
  const move = (path: string): string =>
    path && isWithin(checkoutTop, path) ? join(top, toPathFrom(checkoutTop, path)) : path;
  const head = getCommit(await readHead(repository));
  const { start, warnings } = hasPlan(run)
    ? await chooseStartCommit(run, repository, head)
    : { start: head, warnings: [] };
  const branch = await chooseBranch(run, repository, start);
  const worktree = { checkout: run.directory, checkoutTop, top, branch, start };
  const directory = move(run.directory);
  const workdir = move(run.workdir);
  const ownFiles = run.policy.ownFiles.map((path) => toPathFrom(workdir, move(join(run.workdir, path))));
  const policy = { ...run.policy, ownFiles };
  return {
    ...run,
    worktree,
    directory,
    workdir,
    file: move(run.file),
    policy,
    warnings: [...run.warnings, ...warnings],
  };
}

/** Removes the worktrees of runs that were interrupted before they began, which hold no work. */
async function removeUnused({ directory }: Run, { git }: Repository): Promise<void> {
  for (const id of listFolder(getWorktreeFolder({ directory, id: "" }))) {
    const key = { directory, id };
    if (isLive(key) || existsSync(locateReadyFile(key)) || existsSync(getRecordFile(key))) continue;
    const holder = getWorktreeFolder(key);
    const tops = listFolder(holder).map((name) => join(holder, name));
    await removeHolder(holder, git, tops);
  }
}

/** A worktree that is made, and not yet set up. */
export interface NewWorktree {
  /** What the user should know of it. */
  notices: string[];
  setUp(shell: Shell, signal: AbortSignal, sandbox: Sandbox | undefined): Promise<void>;
}

/** Makes the run's worktree, unless it has none or that is there. */
export async function makeWorktree(run: Run, signal?: AbortSignal): Promise<NewWorktree | undefined> {
  const { worktree, settings } = run;
  if (!worktree || existsSync(worktree.top)) return undefined;
  const repository = await requireRepository(worktree.checkout);
  await removeUnused(run, repository);
  const own = listOwnFiles(run, worktree.top);
  const edited = await listEditedFiles(repository);
  const { untracked, tooLarge } = await addWorktree(repository, worktree, own, signal);
  const storyFile = toPathFrom(worktree.top, run.file || worktree.top);
  const isPlanNewer = own.includes(storyFile) && (await hasNewerPlan(repository, worktree.start, storyFile));
  for (const path of own.filter((each) => edited.includes(each) || (isPlanNewer && each === storyFile)))
    copyEntry(join(worktree.checkoutTop, path), join(worktree.top, path));
  for (const file of listFilesAt(locateKeptFolder(run)))
    copyEntry(file, join(worktree.top, toPathFrom(locateKeptFolder(run), file)));
  const isCommitted = own.includes(storyFile) && !edited.includes(storyFile);
  const left = [...edited.filter((path) => !own.includes(path)), ...untracked];
  const notices: string[] = [];
  if (left.length > 0)
    notices.push(`The run starts from your last commit, without your uncommitted ${listSome(left, 5)}.`);
  if (tooLarge.length > 0)
    notices.push(
      `Too large to copy into the worktree: ${listSome(tooLarge, 5)}. If the work needs them, link them with --setup.`,
    );
  mkdirSync(run.directory, { recursive: true });
  return {
    notices,
    async setUp(shell, signal, sandbox) {
      if (settings.setup) {
        const variables = prepareCopyVariables(worktree.checkoutTop, worktree.top, join(getRunFolder(run), "git"));
        const options = { directory: run.workdir, variables, timeoutMs: settings.verifyTimeout, signal };
        const { verdict, excerpt } = await shell(settings.setup, options);
        if (verdict !== "passed") {
          const lack = sandbox ? ` ${await sandbox.describeMissing(settings.setup, excerpt)}.` : "";
          throw new InputError(
            `--setup failed (${toOneLine(takeTail(excerpt, 300), 300)}). Correct the command.${lack}`,
          );
        }
        // What set-up has changed in tracked files is not the run's work.
        const exclusions = own.map((path) => `:(exclude,literal)${path}`);
        await openGit(worktree.top).text(["checkout", "-q", "--", ".", ...exclusions]);
      }
      replaceFile(locateReadyFile(run), isCommitted ? storyFile : "", false);
    },
  };
}

/** For a finished run that is opened again. Its branch must be as free as when the run had it. */
export async function makeWorktreeAgain(run: Run): Promise<NewWorktree | undefined> {
  if (!run.worktree || existsSync(run.worktree.top)) return undefined;
  const { branch, checkout } = run.worktree;
  const { git } = await requireRepository(checkout);
  if (run.tasks.some(({ commit }) => commit) && !(await resolveName(git, `refs/heads/${branch}`)))
    throw new InputError(`The run's branch ${branch} is gone, so the run cannot go on. Start a new one.`);
  if ((await git.text(["worktree", "list", "--porcelain"])).split("\n").includes(`branch refs/heads/${branch}`))
    throw new InputError(`The run's branch ${branch} is checked out. Switch to another, then try again.`);
  return makeWorktree(run);
}

/** For a worktree that is settled, or in which no agent has worked. A branch that has no commit of its own goes too. */
export async function removeWorktree(run: Run): Promise<void> {
  if (!run.worktree) return;
  const { checkoutTop, top, branch, start } = run.worktree;
  const git = openGit(checkoutTop);
  await removeHolder(dirname(top), git, [top]);
  await git.attempt(["update-ref", "-d", `refs/heads/${branch}`, start]);
}

interface GatePorts {
  secrets: Secrets;
  workspace: GitWorkspace;
}

/** False if git refuses, or if the story file has gained a secret. */
async function commitMarks(run: Run, repository: Repository, path: string, ports: GatePorts): Promise<boolean> {
  const secrets = gatherSecrets(ports.secrets, run, run.tasks);
  const after = await storeBlob(repository.git, readFileSync(join(repository.top, path)));
  const files = [{ path, before: undefined, after }];
  const shipment = { files, published: [getCommit(await readHead(repository))], contents: ports.workspace };
  const title = clearText(secrets, `Mark the finished stories in ${basename(path)}`);
  const clearance = await clear(secrets, shipment, { path, title });
  return !clearance.objections && commitOwnFile(repository, clearance.cleared);
}

/**
 * Of a run that has ended for good: puts the story file's marks on the branch, and keeps its other own files in the
 * record. `leftIn` is its uncommitted work. With none, all else that only the worktree has is saved, so it can be removed.
 */
export async function settleWorktree(run: Run, gate: GatePorts): Promise<Total["worktree"]> {
  const { worktree, workdir } = run;
  const repository = worktree && run.final ? await findRepository(workdir) : undefined;
  if (!worktree || !repository) return undefined;
  const { top } = worktree;
  const storyFile = readText(locateReadyFile(run));
  const isMarked = storyFile && run.settings.commit && (await listEditedFiles(repository)).includes(storyFile);
  const hasMarks = isMarked && (await commitMarks(run, repository, storyFile, gate));
  const own = listOwnFiles(run, top);
  const kept = own.flatMap((path) => listFilesAt(join(top, path))).filter((file) => readStats(file)?.isFile());
  for (const file of kept) copyEntry(file, join(locateKeptFolder(run), toPathFrom(top, file)));
  const { project } = gate.workspace;
  const work = await project.index.listFiles();
  const isOwn = (path: string): boolean => own.some((each) => isWithin(each, path));
  const leftIn = await listUncommittedWork(worktree, { isWork: (path) => work.has(path), isOwn });
  if (leftIn.length === 0) await rescueWorktree(getRunFolder(run), project, worktree.checkoutTop, "the worktree");
  return {
    leftIn,
    hasCommits: (await resolveName(repository.git, `refs/heads/${worktree.branch}`)) !== worktree.start,
    kept: kept.length > 0 ? { folder: locateKeptFolder(run), hasMarks: Boolean(hasMarks) } : undefined,
  };
}
