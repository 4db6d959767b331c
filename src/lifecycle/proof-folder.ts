// Where checks that are run in the user's checkout, outside a run, keep their snapshots, their copies and their logs.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { listFolder, makePrivateFolder } from "../adapters/disk/files.ts";
import { openSecrets } from "../adapters/disk/known-secrets.ts";
import { openSite } from "../adapters/disk/site.ts";
import { readStats } from "../adapters/git/disk.ts";
import { type GitWorkspace, openWorkspace } from "../adapters/git/workspace.ts";
import { createTestShell } from "../adapters/ledger/test-shell.ts";
import { createRunLauncher } from "../adapters/process/launcher.ts";
import { findOwnOutput } from "../adapters/process/own-output.ts";
import { createShell } from "../adapters/process/shell.ts";
import { sweep } from "../adapters/process/sweep.ts";
import { isLocked, tryLock } from "../adapters/store/lock.ts";
import { getProjectFolder } from "../adapters/store/runs.ts";
import { openTestRunsIn } from "../adapters/store/test-runs.ts";
import { type Checker, createChecker } from "../checks/checker.ts";
import type { RunStore } from "../checks/ports.ts";
import { UNSHARED } from "../checks/sharing.ts";
import type { RunCheck } from "../checks/start.ts";
import { takeBackWrites } from "../checks/writes.ts";
import type { Secrets } from "../engine/masking.ts";
import type { TestRun } from "../proof/project.ts";

/** Results depend on the machine as well as on the files, so they are not believed for long. */
const RESULTS_KEPT_MS = 3_600_000;

export interface ProofFolder {
  workspace: GitWorkspace;
  secrets: Secrets;
  /** The checks do not get the `withheld` variables. */
  openChecker(options: { timeoutMs: number; signal: AbortSignal; withheld?: readonly string[] }): Checker;
}

const openWorkspaceIn = (path: string, workdir: string): Promise<GitWorkspace> =>
  openWorkspace({ workdir, folder: join(path, "git"), ownFiles: [], isOutput: findOwnOutput() });

/** Removes a proof's folder, with its processes and its worktrees. */
async function remove(path: string, id: string, workspace: GitWorkspace): Promise<void> {
  sweep(id);
  await workspace.close();
  rmSync(path, { recursive: true, force: true });
}

/** A pass is kept for later proofs. A failure is not: it would excuse that test's failure in another change. */
function openResults(own: string, shared: string): RunStore {
  for (const name of listFolder(shared))
    if (Date.now() - (readStats(shared, name)?.mtimeMs ?? 0) > RESULTS_KEPT_MS)
      rmSync(join(shared, name), { force: true });
  const ours = openTestRunsIn(own);
  const earlier = openTestRunsIn(shared);
  const isPass = ({ verdict, ledger }: TestRun): boolean =>
    verdict === "passed" &&
    ledger?.irregularities.length === 0 &&
    ledger.tests.every(({ outcome }) => outcome !== "failed");
  return {
    load: (id) => ours.load(id) ?? earlier.load(id),
    save: (id, run) => (isPass(run) ? earlier : ours).save(id, run),
  };
}

/** Gives `use` a folder of its own, and removes it afterwards. One that a killed proof left is removed first. */
export async function withProofFolder<T>(directory: string, use: (folder: ProofFolder) => Promise<T>): Promise<T> {
  const root = join(getProjectFolder(directory), "proofs");
  for (const id of listFolder(root)) {
    const left = join(root, id);
    if (readStats(left, "git") && !isLocked(join(left, "lock")))
      await remove(left, id, await openWorkspaceIn(left, directory));
  }
  const id = randomUUID().slice(0, 8);
  const path = join(root, id);
  makePrivateFolder(path);
  const release = tryLock(join(path, "lock"));
  const workspace = await openWorkspaceIn(path, directory);
  try {
    const secrets = openSecrets(directory, { workspace });
    const store = openResults(join(path, "tests"), join(getProjectFolder(directory), "tests"));
    const openChecker: ProofFolder["openChecker"] = ({ timeoutMs, signal, withheld = [] }) => {
      const launcher = createRunLauncher(id).with(Object.fromEntries(withheld.map((name) => [name, undefined])));
      const plainShell = createShell(launcher, () => join(path, "output.log"), secrets);
      const shell = createTestShell(plainShell, launcher.env, secrets.mask);
      return createChecker({
        sharing: UNSHARED,
        copy: workspace,
        snapshots: workspace,
        shell,
        store,
        openSite,
        timeoutMs,
        signal,
        copyToScratch: (tree, overlay) => workspace.copyToScratch(tree, "check", { overlay, signal }),
      });
    };
    return await use({ workspace, secrets, openChecker });
  } finally {
    await remove(path, id, workspace).finally(release);
  }
}

/** Runs one check in the folder, and takes back what it writes. */
export function runInCheckout(
  directory: string,
  command: string,
  options: Parameters<RunCheck>[0] & { timeoutMs: number; signal: AbortSignal },
): ReturnType<RunCheck> {
  return withProofFolder(directory, async ({ workspace, secrets, openChecker }) => {
    const { tree } = await workspace.snapshot();
    await Promise.all([workspace.noteModes(), secrets.refresh()]);
    const checker = openChecker(options);
    try {
      return await checker.run({ ...options, tree, command, where: "here" });
    } finally {
      await takeBackWrites(checker, tree, options.signal.aborted ? [] : [command]);
    }
  });
}
