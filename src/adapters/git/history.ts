import { statSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../../core/text.ts";
import type { CommitRequest, Workspace } from "../../engine/ports.ts";
import { ifExists, readText, replaceFile } from "../files.ts";
import { commitOf, headOf, type Repository } from "./repository.ts";
import { nulSeparated, nulSplit } from "./run.ts";
import type { Shadow } from "./shadow.ts";
import type { Trees } from "./trees.ts";

/** All that writes to the user's branch and index. */
export type History = Pick<Workspace, "uncommitted" | "noteStaged" | "rewind" | "commit" | "findCommit">;

export const NO_HISTORY: History = {
  uncommitted: async () => [],
  noteStaged: async () => undefined,
  rewind: async () => undefined,
  commit: async () => ({ left: [] }),
  findCommit: async () => undefined,
};

const TRAILER = "Ralph-Task";
const NAME = "Ralph";
const EMAIL = "ralph@localhost";
const IDENTITY = {
  GIT_AUTHOR_NAME: NAME,
  GIT_AUTHOR_EMAIL: EMAIL,
  GIT_COMMITTER_NAME: NAME,
  GIT_COMMITTER_EMAIL: EMAIL,
};

/** "mode id<tab>path", as `update-index --index-info` takes it. */
type IndexEntry = string;
const pathOf = (entry: IndexEntry): string => entry.slice(entry.indexOf("\t") + 1);

export function historyOf(repository: Repository, shadow: Shadow, trees: Trees, folder: string): History {
  const { git } = repository;
  const stagedFile = join(folder, "staged");
  const noted = (): IndexEntry[] => nulSplit(readText(stagedFile));

  /** The state of the index file at the last note. */
  let notedAt: string | undefined;

  async function staged(): Promise<IndexEntry[]> {
    const plain = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--diff-filter=u"];
    const fields = await git.list(["diff", "--cached", ...plain]);
    return Array.from({ length: fields.length / 2 }, (_, index) => {
      const [, mode, , id] = (fields[2 * index] ?? "").split(" ");
      return `${mode} ${id}\t${fields[2 * index + 1]}`;
    });
  }

  async function stage(entries: IndexEntry[]): Promise<void> {
    if (entries.length > 0) await git.text(["update-index", "-z", "--index-info"], { input: nulSeparated(entries) });
  }

  const treeOf = async (head: string): Promise<string> =>
    commitOf(head) || git.text(["hash-object", "-t", "tree", "--stdin"]);

  /** Stages files that also hold the user's uncommitted edits as they would be without those, where the two part. */
  async function stageApart({ base, tree, head }: CommitRequest, paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const merged = await trees.merge(base, commitOf(head), await trees.take(base, tree, paths));
    const snapshots = shadow.git("no-index");
    for (const path of paths.filter((each) => !merged.conflicts.includes(each)).map(shadow.toTop)) {
      const [mode = "", , id = ""] = (await snapshots.text(["ls-tree", merged.tree, "--", `:(literal)${path}`])).split(
        /\s/,
      );
      const { stdout: input } = await snapshots.attempt(["cat-file", "blob", id]);
      const blob = join(folder, "staged-blob");
      replaceFile(blob, input, false);
      await stage([`${mode} ${await git.text(["hash-object", "-w", "--no-filters", blob])}\t${path}`]);
    }
  }

  /** Commits the index through the user's own git, so that their hooks and signing apply. */
  async function commitIndex({ message, key }: CommitRequest): Promise<{ commit?: string } | { refusal: string }> {
    if ((await staged()).length === 0) return {};
    const env = (await git.probe(["var", "GIT_COMMITTER_IDENT"])) === undefined ? IDENTITY : {};
    const words = ["--cleanup=whitespace", `--message=${message}`, `--message=${TRAILER}: ${key}`];
    const { code, stdout, stderr } = await git.attempt(["commit", "-q", ...words], { env });
    if (code === 0) return { commit: await git.text(["rev-parse", "HEAD"]) };
    await git.text(["reset", "-q"]);
    return { refusal: printable(stdout.toString("utf8") + stderr) };
  }

  return {
    async uncommitted(tree, head) {
      const changes = await trees.changes(await treeOf(head ?? (await headOf(repository))), tree);
      return changes.map(({ path }) => path);
    },

    async noteStaged(edited) {
      const index = ifExists(() => statSync(join(repository.gitDir, "index")));
      const stamp = `${index?.ino} ${index?.size} ${index?.mtimeMs}`;
      if (stamp === notedAt) return;
      notedAt = stamp;
      const paths = new Set(edited.map(shadow.toTop));
      const isEdited = (entry: IndexEntry): boolean => paths.has(pathOf(entry));
      const entries = [...(await staged()).filter((entry) => !isEdited(entry)), ...noted().filter(isEdited)];
      replaceFile(stagedFile, nulSeparated(entries), false);
    },

    async rewind(head) {
      const [commit = "", ref] = head.split("\n");
      if (ref && head !== (await headOf(repository))) {
        await git.text(ref === "HEAD" ? ["update-ref", "--no-deref", ref, commit] : ["symbolic-ref", "HEAD", ref]);
        if (!commit) await git.text(["update-ref", "-d", ref]);
      }
      await git.text(["reset", "-q", ...(commit ? [commit, "--"] : [])]);
      await stage(noted());
    },

    async commit(request) {
      const [uncommitted, aside] = await Promise.all([
        trees.changes(await treeOf(request.head), request.base),
        staged(),
      ]);
      const before = new Map(uncommitted.map(({ path, status }) => [path, status]));
      const where = (status: string): string[] => request.paths.filter((path) => before.get(path) === status);
      const paths = new Set(request.paths.filter((path) => before.get(path) !== "added").map(shadow.toTop));
      let committed = false;
      try {
        if (aside.length > 0) await git.text(["reset", "-q"]);
        const input = nulSeparated([...paths]);
        await git.text(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
        await stageApart(request, where("modified"));
        const result = await commitIndex(request);
        committed = !("refusal" in result);
        return { ...result, left: where("added") };
      } finally {
        await stage(aside.filter((entry) => !committed || !paths.has(pathOf(entry))));
      }
    },

    async findCommit(key) {
      const search = [
        "log",
        "-1",
        "--format=%H",
        "--no-show-signature",
        "--fixed-strings",
        `--grep=${TRAILER}: ${key}`,
      ];
      return (await git.probe(search)) || undefined;
    },
  };
}
