// Commits that are made for a pull request. They are on no local branch, and no hook runs for them.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { getCommit } from "../../core/head.ts";
import type { Cleared } from "../../engine/outgoing.ts";
import { listCommitMessages } from "../../formats/commit-message.ts";
import { findIdentity, readConvention } from "./commit.ts";
import { type Entry, setEntries } from "./entries.ts";
import type { Repository } from "./repository.ts";
import { openGit } from "./run.ts";

export interface ApartRequest {
  /** The snapshots around the change, and the head that it was made on. */
  base: string;
  tree: string;
  head: string;
}

interface NewCommit {
  tree: string;
  parents: string[];
  title: Cleared<string>;
}

export async function commitTree({ git }: Repository, { tree, parents, title }: Cleared<NewCommit>): Promise<string> {
  const [identity, { subjects, signOff }] = await Promise.all([findIdentity(git), readConvention(git, true)]);
  const [message] = listCommitMessages({ id: "", title }, subjects);
  const committer = (await git.text(["var", "GIT_COMMITTER_IDENT"], { env: identity })).replace(/>.*/, ">");
  const input = `${message?.subject}\n${signOff ? `\nSigned-off-by: ${committer}\n` : ""}`;
  // Unlike `git commit`, `git commit-tree` ignores commit.gpgSign.
  const signs = (await git.probe(["config", "--type=bool", "commit.gpgSign"])) === "true";
  const flags = [...parents.flatMap((parent) => ["-p", parent]), ...(signs ? ["-S"] : [])];
  return git.text(["commit-tree", ...flags, tree], { input, env: identity });
}

/** The tree of the head's commit, with these entries in place of its own. A scratch index is made in `folder`. */
export async function writeTreeApart(
  repository: Repository,
  folder: string,
  entries: ReadonlyMap<string, Entry>,
  head: string,
): Promise<string> {
  const index = join(folder, "index-apart");
  const git = openGit(repository.top, { GIT_INDEX_FILE: index }, ["core.splitIndex=false", "core.fsmonitor=false"]);
  try {
    await git.text(["read-tree", getCommit(head)]);
    await setEntries(git, entries);
    return await git.text(["write-tree"]);
  } finally {
    rmSync(index, { force: true });
  }
}
