// The repository on GitHub that a push goes to. It is looked up before the push, as no pull request may come of it.
import type { Forge, GitHub, HostedRepository } from "../adapters/git/github.ts";
import { listRemoteRepositories, type Remote } from "../adapters/git/remote.ts";
import type { Repository } from "../adapters/git/repository.ts";
import { InputError } from "../lib/errors.ts";

export const isSameName = (a = "", b = ""): boolean => a.toLowerCase() === b.toLowerCase();

const findNetwork = ({ source, full_name }: HostedRepository): string => source?.full_name ?? full_name;

/** Undefined if the push goes to the forge's own repository, whose remote may still have a former name or owner. */
export async function findFork(github: GitHub, forge: Forge, remote: Remote): Promise<HostedRepository | undefined> {
  const { nameWithOwner } = forge;
  if (!remote.repository || isSameName(remote.repository, nameWithOwner)) return undefined;
  const head = await github.findRepository(forge, remote.repository);
  if (isSameName(head?.full_name, nameWithOwner)) return undefined;
  const base = head && (await github.findRepository(forge, nameWithOwner));
  if (base && findNetwork(base) === findNetwork(head)) return head;
  const cause = head ? `is no fork of ${nameWithOwner}` : "is no repository on GitHub that your login can see";
  throw new InputError(
    `Nothing was pushed: ${remote.repository} (the remote ${remote.name}) ${cause}, so no pull request can come from it. Name another remote with \`git config remote.pushDefault NAME\`, or another target with \`gh repo set-default\`.`,
  );
}

/** The remote of the forge's repository, under its present name or a former one. */
export async function findUpstream(github: GitHub, forge: Forge, repository: Repository): Promise<string | undefined> {
  const remotes = await listRemoteRepositories(repository);
  const named = remotes.find((remote) => isSameName(remote.repository, forge.nameWithOwner));
  if (named) return named.name;
  for (const remote of remotes) {
    const hosted = remote.repository ? await github.findRepository(forge, remote.repository) : undefined;
    if (isSameName(hosted?.full_name, forge.nameWithOwner)) return remote.name;
  }
  return undefined;
}
