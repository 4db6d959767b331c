// The list of a repository's builds, beside its runs.
import { dirname, join } from "node:path";
import { getCheckout } from "../../core/checkout.ts";
import { getCommit } from "../../core/head.ts";
import { getWorkBranch, type Run } from "../../core/run.ts";
import { BUILDS_VERSION, type Build, buildLineSchema, nameBuild } from "../../formats/builds.ts";
import { isWithin } from "../disk/paths.ts";
import { findRepository, type Repository } from "../git/repository.ts";
import { appendJsonLines, readJsonLines } from "../records/json-lines.ts";
import { getProjectFolder } from "../store/runs.ts";
import { addEdits } from "./log.ts";

/** All checkouts and subfolders of a repository share one ledger. */
const getLedgerFile = ({ commonDir }: Repository): string => join(getProjectFolder(dirname(commonDir)), "builds.jsonl");

export function readLedger(repository: Repository): { builds: Build[]; dismissed: Set<string> } {
  const lines = readJsonLines(getLedgerFile(repository), buildLineSchema);
  return {
    builds: lines.flatMap(({ build }) => build ?? []),
    dismissed: new Set(lines.flatMap(({ dismissed }) => dismissed)),
  };
}

function appendToLedger(repository: Repository, lines: readonly object[]): void {
  const versioned = lines.map((line) => ({ version: BUILDS_VERSION, ...line }));
  appendJsonLines(getLedgerFile(repository), versioned, 0o600);
}

export function dismissBuilds(repository: Repository, builds: readonly Pick<Build, "key">[]): void {
  if (builds.length > 0) appendToLedger(repository, [{ dismissed: builds.map(({ key }) => key) }]);
}

/** The run's builds that the ledger lacks, in the order in which they landed. */
export function readUnlistedBuilds(run: Run, repository: Repository): Promise<Build[]> {
  const listed = new Set(readLedger(repository).builds.map(({ key }) => key));
  const landed = run.tasks
    .filter(({ step, files }) => step === "done" && files.base !== "")
    .sort((a, b) => a.landing.landedAs - b.landing.landedAs);
  const builds = landed.map((task) => ({
    key: nameBuild(run.id, task.id),
    story: task.storyKey ?? "",
    commit: task.commit,
    parent: getCommit(task.files.baseHead || (run.firstHead ?? "")) || undefined,
    branch: getWorkBranch(run),
    hasMarkedPlan: !run.worktree || !isWithin(run.worktree.top, run.file),
  }));
  const unlisted = builds.filter(({ key, commit, story }) => !listed.has(key) && (commit || story));
  return addEdits(repository.git, unlisted);
}

/** Adds the builds of a run that has stopped to the ledger. */
export async function recordBuilds(run: Run): Promise<void> {
  const landed = run.tasks.filter(({ step, commit, storyKey }) => step === "done" && (commit || storyKey));
  const repository = landed.length > 0 ? await findRepository(getCheckout(run)) : undefined;
  if (!repository) return;
  const builds = await readUnlistedBuilds(run, repository);
  const listed = builds.filter(({ commit }) => commit || run.settings.commit);
  // Only the mark in the story file shows that uncommitted work is done, so earlier builds of its story are dismissed.
  const uncommitted = new Set(builds.filter((build) => !listed.includes(build)).map(({ story }) => story));
  const replaced = readLedger(repository).builds.filter(({ story }) => uncommitted.has(story));
  dismissBuilds(repository, replaced);
  const lines = listed.map((build) => ({ build }));
  appendToLedger(repository, lines);
}
