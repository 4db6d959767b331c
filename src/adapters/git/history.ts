import { dirname } from "node:path";
import { getCommit } from "../../core/head.ts";
import type { Change, CommitRequest, CommitResult, History } from "../../engine/workspace.ts";
import { TRAILER } from "../../formats/builds.ts";
import { NeedsPerson, SetupError } from "../../lib/errors.ts";
import { openKeeper } from "../keep/keeper.ts";
import { type Commit, judgeCommits, listCommitsSince, listUnreachable, noteCommand, OUR_MOVE } from "./authors.ts";
import { amendWithoutHooks, commitIndex, findHookRefusal } from "./commit.ts";
import { type ApartRequest, writeTreeApart } from "./commit-apart.ts";
import { listClonedEntries, toCheckedOutEntry, toStoredEntry } from "./conversions.ts";
import type { Copies } from "./copies.ts";
import { readStats } from "./disk.ts";
import {
  type Differences,
  type Entry,
  getEntryId,
  isAbsent,
  isFile,
  isSubmodule,
  setEntries,
  storeBlob,
  withId,
} from "./entries.ts";
import { openInnerRepositories } from "./inner.ts";
import { type Repository, readHead, resolveName } from "./repository.ts";
import type { Shadow } from "./shadow.ts";
import { openStaging } from "./staging.ts";
import type { Trees } from "./trees.ts";
import type { GitWorkingCopy } from "./working-copy.ts";

export interface FullHistory extends History {
  outOfCommitsReach(changes: readonly Pick<Change, "path" | "status">[], copy: GitWorkingCopy): Promise<string[]>;
  asCommitted(base: string, tree: string, head: string, copy: GitWorkingCopy): Promise<string>;
  /** The head's tree with the change, made without touching the index or the files. */
  buildTreeApart?(request: ApartRequest): Promise<{ tree: string; left: string[] }>;
}

export const NO_HISTORY: FullHistory = {
  head: async () => "",
  uncommitted: async () => [],
  outOfCommitsReach: async () => [],
  asCommitted: async (_base, tree) => tree,
  noteStaged: async () => undefined,
  noteCommand: () => undefined,
  findUsersCommits: async () => undefined,
  takeCommitted: async (tree) => tree,
  rewind: async () => undefined,
  rewindInner: async () => undefined,
  commit: async () => ({ left: [], rewritten: [] }),
  hookRefusal: async () => undefined,
  findCommit: async () => undefined,
};

export function openHistory(repository: Repository, shadow: Shadow, trees: Trees, copies: Copies): FullHistory {
  const { git } = repository;
  const { folder } = shadow;
  const { project } = copies;
  const staging = openStaging(repository, folder);
  const { origin } = copies;
  const inner = openInnerRepositories(repository, project, folder, origin);

  /** Those of the paths in which `tree` differs from the commit, once git's conversions are allowed for. */
  async function findDiffering(tree: string, paths: Iterable<string>, head: string): Promise<Differences> {
    // Before the first commit, the comparison is with the empty tree.
    const committed = getCommit(head) || (await git.text(["hash-object", "-t", "tree", "--stdin"]));
    const [all, findRoot] = await Promise.all([trees.listDifferences(committed, tree), inner.openRoots()]);
    const found = new Map<string, { before: Entry; after: Entry }>();
    for (const path of paths) {
      const sides = all.get(path);
      if (!sides || findRoot(path)) continue;
      const comparable = isFile(sides.before) && isFile(sides.after);
      const after = comparable ? await toStoredEntry(shadow, trees, path, sides.after) : sides.after;
      if (!comparable || ![after, sides.after].some((entry) => getEntryId(entry) === getEntryId(sides.before)))
        found.set(path, { before: sides.before, after });
    }
    return found;
  }

  /**
   * Splits the change from `base` to `tree`. A commit takes `change`, and omits the `left` files, which are the user's:
   * untracked, marked as having local edits, or large. `shared` files also hold the user's uncommitted edits.
   */
  async function splitChange(base: string, tree: string, head: string) {
    const change = new Map(await trees.listDifferences(base, tree));
    const [users, { marked }] = await Promise.all([
      findDiffering(base, change.keys(), head),
      project.index.listTracked(),
    ]);
    const local = new Set([...marked, ...project.index.listLarge()]);
    const left = [...change.keys()].filter((path) => local.has(path) || isAbsent(users.get(path)?.before));
    for (const path of left) change.delete(path);
    const shared = [...users].filter(([path, { after }]) => isFile(after) && isFile(change.get(path)?.after));
    return { change, left, shared: new Map(shared) };
  }

  /** Copies the entry's content from the snapshots into the user's repository, so that a commit can hold it. */
  const handOver = async (entry: Entry): Promise<Entry> =>
    withId(entry, await storeBlob(git, await trees.readEntry(entry)));

  /** The shared files without the user's edits, where those can be separated from the task's. */
  async function removeUsersEdits(change: Differences, shared: Differences): Promise<Map<string, Entry>> {
    const separated = new Map<string, Entry>();
    for (const [path, { before: committed, after: users }] of shared) {
      const both = await toStoredEntry(shadow, trees, path, change.get(path)?.after ?? users);
      const { entry, clean } = await trees.mergeFile(committed, users, both);
      if (clean) separated.set(path, await handOver(entry));
    }
    return separated;
  }

  async function commitStaged(request: CommitRequest): Promise<Omit<CommitResult, "left">> {
    if ((await staging.listStaged()).length === 0) return { rewritten: [] };
    const offered = await git.text(["write-tree"]);
    const clearance = await request.clear(offered);
    if (clearance.objections) return { objections: clearance.objections, rewritten: [] };
    const refusal = await commitIndex(repository, { ...request, words: clearance.cleared }, folder);
    // If a post-commit hook was stopped, git fails although the commit was made.
    if (refusal && (await readHead(repository)) === request.head) return { refusal, rewritten: [] };
    const rewritten = await git.list(["diff-tree", "-r", "-z", "--name-only", offered, "HEAD"]);
    if (rewritten.length > 0 && request.exactly) {
      await git.text(["read-tree", "--reset", offered]);
      await amendWithoutHooks(repository);
    }
    return { commit: getCommit(await readHead(repository)), rewritten: rewritten.map(shadow.fromTop) };
  }

  async function listChanged(commits: readonly Commit[]): Promise<Set<string>> {
    const input = commits.map(({ commit, parents }) => `${commit} ${parents[0] ?? ""}`.trim()).join("\n");
    const flags = ["--stdin", "--root", "--no-commit-id", "--name-only", "-r", "-z"];
    return new Set((await git.list(["diff-tree", ...flags], { input: `${input}\n` })).map(shadow.fromTop));
  }

  /** Keeps those of the `tips` that are on no branch now, and that hold a commit of the user's. */
  async function keepUsersCommits(tips: readonly string[]): Promise<void> {
    const isAgents = judgeCommits(folder);
    for (const tip of tips) {
      const users = (await listUnreachable(git, [tip])).find((commit) => !commit.isLanding && !isAgents(commit));
      const what = `The commit "${users?.subject}", which was left on no branch`;
      if (users) await openKeeper(dirname(folder)).keepCommit(what, tip, origin);
    }
  }

  return {
    head: () => readHead(repository),
    noteCommand: (text) => noteCommand(folder, text),

    async findUsersCommits(head) {
      const isAgents = judgeCommits(folder);
      const staying = (await listCommitsSince(git, head)).reverse();
      while (staying.length > 0 && staying.slice(-1).every(isAgents)) staying.pop();
      const last = staying.at(-1);
      if (!last) return undefined;
      const paths = await listChanged(staying.filter((commit) => !isAgents(commit)));
      const agentsPaths = [...(await listChanged(staying.filter(isAgents)))].filter((path) => !paths.has(path));
      return { head: last.commit + head.slice(head.indexOf("\n")), paths: [...paths], agentsPaths };
    },

    async takeCommitted(tree, head, paths) {
      const entries: [string, Entry][] = [];
      for (const [path, { before }] of paths.length > 0 ? await findDiffering(tree, paths.map(shadow.toTop), head) : [])
        if (!isSubmodule(before)) entries.push([path, await toCheckedOutEntry(shadow, path, before)]);
      return trees.edit(tree, entries);
    },

    rewindInner: inner.rewind,

    async uncommitted(tree, paths, head) {
      if (paths.length === 0) return [];
      const found = await findDiffering(tree, paths.map(shadow.toTop), head ?? (await readHead(repository)));
      return [...found.keys()].map(shadow.fromTop);
    },

    async outOfCommitsReach(changes, copy) {
      const findRoot = await inner.openRoots();
      const all = changes.map(({ path, status }) => ({ path: shadow.toTop(path), isNew: status === "added" }));
      const beyond = new Set<string | undefined>();
      for (const root of new Set(all.flatMap(({ path }) => findRoot(path) ?? []))) {
        const inside = all.filter(({ path }) => path.startsWith(`${root}/`));
        if (copy !== project || !(await inner.canRecord(root, inside))) beyond.add(root);
      }
      return all.filter(({ path }) => beyond.has(findRoot(path))).map(({ path }) => shadow.fromTop(path));
    },

    async asCommitted(base, tree, head, { top }) {
      const [{ change, left }, findRoot] = await Promise.all([splitChange(base, tree, head), inner.openRoots()]);
      const own = new Map([...change].filter(([path]) => !findRoot(path)));
      const converted = readStats(top, ".git") ? await listClonedEntries(shadow, top, own) : [];
      return trees.comparisons.take(await trees.edit(tree, converted), base, left.map(shadow.fromTop));
    },

    async noteStaged(edited) {
      await Promise.all([staging.note(new Set(edited.map(shadow.toTop))), inner.noteHeads()]);
    },

    async rewind(head) {
      const [commit = "", ref] = head.split("\n");
      const now = await readHead(repository);
      const hasMoved = ref && head !== now;
      const tips = hasMoved ? [getCommit(now), await resolveName(git, ref)] : [];
      if (hasMoved) {
        const move = ref === "HEAD" ? ["update-ref", "--no-deref", ref, commit] : ["symbolic-ref", "HEAD", ref];
        await git.text(move.toSpliced(1, 0, "-m", OUR_MOVE));
        if (!commit) await git.text(["update-ref", "-d", ref]);
      }
      await git.text(["reset", "-q", ...(commit ? [commit, "--"] : [])], { env: { GIT_REFLOG_ACTION: OUR_MOVE } });
      await keepUsersCommits([...new Set(tips)].flatMap((tip) => tip || []));
      await setEntries(git, staging.readNoted());
    },

    async commit(request) {
      const [{ change, left, shared }, usersStaged] = await Promise.all([
        splitChange(request.base, request.tree, request.head),
        staging.listStaged(),
      ]);
      if (usersStaged.length > 0) await git.text(["reset", "-q"]);
      let committed: Set<string> | undefined;
      try {
        const paths = await staging.stageChange(change, await inner.openRoots());
        await setEntries(git, await removeUsersEdits(change, shared));
        const result = await commitStaged(request);
        if (!result.refusal && !result.objections) committed = paths;
        return { ...result, left: left.map(shadow.fromTop) };
      } catch (error) {
        // Git can refuse to stage a file, as with core.safecrlf.
        throw error instanceof SetupError ? new NeedsPerson(error.message) : error;
      } finally {
        if (!committed && (await staging.listStaged()).length > 0) await git.text(["reset", "-q"]);
        const stillStaged = usersStaged.filter(([path]) => !committed?.has(path));
        await setEntries(git, stillStaged);
      }
    },

    async buildTreeApart({ base, tree, head }) {
      const [{ change, left, shared }, findRoot] = await Promise.all([
        splitChange(base, tree, head),
        inner.openRoots(),
      ]);
      const entries = await removeUsersEdits(change, shared);
      for (const [path, { after }] of change) {
        if (findRoot(path) || (shared.has(path) && !entries.has(path))) left.push(path);
        else if (!entries.has(path))
          entries.set(path, isAbsent(after) ? after : await handOver(await toStoredEntry(shadow, trees, path, after)));
      }
      return { tree: await writeTreeApart(repository, folder, entries, head), left: left.map(shadow.fromTop) };
    },

    hookRefusal: async (tree, signal) =>
      findHookRefusal(repository, (await copies.fillScratch(project, tree, "check", { signal })).top, folder, signal),

    async findCommit(key) {
      if (!getCommit(await readHead(repository))) return undefined;
      const search = ["--fixed-strings", `--grep=${TRAILER}: ${key}`];
      return (await git.text(["log", "-1", "--format=%H", "--no-show-signature", ...search])) || undefined;
    },
  };
}
