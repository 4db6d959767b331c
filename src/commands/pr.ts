import { homedir } from "node:os";
import { readOutgoingSecrets } from "../adapters/disk/known-secrets.ts";
import { findRange } from "../adapters/git/commits.ts";
import { type Forge, openGitHub } from "../adapters/git/github.ts";
import { push } from "../adapters/git/remote.ts";
import { findRepository } from "../adapters/git/repository.ts";
import { readSecretHashes } from "../adapters/store/secret-hashes.ts";
import { getCheckout } from "../core/checkout.ts";
import { type Cleared, clear, clearText } from "../engine/outgoing.ts";
import { listPaths } from "../engine/workspace.ts";
import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import { requireRun } from "../lifecycle/find.ts";
import { withStoppedRun } from "../lifecycle/stopped.ts";
import { isSameName } from "../pull-request/head.ts";
import { describeDeviations, describeEarlier } from "../pull-request/notes.ts";
import { explainObjections } from "../pull-request/objections.ts";
import { findDifferences, proposeAsIs, proposeAsLeft } from "../pull-request/proposal.ts";
import { listCargo, planPush } from "../pull-request/push.ts";
import { notePushed, readPushed } from "../pull-request/pushed.ts";
import { chooseRemote, findTarget, type Target } from "../pull-request/target.ts";
import { findWork, type PullRequestProject } from "../pull-request/work.ts";
import { gatherReport } from "../report/report.ts";
import { withoutHome, withoutReferences } from "../views/inert.ts";
import type { Report } from "../views/report/data.ts";
import { isFullyVerified } from "../views/report/evidence.ts";
import { type PullStanding, renderPullRequestBody } from "../views/report/markdown.ts";
import { chooseTitle } from "../views/report/summaries.ts";
import type { Handler, Reply } from "./command.ts";
import type { Options } from "./options.ts";

const NOT_AS_REVIEWED = "The requirements are not listed, as these are not the files that were reviewed.";

/** The pull request's body. Its readers are elsewhere, so the home folder's path is left out. */
function writeBody(report: Report, standing: PullStanding, isAsReviewed: boolean): string {
  const attention = report.attention.filter(({ kind }) => kind !== "moved");
  const isOutdated = !isAsReviewed && report.requirements.length > 0;
  const evidence = isOutdated && { requirements: [], probes: [], caveats: [NOT_AS_REVIEWED] };
  return renderPullRequestBody(withoutHome({ ...report, ...evidence, attention }, homedir()), standing);
}

/** Works out the push, the title and the body. Throws InputError if the gate in engine/outgoing.ts objects to them. */
async function prepare(project: PullRequestProject, target: Target, asIs: boolean) {
  const { run, workspace } = project;
  const secrets = await readOutgoingSecrets(run, getCheckout(run), { workspace, hashes: readSecretHashes(run) });
  const mask = (text: string): Cleared<string> => clearText(secrets, text);
  const work = await findWork(project);
  const reader = { place: "shell", namesRun: true, inPullRequest: true } as const;
  const { report } = await gatherReport(run, { workspace, mask }, reader, work.tree);
  const chosen = chooseTitle(run, report.summaries, mask(run.request), listPaths(report.files));
  const title = mask(withoutReferences(mask(withoutHome(chosen, homedir()))));

  const proposal = asIs ? await proposeAsIs(project, work, target) : await proposeAsLeft(project, work, target);
  const differences = await findDifferences(project, work, proposal, target);
  const planned = await planPush(project, proposal, target, { secrets, title });
  const shipment = { ...(await listCargo(project, planned, target)), differences: asIs ? undefined : differences };
  const clearance = await clear(secrets, shipment, planned);
  if (clearance.objections)
    throw new InputError(secrets.mask(await explainObjections(project, work, target, clearance.objections)));
  if (!proposal.tree && (await findRange(project.repository, [proposal.commit], [work.start])).ids.length === 0)
    throw new InputError("Nothing of the run's work is left to propose. See `ralph-loop diff`.");

  const unchecked = await describeDeviations(project, work, proposal, differences);
  const notes = [...unchecked, ...(await describeEarlier(project, work, target))].map(mask);
  const isDraft = !isFullyVerified(run) || unchecked.length > 0;
  const body = mask(writeBody(report, { notes, isDraft }, unchecked.length === 0));
  return { order: clearance.cleared, title, body, notes, isDraft };
}

type Prepared = Awaited<ReturnType<typeof prepare>>;

/** Opens the pull request of a branch that has been pushed, or updates the one that is open. */
async function publish(
  { run }: PullRequestProject,
  forge: Forge,
  { fork, base }: Target,
  prepared: Prepared,
  into?: string,
) {
  const { order, title, body, isDraft } = prepared;
  const github = openGitHub(getCheckout(run));
  // Another fork may have a branch of the same name.
  const ours = (await github.listOpenPulls(order.branch)).filter(({ headRepositoryOwner, headRepository }) =>
    isSameName(`${headRepositoryOwner?.login}/${headRepository?.name}`, fork?.full_name ?? forge.nameWithOwner),
  );
  const open = ours.find(({ baseRefName }) => baseRefName === base) ?? (into ? undefined : ours[0]);
  if (open) {
    const isOurTitle = open.title === readPushed(run)?.title;
    await github.updatePull(forge, open, { title: isOurTitle ? title : undefined, body }, isDraft);
    return { base: open.baseRefName, url: open.url, updated: true };
  }
  const pull = { branch: order.branch, base, title, body, isDraft };
  const url = await (fork ? github.createPullFromFork(forge, fork, pull) : github.createPull(pull));
  return { base, url, updated: false };
}

async function propose(project: PullRequestProject, { dryRun, into, asIs = false }: Options): Promise<Reply> {
  const { run, repository } = project;
  const remote = await chooseRemote(run, repository);
  const github = openGitHub(getCheckout(run));
  const forge = dryRun ? undefined : await github.readRepository();
  const target = await findTarget(run, repository, { remote, github, forge, into });
  const { base } = target;
  const prepared = await prepare(project, target, asIs);
  const { order, title, body, notes, isDraft } = prepared;
  const { branch } = order;
  const kind = `${isDraft ? "draft " : ""}pull request`;
  const json = { runId: run.id, remote: remote.name, branch, base: base || null, title, draft: isDraft };
  if (!forge) {
    const commit = order.tree ? "commit the run's change apart from your branches, " : "";
    const plan = `Dry run: would ${commit}push to ${branch} on ${remote.name}, and open or update a ${kind} into ${base || "the default branch"}.`;
    return { text: `${plan}\n\nTitle: ${title}\n\n${body}`, json: { ...json, dryRun: true, body } };
  }

  const commit = await push(repository, order);
  const earlier = readPushed(run);
  const pushed =
    commit === earlier?.commit ? earlier : { ...earlier, branch, commit, isApart: order.tree !== undefined };
  notePushed(run, pushed);
  const pull = await publish(project, forge, target, prepared, into);
  notePushed(run, { ...pushed, title });
  const done = `${pull.updated ? "Updated the" : "Opened a"} ${kind}: ${toOneLine(pull.url, 300)}`;
  return { text: [...notes, done].join("\n"), json: { ...json, commit, ...pull } };
}

export const openPullRequest: Handler = async ({ options }, host) => {
  const found = await requireRun(host, options.run);
  if (found.status === "running")
    throw new InputError("The run is still going. Let it end, or use `ralph-loop pause`.");
  const repository = await findRepository(getCheckout(found));
  if (!repository || !found.firstHead)
    throw new InputError(
      "The run has no work in a git repository, so there is nothing to push. See `ralph-loop report`.",
    );
  return withStoppedRun(found, (run, workspace) => propose({ run, repository, workspace }, options));
};
