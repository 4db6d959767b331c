// The proof of a working tree against a commit, with no run, agent or model.
import { join } from "node:path";
import { openSecrets } from "../../adapters/disk/known-secrets.ts";
import { type Base, baseOf } from "../../adapters/git/base.ts";
import type { Repository } from "../../adapters/git/repository.ts";
import { createTestShell } from "../../adapters/ledger/test-shell.ts";
import { launcherFor } from "../../adapters/process/launcher.ts";
import { createShell } from "../../adapters/process/shell.ts";
import { isByProduct } from "../../checks/by-products.ts";
import { type Check, counts } from "../../core/task.ts";
import { checkOf } from "../../engine/run-checks.ts";
import { type Folder, pathsOf } from "../../engine/workspace.ts";
import { oneLine, someOf } from "../../lib/text.ts";
import { type ProofFolder, withProofFolder } from "../../lifecycle/proof-folder.ts";
import { type Project, runOn, type TestRun } from "../../proof/project.ts";
import { proofByReading, prove, read } from "../../proof/prove.ts";
import { judgeCheck } from "../../proof/running/judge-check.ts";
import type { ChangeProof } from "../../views/change-proof.ts";
import { newlyIgnored } from "./newly-ignored.ts";

/** A check that is quicker than this is always run on the base too. */
const QUICK_MS = 5000;

export interface Checks {
  commands: string[];
  knownFailures: boolean;
  requireTests: boolean;
  timeoutMs: number;
}

export interface ChangeRequest {
  directory: string;
  repository: Repository;
  ref: string | undefined;
  isStatic: boolean;
  full: boolean;
  signal: AbortSignal;
  /** Chooses the checks. `atBase` gives a folder that holds the project as the base has it. */
  chooseChecks(changed: readonly string[], atBase: () => Promise<string>): Promise<Checks>;
}

type Runner = (place: Folder, command: string) => Promise<Check & TestRun>;

/**
 * Takes back what the checks wrote into the working tree. A person may have saved a file meanwhile, so only that goes
 * which is plainly a check's output, or which the checks write in a copy too. Gives the other changed paths.
 */
async function takeBackWrites(
  { workspace }: ProofFolder,
  tree: string,
  commands: string[],
  runIn?: Runner,
): Promise<string[]> {
  const changes = await workspace.changes(tree, (await workspace.snapshot()).tree);
  if (changes.length === 0) return [];
  const output = new Set(changes.flatMap(({ path, status }) => (status === "added" && isByProduct(path) ? path : [])));
  const doubtful = pathsOf(changes).filter((path) => !output.has(path));
  if (doubtful.length > 0 && runIn) {
    const copy = await workspace.copyToScratch(tree, "check");
    for (const command of commands) await runIn(copy, command);
    for (const path of await copy.findWritten(doubtful)) output.add(path);
  }
  const { tree: found } = await workspace.snapshot();
  await workspace.restore(await workspace.take(found, tree, [...output]));
  return doubtful.filter((path) => !output.has(path));
}

async function proveIn(folder: ProofFolder, request: ChangeRequest, base: Base, after: string): Promise<ChangeProof> {
  const { directory, repository, isStatic, signal } = request;
  const { workspace } = folder;
  const changed = pathsOf(await workspace.changes(base.tree, after));
  const chosen = await request.chooseChecks(changed, () =>
    workspace.copyToScratch(base.tree, "proof").then((copy) => copy.directory),
  );
  const secrets = openSecrets(directory, process.env, workspace);
  const launcher = launcherFor(folder.id);
  const shell = createShell(launcher, () => join(folder.path, "output.log"), secrets);
  const testShell = createTestShell(shell, launcher.env, secrets.mask);
  const runIn: Runner = async (place, command) => {
    const options = { directory: place.directory, variables: place.variables(), timeoutMs: chosen.timeoutMs, signal };
    const { check, ledger } = await testShell(command, options);
    signal.throwIfAborted();
    return { ...check, ledger };
  };
  const project: Project = {
    snapshots: workspace,
    runs: {
      ...folder.results,
      inCopy: async (tree, command) => runIn(await workspace.copyToScratch(tree, "proof"), command),
    },
    async editedDependencies() {
      const seconds = await repository.git.text(["log", "-1", "--format=%ct", "--no-show-signature", base.commit]);
      return workspace.editedDependencies(1000 * Number(seconds));
    },
  };
  const claim = { before: base.tree, after, commands: chosen.commands };
  await secrets.refresh();
  // The change is read while the checks run.
  const reading = read(project, claim).then(async (found) => {
    return { ...found, findings: [...found.findings, ...(await newlyIgnored(repository, found.change))] };
  });
  reading.catch(() => undefined);

  const judged = [];
  const startedAt = Date.now();
  const commands = isStatic ? [] : chosen.commands;
  try {
    for (const command of commands) {
      const judgement = await judgeCheck({
        run: () => runIn(workspace, command),
        start: async (now) => (base.tree === after ? now : runOn(project.runs, base.tree, command, now)),
        allowsKnownFailures: chosen.knownFailures,
      });
      judged.push({ command, now: judgement.run, check: checkOf(judgement) });
    }
  } catch (error) {
    await takeBackWrites(folder, after, commands);
    throw error;
  }
  const alwaysRunStart = request.full || Date.now() - startedAt < QUICK_MS;
  const others = commands.length > 0 ? await takeBackWrites(folder, after, commands, runIn) : [];
  for (const { command, now } of others.length === 0 ? judged : []) project.runs.remember(after, command, now);

  const checks = judged.map(({ command, now, check }) => ({
    command,
    now,
    isFailing: !counts(check) || check.verdict === "missing",
  }));
  const proof = isStatic
    ? proofByReading(await reading)
    : await prove(project, { ...claim, checks, requireTests: chosen.requireTests, alwaysRunStart }, await reading);
  const missing = judged
    .filter(({ check }) => check.verdict === "missing")
    .map(({ command }) => `\`${oneLine(command, 80)}\``);
  const gaps = [
    !isStatic && commands.length === 0 && "the tests (no test command was found; name one with --verify)",
    missing.length > 0 && `the tests of ${someOf(missing)} (its program is missing)`,
    base.unseen.length > 0 && `what changed in ${someOf(base.unseen)} (not checked out)`,
    others.length > 0 && `${someOf(others)}, which changed while the checks ran`,
    ...proof.gaps,
  ];
  return {
    ...{ base, isStatic, hasMoved: others.length > 0, changedFiles: changed.length, tests: proof.tests },
    checks: judged.map(({ check }) => check),
    findings: proof.findings.map((finding) => ({ ...finding, message: secrets.mask(finding.message) })),
    gaps: gaps.flatMap((gap) => (gap ? secrets.mask(gap) : [])),
  };
}

/** Leaves the tree, the index and the branches as they were. */
export function proveChange(request: ChangeRequest): Promise<ChangeProof> {
  return withProofFolder(request.directory, async (folder) => {
    const { workspace } = folder;
    const { tree } = await workspace.snapshot();
    const [base] = await Promise.all([
      baseOf(request.repository, workspace, tree, request.ref),
      request.isStatic || workspace.noteModes(),
    ]);
    return proveIn(folder, request, base, tree);
  });
}
