import { join } from "node:path";
import { makeStamp, readStats } from "./disk.ts";
import { fitsCommandLine } from "./names.ts";
import { isLinkedWorktree } from "./noise.ts";
import { type Git, openGit } from "./run.ts";

/** What the repositories in a working copy track, inner ones included. Paths are from its top. */
export interface Tracked {
  files: Set<string>;
  /** Files marked skip-worktree or assume-unchanged. They hold local settings, whose changes git does not commit. */
  marked: Set<string>;
  /** Files that a sparse checkout leaves out. */
  outsideCheckout: Set<string>;
  /** The inner repositories that are checked out, outer ones first. */
  inner: string[];
}

/** Git in an inner repository. The agent may have written its settings, so no file monitor is started. */
export const openInnerGit = (top: string, path: string): Git => openGit(`${top}/${path}`, {}, ["core.fsmonitor=false"]);

/**
 * Clones an inner repository of the working copy `from` into the working copy `to`, and checks nothing out. The clone
 * shares the original's objects, and cannot push to it. Gives git in the clone.
 */
export async function cloneInner(from: string, to: string, path: string): Promise<Git> {
  await openGit(to).text(["clone", "-q", "--shared", "--no-checkout", "-o", "origin", join(from, path), path]);
  const git = openInnerGit(to, path);
  await git.text(["config", "remote.origin.pushurl", "nowhere"]);
  return git;
}

const ROW = /^(\S) (\d+) \w+ \d\t(.*)/s;

/**
 * Gives a function that lists what is tracked now. `known` are the inner repositories that no index names. Indexes
 * are read again only when they have changed, as this runs between every two turns.
 */
export function watchTracked(top: string, scope: string, inRepository: boolean): (known: string[]) => Promise<Tracked> {
  const indexes = new Map<string, { file: string; stamp: string; rows: string[] }>();
  const submodules = new Set<string>();
  let latest: { key: string; tracked: Tracked } | undefined;

  async function listRows(root: string): Promise<string[]> {
    const git = root ? openInnerGit(top, root) : openGit(top);
    const known = indexes.get(root);
    const file = known?.file ?? `${await git.text(["rev-parse", "--absolute-git-dir"])}/index`;
    const stamp = makeStamp(readStats(file));
    if (stamp === known?.stamp) return known.rows;
    const rows = await git.list(["ls-files", "-z", "-v", "--stage", "--", root ? "." : scope]);
    indexes.set(root, { file, stamp, rows });
    return rows;
  }

  const isCheckedOut = (root: string): boolean =>
    fitsCommandLine(root) && readStats(top, root, ".git") !== undefined && !isLinkedWorktree(`${top}/${root}`);

  async function list(known: string[]): Promise<Tracked> {
    const tracked: Tracked = { files: new Set(), marked: new Set(), outsideCheckout: new Set(), inner: [] };
    // The set grows as it is walked, which reaches the submodules of submodules.
    const roots = new Set([...(inRepository ? [""] : []), ...known]);
    for (const root of roots) {
      if (root && !isCheckedOut(root)) continue;
      if (root) tracked.inner.push(root);
      for (const row of await listRows(root)) {
        const [, tag = "", mode, name = ""] = ROW.exec(row) ?? [];
        const path = root ? `${root}/${name}` : name;
        const isMarked = /[Sa-z]/.test(tag);
        if (mode === "160000") {
          roots.add(path);
          submodules.add(path);
        } else if (!isMarked || readStats(top, path)) {
          // A sparse checkout marks the files that it leaves out, so a marked file counts only if it exists.
          tracked.files.add(path);
          if (isMarked) tracked.marked.add(path);
        } else if (tag.toUpperCase() === "S") tracked.outsideCheckout.add(path);
      }
    }
    tracked.inner.sort();
    return tracked;
  }

  const makeKey = (known: string[]): string =>
    JSON.stringify([
      [...known, ...submodules].filter(isCheckedOut),
      [...indexes.values()].map(({ file }) => makeStamp(readStats(file))),
    ]);

  return async (known) => {
    if (latest?.key === makeKey(known)) return latest.tracked;
    const tracked = await list(known);
    const unchanged = [...indexes.values()].every(({ file, stamp }) => makeStamp(readStats(file)) === stamp);
    latest = { key: unchanged ? makeKey(known) : "", tracked };
    return tracked;
  };
}
