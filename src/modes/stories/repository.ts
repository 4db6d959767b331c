// What the user's repository must be like before a run commits to it or takes edits out.

import type { Stats } from "node:fs";
import { readOutgoingSecrets } from "../../adapters/disk/known-secrets.ts";
import { toPathFrom } from "../../adapters/disk/paths.ts";
import { readStats } from "../../adapters/git/disk.ts";
import {
  findOperationUnderWay,
  findRepository,
  listEditedFiles,
  type Repository,
  readHead,
  switchBranch,
} from "../../adapters/git/repository.ts";
import { findOwnOutput } from "../../adapters/process/own-output.ts";
import { readBacklog } from "../../adapters/records/story-file.ts";
import { getBranch, getCommit } from "../../core/head.ts";
import { type Run, usesSlots } from "../../core/run.ts";
import type { Settings } from "../../core/settings.ts";
import { isActive } from "../../core/task.ts";
import { clearBranch } from "../../engine/outgoing.ts";
import type { Backlog } from "../../formats/stories/story.ts";
import { InputError } from "../../lib/errors.ts";
import { createPathMatcher } from "../../lib/globs.ts";
import { listSome } from "../../lib/text.ts";
import { canContinueBranch, chooseStartCommit } from "./start-commit.ts";

/** The run's repository, if it has one. Landing a task, or giving one up, would end a merge halfway. */
async function requireIdleRepository(run: Run): Promise<Repository | undefined> {
  const repository = await findRepository(run.workdir);
  const operation = repository && findOperationUnderWay(repository);
  if (operation)
    throw new InputError(`A git ${operation} is under way. Finish it, or run \`git ${operation} --abort\`.`);
  return repository;
}

/** Refuses uncommitted edits, which committing a story, or giving one up, would otherwise take with it. */
export async function refuseEdits(run: Run): Promise<Repository | undefined> {
  const repository = await requireIdleRepository(run);
  if (!repository || !run.settings.commit) return repository;
  const isOwn = createPathMatcher(run.policy.ownFiles.map((path) => `./${path}`));
  const isOutput = findOwnOutput();
  const isOurLog = (stats: Stats | undefined): boolean => stats !== undefined && isOutput(stats);
  const edited = (await listEditedFiles(repository))
    .filter((path) => !isOurLog(readStats(repository.top, path)))
    .map((path) => toPathFrom(run.workdir, `${repository.top}/${path}`))
    .filter((path) => !isOwn(path));
  if (edited.length === 0) return repository;
  throw new InputError(
    `These files have uncommitted edits: ${listSome(edited, 10)}. Commit or stash them first, or use --no-commit.`,
  );
}

/**
 * Switches to the story file's branch, if it names one. Where that cannot go on, as after a squash, the run takes a new
 * one. The file must be read again afterwards.
 */
export async function enterBranch(run: Run, repository: Repository | undefined): Promise<Run> {
  const { branchName } = readBacklog(run.file);
  if (!repository || !branchName || !run.settings.commit || run.worktree) return run;
  const head = await readHead(repository);
  const current = getBranch(head) ?? "";
  // The user is on the story file's branch already. A pull request cannot go into its own branch, so `beganOn` is dropped.
  if (current.replace(/-[0-9a-f]{4}$/, "") === branchName || current === branchName)
    return { ...run, beganOn: undefined, modeData: { ...run.modeData, branch: current } };
  const chosen = getCommit(head) ? await chooseStartCommit(run, repository, getCommit(head)) : undefined;
  const canContinue = !chosen || (await canContinueBranch(repository, branchName, chosen.start));
  const branch = canContinue ? branchName : `${branchName}-${run.id.slice(-4)}`;
  const name = clearBranch(await readOutgoingSecrets(run, run.directory), branch);
  if (!name) throw new InputError("The story file's branchName holds a secret. Give the branch another name.");
  await switchBranch(repository, name, chosen?.start);
  return { ...run, warnings: [...run.warnings, ...(chosen?.warnings ?? [])], modeData: { ...run.modeData, branch } };
}

/** Refuses to go on where the run's commits would not belong. A branch that the agent switched to is no obstacle. */
export async function checkResumable(run: Run, given: Partial<Settings>, backlog: Backlog): Promise<void> {
  const branchName = run.worktree?.branch ?? run.modeData.branch ?? backlog.branchName;
  const repository = await requireIdleRepository(run);
  if (!repository) return;
  const head = await readHead(repository);
  const inSlots = usesSlots(run) && run.tasks.every((task) => !isActive(task) || task.files.head !== head);
  if (inSlots && run.firstHead && getBranch(run.firstHead) !== getBranch(head)) {
    const began = getBranch(run.firstHead) ?? "a detached HEAD";
    throw new InputError(`The run began on ${began}, and another branch is checked out. Switch back, then resume.`);
  }
  if (!branchName || !run.settings.commit || given.commit === false) return;
  if (getBranch(head) === branchName || run.tasks.some((task) => isActive(task) && task.files.head === head)) return;
  throw new InputError(`The run's branch is ${branchName}, and another is checked out. Switch back, then resume.`);
}
