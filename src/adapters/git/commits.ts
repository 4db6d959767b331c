// Lists commits with all that a push of them sends.
import type { FileVersion } from "../../engine/workspace.ts";
import { listVersions } from "./contents.ts";
import { parseDifferences } from "./entries.ts";
import type { Repository } from "./repository.ts";

export interface SentCommit {
  id: string;
  message: string;
  /** Paths are from the top. Those of a merge are against each parent. */
  files: FileVersion[];
}

interface Range {
  /** Newest first. */
  ids: string[];
  /** The commits outside the range that those inside it build on. */
  boundary: string[];
}

/** The commits that lead to the `tips` and to none of the `others`, which this repository may lack. */
export async function findRange(
  { git }: Repository,
  tips: readonly string[],
  others: readonly string[],
): Promise<Range> {
  const input = [...tips, ...others.map((id) => id && `^${id}`)].map((line) => line && `${line}\n`).join("");
  const listed = await git.text(["rev-list", "--topo-order", "--boundary", "--ignore-missing", "--stdin"], { input });
  const lines = listed.split("\n").filter(Boolean);
  return {
    ids: lines.filter((line) => !line.startsWith("-")),
    boundary: lines.filter((line) => line.startsWith("-")).map((line) => line.slice(1)),
  };
}

export async function readCommits({ git }: Repository, ids: readonly string[]): Promise<SentCommit[]> {
  if (ids.length === 0) return [];
  const flags = ["--stdin", "-r", "-z", "-m", "--root", "--always", "--no-abbrev", "--format=%H%n%B"];
  const fields = await git.list(["diff-tree", ...flags], { input: `${ids.join("\n")}\n` });
  const commits = new Map<string, SentCommit>();
  let commit: SentCommit | undefined;
  for (let at = 0; at < fields.length; at++) {
    const field = (fields[at] ?? "").trimStart();
    if (field.startsWith(":")) {
      at++;
      commit?.files.push(...listVersions(parseDifferences([field, fields[at] ?? ""])));
      continue;
    }
    const [id = "", ...lines] = field.split("\n");
    commit = commits.get(id) ?? { id, message: lines.join("\n"), files: [] };
    commits.set(id, commit);
  }
  return [...commits.values()];
}
