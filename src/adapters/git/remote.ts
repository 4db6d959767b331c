import { InputError, SetupError } from "../../lib/errors.ts";
import { oneLine } from "../../lib/text.ts";
import type { Repository } from "./repository.ts";

interface Remote {
  name: string;
  /** The account in its address. Absent for a path on this machine. */
  owner: string | undefined;
}

/** Where git would push the branch. But `origin` comes before the remote that it tracks, which in a fork is often not ours. */
export async function remoteFor({ git }: Repository, branch: string): Promise<Remote> {
  const names = (await git.text(["remote"])).split("\n").filter(Boolean);
  const keys = [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`];
  const [own, usual, tracked] = await Promise.all(keys.map((key) => git.probe(["config", key])));
  const name = [own, usual, "origin", tracked, names.length === 1 && names[0]].find(
    (each) => each && names.includes(each),
  );
  if (!name && names.length > 0)
    throw new InputError("Several remotes could take the push. Name one with `git config remote.pushDefault NAME`.");
  if (!name) throw new InputError("The repository has no remote. Add one with `git remote add origin URL`.");
  const url = await git.text(["remote", "get-url", "--push", name]);
  return { name, owner: /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/:]+@[^/:]+:)([^/]+)\//.exec(url)?.[1] };
}

export const isAncestor = async ({ git }: Repository, older: string, newer: string): Promise<boolean> =>
  (await git.attempt(["merge-base", "--is-ancestor", older, newer])).code === 0;

/** Never forces, and sends that one branch and no tag. */
export async function push({ git }: Repository, remote: string, commit: string, branch: string): Promise<void> {
  const args = ["push", "--porcelain", "--no-follow-tags", "--", remote, `${commit}:refs/heads/${branch}`];
  const { code, stdout, stderr } = await git.attempt(args, { env: { LC_ALL: "C" } });
  if (code === 0) return;
  if (/\[rejected\] \((fetch first|non-fast-forward)\)/.test(stdout.toString("utf8")))
    throw new SetupError(
      `The push was rejected: ${remote}'s ${branch} has commits that yours lacks, and Ralph never forces. Merge them into the run's branch (\`git pull ${remote} ${branch}\`), or delete that remote branch. Then try again.`,
    );
  const said = oneLine(
    `${stderr.replace(/^hint:.*/gm, "")} ${/^!.*\t(.*)/m.exec(stdout.toString("utf8"))?.[1] ?? ""}`,
    500,
  );
  throw new SetupError(
    `The push of ${branch} to ${remote} was rejected: ${said.replace(/\/\/[^/@\s]+@/g, "//")}. Check that you may push there, and what its rules and your pre-push hook ask. \`gh auth setup-git\` gives git your login.`,
  );
}
