import { homedir } from "node:os";
import { gitHubFor } from "../adapters/git/github.ts";
import { push, remoteFor } from "../adapters/git/remote.ts";
import { findRepository, type Repository } from "../adapters/git/repository.ts";
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { checkoutOf } from "../core/checkout.ts";
import { commitOf } from "../core/head.ts";
import { isDone, type Run, workBranchOf } from "../core/run.ts";
import { InputError } from "../lib/errors.ts";
import { oneLine, plural } from "../lib/text.ts";
import { requireRun } from "../lifecycle/find.ts";
import { withStoppedRun } from "../lifecycle/stopped.ts";
import { notePushed, proposalOf, proposedTree } from "../pull-request/proposal.ts";
import { gatherReport, readingOf } from "../report/report.ts";
import { withoutHome, withoutReferences } from "../views/inert.ts";
import type { Report } from "../views/report/data.ts";
import { BODY_LIMIT, markdownReport } from "../views/report/markdown.ts";
import type { Handler, Reply } from "./command.ts";
import type { Options } from "./options.ts";

const TITLE_LIMIT = 100;

/** The report for readers elsewhere, to whom this machine's paths mean nothing. */
function bodyOf(report: Report, notes: readonly string[]): string {
  const attention = [
    ...notes.map((text) => ({ kind: "gap" as const, text })),
    ...report.attention.filter(({ kind }) => kind !== "moved"),
  ];
  return markdownReport(withoutHome({ ...report, attention }, homedir()), BODY_LIMIT);
}

/** The pull request also holds what the run built on, where the target lacks that. */
async function earlierCommits({ git }: Repository, run: Run, target: string): Promise<string[]> {
  const { code, stdout } = await git.attempt([
    "rev-list",
    "--count",
    `refs/remotes/${target}..${commitOf(run.firstHead ?? "")}`,
  ]);
  const count = code === 0 ? Number(stdout) : 0;
  return count > 0
    ? [`The branch has ${plural(count, "commit")} from before the run, which this report does not cover.`]
    : [];
}

async function propose(
  run: Run,
  workspace: GitWorkspace,
  repository: Repository,
  { dryRun, into }: Options,
): Promise<Reply> {
  const github = gitHubFor(checkoutOf(run));
  const { report } = await gatherReport(
    run,
    await readingOf(run),
    { place: "shell", namesRun: true, inPullRequest: true },
    proposedTree(run),
  );
  const title = withoutReferences(oneLine(report.title, TITLE_LIMIT)) || `Ralph run ${run.id}`;
  const remote = await remoteFor(repository, workBranchOf(run) ?? "");
  const forge = dryRun ? undefined : await github.repository();
  const remoteHead = await repository.git.probe(["symbolic-ref", "-q", "--short", `refs/remotes/${remote.name}/HEAD`]);
  const usual = forge?.defaultBranchRef?.name ?? remoteHead?.slice(remote.name.length + 1);
  const [base = "", isDraft] = [into ?? usual, !isDone(run)];
  const proposal = await proposalOf({ run, repository, workspace, title, shared: [base, usual ?? ""] });
  const { branch } = proposal;
  const before = await earlierCommits(repository, run, `${remote.name}/${base}`);
  const json = { runId: run.id, remote: remote.name, branch, base: base || null, title, draft: isDraft };
  if (!forge) {
    const body = bodyOf(report, before);
    const commit = proposal.isApart ? "commit the run's change apart from your branches, " : "";
    const plan = `Dry run: would ${commit}push to ${branch} on ${remote.name}, and open or update a ${isDraft ? "draft " : ""}pull request into ${base || "the default branch"}.`;
    return { text: `${plan}\n\nTitle: ${title}\n\n${body}`, json: { ...json, dryRun: true, body } };
  }
  if (!base) throw new InputError(`${forge.nameWithOwner} has no branch to merge into. Push your main branch first.`);

  const { commit, isApart, notes } = await proposal.make();
  await push(repository, remote.name, commit, branch);
  notePushed(run, { branch, commit, isApart });
  const body = bodyOf(report, [...notes, ...before]);
  const [forgeOwner = ""] = forge.nameWithOwner.split("/");
  const owner = (remote.owner ?? forgeOwner).toLowerCase();
  // A stranger's fork may have a branch of the same name.
  const ours = (await github.openPulls(branch)).filter(
    (pull) => pull.headRepositoryOwner?.login.toLowerCase() === owner,
  );
  const open = ours.find(({ baseRefName }) => baseRefName === base) ?? (into ? undefined : ours[0]);
  if (open) await github.updatePull(forge, open, body, isDraft);
  const head = owner === forgeOwner.toLowerCase() ? branch : `${remote.owner}:${branch}`;
  const url = open?.url ?? (await github.createPull({ head, base, title, body, isDraft }));
  const done = `${open ? "Updated the" : "Opened a"} ${isDraft ? "draft " : ""}pull request: ${oneLine(url, 300)}`;
  return {
    text: [...notes, ...before, done].join("\n"),
    json: { ...json, base: open?.baseRefName ?? base, commit, url, updated: Boolean(open) },
  };
}

export const pr: Handler = async ({ options }, host) => {
  const found = await requireRun(host, options.run);
  if (found.status === "running")
    throw new InputError("The run is still going. Let it end, or use `ralph-loop pause`.");
  const repository = await findRepository(checkoutOf(found));
  if (!repository || !found.firstHead)
    throw new InputError(
      "The run has no work in a git repository, so there is nothing to push. See `ralph-loop report`.",
    );
  return withStoppedRun(found, (run, workspace) => propose(run, workspace, repository, options));
};
