// Where a proof that belongs to no run keeps its snapshots, its copies and its logs.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { listFolder, makePrivateFolder } from "../adapters/disk/files.ts";
import { statOf } from "../adapters/git/disk.ts";
import { type GitWorkspace, openWorkspace } from "../adapters/git/workspace.ts";
import { findOwnOutput } from "../adapters/process/own-output.ts";
import { sweep } from "../adapters/process/sweep.ts";
import { isLocked, tryLock } from "../adapters/store/lock.ts";
import { projectFolder } from "../adapters/store/runs.ts";
import { testRunsIn } from "../adapters/store/test-runs.ts";
import type { TestRun, TestRuns } from "../proof/project.ts";

/** Results depend on the machine as well as on the files, so they are not believed for long. */
const RESULTS_KEPT_MS = 3_600_000;

export interface ProofFolder {
  /** Marks its processes. */
  id: string;
  path: string;
  workspace: GitWorkspace;
  results: Pick<TestRuns, "remembered" | "remember">;
}

const workspaceIn = (path: string, workdir: string): Promise<GitWorkspace> =>
  openWorkspace({ workdir, folder: join(path, "git"), ownFiles: [], isOutput: findOwnOutput() });

/** Its processes, its worktrees and its files. */
async function remove(path: string, id: string, workspace: GitWorkspace): Promise<void> {
  sweep(id);
  await workspace.close();
  rmSync(path, { recursive: true, force: true });
}

/** A pass is kept for later proofs. A failure is not: it would excuse that test's failure in another change. */
function resultsOf(own: string, shared: string): ProofFolder["results"] {
  for (const name of listFolder(shared))
    if (Date.now() - (statOf(shared, name)?.mtimeMs ?? 0) > RESULTS_KEPT_MS)
      rmSync(join(shared, name), { force: true });
  const [ours, earlier] = [testRunsIn(own), testRunsIn(shared)];
  const isPass = ({ verdict, ledger }: TestRun): boolean =>
    verdict === "passed" &&
    ledger?.irregularities.length === 0 &&
    ledger.tests.every(({ outcome }) => outcome !== "failed");
  return {
    remembered: (tree, command) => ours.remembered(tree, command) ?? earlier.remembered(tree, command),
    remember: (tree, command, run) => (isPass(run) ? earlier : ours).remember(tree, command, run),
  };
}

/** Gives `use` a folder of its own, and removes it afterwards. One that a killed proof left is removed first. */
export async function withProofFolder<T>(directory: string, use: (folder: ProofFolder) => Promise<T>): Promise<T> {
  const root = join(projectFolder(directory), "proofs");
  for (const id of listFolder(root)) {
    const left = join(root, id);
    if (statOf(left, "git") && !isLocked(join(left, "lock")))
      await remove(left, id, await workspaceIn(left, directory));
  }
  const id = randomUUID().slice(0, 8);
  const path = join(root, id);
  makePrivateFolder(path);
  const release = tryLock(join(path, "lock"));
  const workspace = await workspaceIn(path, directory);
  try {
    return await use({
      id,
      path,
      workspace,
      results: resultsOf(join(path, "tests"), join(projectFolder(directory), "tests")),
    });
  } finally {
    await remove(path, id, workspace).finally(release);
  }
}
