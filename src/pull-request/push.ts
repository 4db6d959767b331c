// From a proposal to the push that sends it, and all that this push would put on the remote.
import { findRange, readCommits } from "../adapters/git/commits.ts";
import { isAncestor, type Push } from "../adapters/git/remote.ts";
import { resolveName } from "../adapters/git/repository.ts";
import type { Cargo } from "../engine/leaks.ts";
import { type Cleared, clearBranch } from "../engine/outgoing.ts";
import type { OutgoingSecrets } from "../engine/outgoing-secrets.ts";
import { slugify } from "../formats/slug.ts";
import { InputError } from "../lib/errors.ts";
import { findOwnBranch, type Proposal } from "./proposal.ts";
import { readPushed } from "./pushed.ts";
import type { Target } from "./target.ts";
import type { PullRequestProject } from "./work.ts";

interface Naming {
  secrets: OutgoingSecrets;
  title: Cleared<string>;
}

function nameBranch(
  project: PullRequestProject,
  proposal: Proposal,
  target: Target,
  { secrets, title }: Naming,
): Cleared<string> {
  const { run } = project;
  const own = run.worktree || !proposal.tree ? findOwnBranch(project, target) : undefined;
  const names = [
    readPushed(run)?.branch,
    own,
    `ralph/${slugify(title, 30) || "run"}-${run.id.slice(-4)}`,
    `ralph/${run.id}`,
  ];
  const [branch] = names.flatMap((name) => (name && clearBranch(secrets, name)) || []);
  if (!branch || branch === target.base || branch === target.usual)
    throw new InputError(`${branch} holds the run's work. Name another branch with --into.`);
  return branch;
}

/** An earlier `pr` may have pushed a commit that no local branch has. The new commit builds on it, so no push is forced. */
async function planCommit(
  { run, repository }: PullRequestProject,
  { commit, tree }: Proposal,
): Promise<Pick<Push, "parents" | "tree">> {
  const plain = { parents: [commit], tree };
  const earlier = readPushed(run);
  if (!earlier?.isApart || (await isAncestor(repository, earlier.commit, commit))) return plain;
  const earlierTree = await resolveName(repository.git, `${earlier.commit}^{tree}`);
  if (!earlierTree) return plain;
  const wanted = tree ?? (await resolveName(repository.git, `${commit}^{tree}`));
  if (!(await isAncestor(repository, commit, earlier.commit)))
    return { parents: [earlier.commit, commit], tree: wanted };
  return { parents: [earlier.commit], tree: wanted === earlierTree ? undefined : wanted };
}

export async function planPush(
  project: PullRequestProject,
  proposal: Proposal,
  target: Target,
  naming: Naming,
): Promise<Push> {
  const branch = nameBranch(project, proposal, target, naming);
  return { remote: target.remote.name, branch, title: naming.title, ...(await planCommit(project, proposal)) };
}

/** All that the push would send. Every commit that the remote lacks counts, even if a later one removes its files. */
export async function listCargo(
  { repository, workspace }: PullRequestProject,
  push: Push,
  target: Target,
): Promise<Cargo> {
  const { parents, tree } = push;
  const { ids, boundary } = await findRange(repository, parents, target.published);
  const commits = await readCommits(repository, ids);
  const committed = commits.flatMap(({ id, files }) =>
    files.map((file) => ({ ...file, path: workspace.fromTop(file.path), commit: id })),
  );
  return {
    files: [...(tree ? await workspace.listVersions(parents.at(-1) ?? "", tree) : []), ...committed],
    messages: commits.map(({ id, message }) => ({ commit: id, text: message })),
    published: [...boundary, ...parents.filter((id) => !ids.includes(id))],
    contents: workspace,
  };
}
