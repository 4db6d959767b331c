// The proof of a working tree against a commit. Only the review of a task needs a model.
import { type Base, findBase } from "../../adapters/git/base.ts";
import type { Repository } from "../../adapters/git/repository.ts";
import type { Checker } from "../../checks/checker.ts";
import { judge } from "../../checks/judge.ts";
import { areQuick, isWorthNarrowing } from "../../checks/quick.ts";
import { type Check, isComparable, markNotInCopy } from "../../checks/result.ts";
import type { WantedCheck } from "../../checks/standing.ts";
import { decideVerdict } from "../../checks/verdict.ts";
import { takeBackWrites } from "../../checks/writes.ts";
import { listCommands } from "../../core/checks.ts";
import type { Settings } from "../../core/settings.ts";
import { listPaths } from "../../engine/workspace.ts";
import { listSome } from "../../lib/text.ts";
import type { Host } from "../../lifecycle/host.ts";
import { type ProofFolder, withProofFolder } from "../../lifecycle/proof-folder.ts";
import type { Claim, ProjectToProve } from "../../proof/project.ts";
import { prove, proveByReading, read } from "../../proof/prove.ts";
import { type ChangeProof, judgeChange } from "../../views/change-proof.ts";
import type { ChooseChecks, ChosenChecks } from "./choose-checks.ts";
import { findNewlyIgnored } from "./newly-ignored.ts";

interface ChangeRequest {
  directory: string;
  repository: Repository;
  ref: string | undefined;
  isStatic: boolean;
  full: boolean;
  signal: AbortSignal;
  chooseChecks: ChooseChecks;
  /** Present if the change is to be held against a task. */
  review?: ReviewRequest | undefined;
}

interface ReviewRequest {
  task: string;
  isFromIssue: boolean;
  host: Host;
  chooseReviewer(settings: Settings): Settings;
}

/** Has the reviewer's command approved before anything is run, and names the variables that only the review gets. */
async function prepareReview({ chooseReviewer, host, isFromIssue }: ReviewRequest, settings: Settings) {
  const reviewer = chooseReviewer(settings);
  if (reviewer.agentCommand) await host.approve?.([reviewer.agentCommand]);
  const { listReviewKeys } = await import("./review-keys.ts");
  return { reviewer, withheld: await listReviewKeys(reviewer, host.directory, isFromIssue) };
}

/** Runs each check in the user's folder, and takes back what they write. `byOthers` changed while they ran. */
async function runChecks(checker: Checker, wanted: readonly WantedCheck[], { before, after }: Claim) {
  const checks: Check[] = [];
  try {
    for (const each of wanted)
      checks.push(
        await judge(checker, { ...each, tree: after, where: "here", starts: [before], isStartWitnessed: false }),
      );
  } catch (error) {
    await takeBackWrites(checker, after, []);
    throw error;
  }
  if (wanted.length === 0) return { checks, byOthers: [], rewritten: [] };
  const { byOthers, rewritten } = await takeBackWrites(checker, after, listCommands(wanted));
  return { checks, byOthers, rewritten };
}

function proveByRunning(
  project: ProjectToProve,
  checker: Checker,
  request: Claim & Pick<ChosenChecks, "requireTests"> & { full: boolean },
  checks: readonly Check[],
  reading: Parameters<typeof prove>[2],
): ReturnType<typeof prove> {
  const runs = checks.map((check) => {
    const now = checker.ports.store.load(check.id) ?? check;
    return {
      command: check.command,
      now,
      isFailing: !isComparable(check),
      mayNarrow: !request.full && isWorthNarrowing(check),
    };
  });
  return prove(project, { ...request, checks: runs, alwaysRunStart: request.full || areQuick(checks) }, reading);
}

async function proveIn(folder: ProofFolder, request: ChangeRequest, base: Base, after: string): Promise<ChangeProof> {
  const { repository, isStatic, signal } = request;
  const { workspace, secrets } = folder;
  const changed = listPaths(await workspace.changes(base.tree, after));
  const { wanted, isNamed, timeoutMs, requireTests, settings } = await request.chooseChecks(
    workspace,
    base.tree,
    changed,
  );
  const { reviewer, withheld = [] } = request.review ? await prepareReview(request.review, settings) : {};
  const checker = folder.openChecker({ timeoutMs, signal, withheld });
  const project: ProjectToProve = {
    snapshots: workspace,
    runs: checker.forProof,
    async editedDependencies() {
      const seconds = await repository.git.text(["log", "-1", "--format=%ct", "--no-show-signature", base.commit]);
      return workspace.editedDependencies(1000 * Number(seconds));
    },
  };
  const claim = { before: base.tree, after, commands: listCommands(wanted) };
  await secrets.refresh();
  // The change is read while the checks run.
  const reading = read(project, claim).then(async (found) => {
    return { ...found, findings: [...found.findings, ...(await findNewlyIgnored(repository, found.change))] };
  });
  reading.catch(() => undefined);

  const { checks: results, byOthers, rewritten } = await runChecks(checker, isStatic ? [] : wanted, claim);
  // A test that rewrites the project's files can have helped any other test.
  const full = request.full || rewritten.length > 0;
  const proof = isStatic
    ? proveByReading(await reading)
    : await proveByRunning(project, checker, { ...claim, requireTests, full }, results, await reading);
  const checks = markNotInCopy(results, proof.notInCopy);
  const gaps = [
    !isStatic &&
      !wanted.some(({ kind }) => kind === "tests") &&
      "the tests (no test command was found; name one with --verify)",
    base.unseen.length > 0 && `what changed in ${listSome(base.unseen)} (not checked out)`,
    byOthers.length > 0 && `${listSome(byOthers)}, which changed while the checks ran`,
    ...proof.gaps,
  ];
  const proven: ChangeProof = {
    base,
    isStatic,
    checks,
    hasMoved: byOthers.length > 0,
    changedFiles: changed.length,
    tests: proof.tests,
    isNamed,
    withheld,
    ofChecks: decideVerdict(claim.commands, checks, after),
    findings: proof.findings.map((finding) => ({ ...finding, message: secrets.mask(finding.message) })),
    gaps: gaps.flatMap((gap) => (gap ? secrets.mask(gap) : [])),
  };
  if (!request.review || !reviewer) return proven;
  // No review can save a change that fails or is refused, so none is paid for.
  if (["failing", "refused"].includes(judgeChange(proven)))
    return { ...proven, gaps: [...proven.gaps, "the task (it is reviewed once the proof holds)"] };
  const { reviewChange } = await import("../../lifecycle/review-change.ts");
  const change = { before: base.tree, after, checks, findings: proven.findings };
  return {
    ...proven,
    review: await reviewChange({ ...request.review, ...change, settings: reviewer, folder, checker }),
  };
}

/** Leaves the tree, the index and the branches as they were. */
export function proveChange(request: ChangeRequest): Promise<ChangeProof> {
  return withProofFolder(request.directory, async (folder) => {
    const { workspace } = folder;
    const { tree } = await workspace.snapshot();
    const [base] = await Promise.all([
      findBase(request.repository, workspace, tree, request.ref),
      request.isStatic || workspace.noteModes(),
    ]);
    return proveIn(folder, request, base, tree);
  });
}
