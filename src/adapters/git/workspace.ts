import { existsSync, mkdirSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { SetupError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import type { Workspace } from "../../engine/ports.ts";
import { listFolder } from "../files.ts";
import { lendDependencies, MANIFEST } from "./dependencies.ts";
import { historyOf, NO_HISTORY } from "./history.ts";
import { openIgnored } from "./ignored.ts";
import { commitOf, findRepository, headOf } from "./repository.ts";
import { type Git, gitIn } from "./run.ts";
import { listIgnored, openShadow, type ShadowOptions } from "./shadow.ts";
import { treesOf } from "./trees.ts";

export interface GitWorkspace extends Workspace {
  /** Removes the slots. Their work is in the snapshots. */
  close(): Promise<void>;
}

export async function openWorkspace(options: ShadowOptions): Promise<GitWorkspace> {
  const { workdir, folder } = options;
  const repository = await findRepository(workdir);
  const shadow = await openShadow(repository, options);
  const trees = treesOf(shadow, folder);
  const ignored = openIgnored(shadow, options);
  const slots = join(folder, "..", "worktrees");
  const slotTop = (slot: number | string): string => join(slots, String(slot));
  const copies = new Map<number | undefined, { git: Git; tree?: string | undefined }>();

  function copyOf(slot?: number): { git: Git; tree?: string | undefined } {
    const copy = copies.get(slot) ?? {
      git: slot === undefined ? shadow.git("index") : shadow.git(`index-${slot}`, slotTop(slot)),
    };
    copies.set(slot, copy);
    return copy;
  }

  async function snapshotTree(slot?: number): Promise<string> {
    const copy = copyOf(slot);
    const add = ["add", "-A", "--verbose", "--ignore-errors", "--", shadow.scope];
    // The output is read, so it must not be translated.
    const { code, stdout, stderr } = await copy.git.attempt(add, { env: { LC_ALL: "C" } });
    // Exit code 1 is a path that git cannot take, such as a nested repository with no commit.
    const failed = code !== 0 && (code !== 1 || /insert into database|unable to write/.test(stderr));
    if (failed && !/did not match any files/.test(stderr))
      throw new SetupError(`the files cannot be snapshotted: ${oneLine(stderr, 300)}`);
    await ignored.dropFrom(copy.git, stdout.toString("utf8"));
    if (stdout.length > 0 || !copy.tree) copy.tree = await copy.git.text(["write-tree"]);
    return copy.tree;
  }

  async function restore(tree: string, slot?: number): Promise<void> {
    const copy = copyOf(slot);
    const current = copy.tree ?? (await snapshotTree(slot));
    if (current === tree) return;
    copy.tree = undefined;
    await copy.git.attempt(["update-index", "-q", "--refresh"]);
    // The two-tree form refuses, and changes nothing, if a file was edited since the snapshot.
    await copy.git.text(["read-tree", "-m", "-u", current, tree]);
    copy.tree = tree;
  }

  async function removeSlot(slot: number | string): Promise<void> {
    await repository?.git.attempt(["worktree", "remove", "--force", "--force", slotTop(slot)]);
    await rm(slotTop(slot), { recursive: true, force: true });
    rmSync(join(folder, `index-${slot}`), { force: true });
  }

  async function createSlot(slot: number, tree: string, asWorktree: boolean): Promise<void> {
    await removeSlot(slot);
    mkdirSync(slots, { recursive: true });
    if (asWorktree)
      await repository?.git.text(["worktree", "add", "-q", "--force", "--detach", "--no-checkout", slotTop(slot)]);
    mkdirSync(join(slotTop(slot), repository?.prefix ?? ""), { recursive: true });
    await copyOf(slot).git.text(["read-tree", "--reset", "-u", tree]);
    copyOf(slot).tree = tree;
    await lendDependencies(shadow.top, slotTop(slot), await listIgnored(shadow));
  }

  return {
    ...trees,
    ...(repository ? historyOf(repository, shadow, trees, folder) : NO_HISTORY),
    restore,
    wasIgnored: (path) => ignored.has(shadow.toTop(path)),
    directory: (slot) =>
      slot === undefined ? workdir : join(slotTop(slot), repository?.prefix ?? "").replace(/[\\/]$/, ""),

    async snapshot(slot) {
      const [tree, head] = await Promise.all([
        snapshotTree(slot),
        repository && slot === undefined ? headOf(repository) : "",
      ]);
      return { tree, head };
    },

    async watch(globs) {
      if (await ignored.watch(globs)) copyOf().tree = undefined;
    },

    async isolate(slot, tree) {
      const head = repository && commitOf(await headOf(repository));
      let needsSetup = !copies.has(slot) || !existsSync(slotTop(slot));
      if (needsSetup) await createSlot(slot, tree, Boolean(head));
      else {
        needsSetup = (await trees.changes(await snapshotTree(slot), tree)).some(({ path }) => MANIFEST.test(path));
        await restore(tree, slot);
      }
      if (head && existsSync(join(slotTop(slot), ".git"))) {
        // So that the agent's own git commands show the project's history and just its edits.
        const worktree = gitIn(slotTop(slot));
        await worktree.text(["update-ref", "--no-deref", "HEAD", head]);
        await worktree.text(["reset", "-q"]);
      }
      return needsSetup;
    },

    async close() {
      for (const slot of listFolder(slots)) await removeSlot(slot);
    },
  };
}
