import type { Cleared } from "../../engine/outgoing.ts";
import { InputError, SetupError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { commitTree } from "./commit-apart.ts";
import type { Repository } from "./repository.ts";

export interface Remote {
  name: string;
  /** The `owner/name` in its address. Absent for a path on this machine. */
  repository: string | undefined;
}

/** Of a URL, or of `host:path` as ssh takes it. A single letter before the colon is a drive. */
const readRepository = (url: string): string | undefined =>
  /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/:]{2,}:\/?)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url)?.[1];

/**
 * Where git would push the branch. But `origin` comes before the remote that it tracks, which in a fork is often not
 * ours.
 */
export async function findPushRemote({ git }: Repository, branch: string): Promise<Remote> {
  const names = (await git.text(["remote"])).split("\n").filter(Boolean);
  const keys = [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`];
  const [own, usual, tracked] = await Promise.all(keys.map((key) => git.probe(["config", key])));
  const only = names.length === 1 ? names[0] : undefined;
  const name = [own, usual, "origin", tracked, only].find((each) => each && names.includes(each));
  if (!name && names.length > 0)
    throw new InputError("Several remotes could take the push. Name one with `git config remote.pushDefault NAME`.");
  if (!name) throw new InputError("The repository has no remote. Add one with `git remote add origin URL`.");
  const pushUrl = await git.text(["remote", "get-url", "--push", name]);
  const fetchUrl = await git.text(["remote", "get-url", name]);
  return { name, repository: readRepository(pushUrl) ?? readRepository(fetchUrl) };
}

/** Each remote, with the repository that it fetches from. */
export async function listRemoteRepositories({ git }: Repository): Promise<Remote[]> {
  const rows = (await git.text(["remote", "-v"])).matchAll(/^(\S+)\t(.*) \(fetch\)/gm);
  return Array.from(rows, ([, name = "", url = ""]) => ({ name, repository: readRepository(url) }));
}

/** Reads lines of a commit, a tab and a ref. */
function parseBranches(listed: string, prefix: string): Map<string, string> {
  const rows = listed.split("\n").map((row) => row.split("\t"));
  return new Map(
    rows.flatMap(([id = "", ref = ""]) => (ref.startsWith(prefix) ? [[ref.slice(prefix.length), id]] : [])),
  );
}

/** The commit of each branch of the remote, as it was last fetched or pushed. */
export async function listFetched({ git }: Repository, remote: string): Promise<Map<string, string>> {
  const prefix = `refs/remotes/${remote}/`;
  return parseBranches(await git.text(["for-each-ref", "--format=%(objectname)%09%(refname)", prefix]), prefix);
}

/**
 * The commit of each branch now, where a push goes. Undefined if the remote does not answer, which the push will
 * explain.
 */
export async function askForBranches({ git }: Repository, remote: string): Promise<Map<string, string> | undefined> {
  const url = await git.text(["remote", "get-url", "--push", remote]);
  const { code, stdout } = await git.attempt(["ls-remote", "--heads", "--", url]);
  return code === 0 ? parseBranches(stdout.toString("utf8"), "refs/heads/") : undefined;
}

export const isAncestor = async ({ git }: Repository, older: string, newer: string): Promise<boolean> =>
  (await git.attempt(["merge-base", "--is-ancestor", older, newer])).code === 0;

export interface Push {
  remote: string;
  branch: Cleared<string>;
  /** With no `tree`, the one commit to push. With one, the parents of the commit that is made of it, under `title`. */
  parents: string[];
  tree: string | undefined;
  title: Cleared<string>;
}

/** Never forces, and sends that one branch, with no tag and nothing of a submodule. Gives the commit. */
export async function push(repository: Repository, order: Cleared<Push>): Promise<string> {
  const { remote, branch, parents, tree } = order;
  const commit = tree ? await commitTree(repository, { ...order, tree }) : parents[0];
  // A push from nothing would delete the branch.
  if (!commit) throw new Error("there is no commit to push");
  const flags = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no"];
  const args = ["push", ...flags, "--", remote, `${commit}:refs/heads/${branch}`];
  const { code, stdout, stderr } = await repository.git.attempt(args, { env: { LC_ALL: "C" } });
  if (code === 0) return commit;
  if (/\[rejected\] \((fetch first|non-fast-forward)\)/.test(stdout.toString("utf8")))
    throw new SetupError(
      `The push was rejected: ${remote}'s ${branch} has commits that yours lacks, and Ralph never forces. Merge them into the run's branch (\`git pull ${remote} ${branch}\`) and run \`ralph-loop pr --as-is\`, or delete that remote branch and try again.`,
    );
  const reason = /^!.*\t(.*)/m.exec(stdout.toString("utf8"))?.[1] ?? "";
  const said = toOneLine(`${stderr.replace(/^hint:.*/gm, "")} ${reason}`, 500);
  throw new SetupError(
    `The push of ${branch} to ${remote} was rejected: ${said.replace(/\/\/[^/@\s]+@/g, "//")}. Check that you may push there, and what its rules and your pre-push hook ask. \`gh auth setup-git\` gives git your login.`,
  );
}
