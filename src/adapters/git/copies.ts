// The project and the run's other working copies: a slot for each parallel worker, and scratch copies for checks and
// reviews. Those are git worktrees where there is a commit.
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import { commitOf } from "../../core/head.ts";
import type { Purpose } from "../../engine/workspace.ts";
import { listFolder } from "../disk/files.ts";
import { MANIFEST } from "./dependencies.ts";
import { makeFolder, remove, statOf } from "./disk.ts";
import type { FileIndexOptions } from "./file-index.ts";
import { provideForScratch, provideForWorker } from "./provide.ts";
import { headOf, resolveName } from "./repository.ts";
import { gitIn } from "./run.ts";
import { readStored, writeStored } from "./stored.ts";
import { cloneInner, innerGit } from "./tracked.ts";
import type { Trees } from "./trees.ts";
import { openWorkingCopy, type WorkingCopy } from "./working-copy.ts";

export type Copies = ReturnType<typeof openCopies>;

export function openCopies(trees: Trees, options: Pick<FileIndexOptions, "shadow" | "ownFiles" | "isOutput">) {
  const { folder, repository } = options.shadow;
  const openAt = (top: string, name: string, notes: string, inRepository: boolean): WorkingCopy =>
    openWorkingCopy({ ...options, top, name, folder: join(folder, notes), inRepository }, trees);
  const project = openAt(options.shadow.top, "index", "project", Boolean(repository));
  const root = join(folder, "..", "worktrees");
  const droppedFile = join(folder, "dropped.json");
  const opened = new Map<string, WorkingCopy>();
  /** The copies that this process has made. One that an earlier process left may be half-made, and is not reused. */
  const made = new Set<string>();

  function open(name: string): WorkingCopy {
    const top = join(root, name);
    const copy = opened.get(name) ?? openAt(top, `index-${name}`, `copies/${name}`, Boolean(statOf(top, ".git")));
    opened.set(name, copy);
    return copy;
  }

  const find = (name: string): WorkingCopy | undefined =>
    made.has(name) && statOf(root, name) ? open(name) : undefined;
  const scratchName = (source: WorkingCopy, purpose: Purpose): string =>
    `${purpose}-${source === project ? "project" : basename(source.top)}`;

  /** The large files that were removed with earlier worktrees, and those that would be with the named ones. */
  function dropped(names = listFolder(root)): string[] {
    const present = names.map(open).flatMap((copy) => copy.changedLarge().filter((path) => statOf(copy.top, path)));
    return [...new Set([...(readStored({ paths: z.array(z.string()) }, droppedFile)?.paths ?? []), ...present])];
  }

  async function discard(name: string): Promise<void> {
    if (statOf(root, name)) {
      writeStored(droppedFile, { paths: dropped([name]) });
      // Git refuses a folder that is no worktree, or a half-made one. It is removed all the same.
      await repository?.git.attempt(["worktree", "remove", "--force", "--force", join(root, name)]);
      await rm(join(root, name), { recursive: true, force: true });
    }
    opened.delete(name);
    made.delete(name);
    remove(folder, `index-${name}`);
    remove(folder, "copies", name);
  }

  /** Gives the copy each inner repository's HEAD and index. Their files come with the snapshot. */
  async function cloneAllInner(top: string): Promise<void> {
    for (const path of (await project.index.tracked()).inner) {
      const head = await resolveName(innerGit(project.top, path));
      if (!head) continue;
      const git = await cloneInner(project.top, top, path);
      await git.text(["update-ref", "--no-deref", "HEAD", head]);
      await git.text(["read-tree", head]);
    }
  }

  /** Makes the copy anew, with the files of `tree` and no others. */
  async function create(name: string, tree: string): Promise<WorkingCopy> {
    await discard(name);
    const top = join(root, name);
    makeFolder(root);
    if (repository && commitOf(await headOf(repository)))
      await repository.git.text(["worktree", "add", "-q", "--force", "--detach", "--no-checkout", top]);
    makeFolder(top, repository?.prefix ?? "");
    await cloneAllInner(top);
    await open(name).index.checkOut(tree);
    made.add(name);
    return open(name);
  }

  /** Moves the copy's HEAD to the project's, so that git there shows the same history and only the task's edits. */
  async function followHead({ top }: WorkingCopy): Promise<void> {
    const head = repository && commitOf(await headOf(repository));
    if (!head || !statOf(top, ".git")) return;
    await gitIn(top).text(["update-ref", "--no-deref", "HEAD", head]);
    await gitIn(top).text(["reset", "-q"]);
  }

  /** A slot is used again only if its large files are the project's, untouched. */
  const isReusable = (copy: WorkingCopy): boolean =>
    copy.changedLarge().length === 0 && project.presentLarge().every((path) => statOf(copy.top, path));

  return {
    project,
    dropped,
    openSlot: (slot: number) => open(String(slot)),
    hasSlots: () => [...made].some((name) => /^\d+$/.test(name)),

    async fillSlot(slot: number, tree: string): Promise<boolean> {
      const used = find(String(slot));
      const before = await used?.snapshot();
      if (!used || !before || !isReusable(used)) {
        const copy = await create(String(slot), tree);
        await provideForWorker(project, copy);
        await followHead(copy);
        await copy.local.note(0);
        return true;
      }
      // A file that the last task left ignored may be one that has landed since.
      for (const path of await used.inTheWay(tree)) remove(used.top, path);
      await used.restore(tree);
      await followHead(used);
      return [...(await trees.differences(before, tree)).keys()].some((path) => MANIFEST.test(path));
    },

    async scratch(source: WorkingCopy, tree: string, purpose: Purpose): Promise<WorkingCopy> {
      const used = find(scratchName(source, purpose));
      await used?.index.checkOut(tree);
      const copy = used ?? (await create(scratchName(source, purpose), tree));
      await provideForScratch(source, copy, purpose !== "review");
      await followHead(copy);
      return copy;
    },

    async removeAll(): Promise<void> {
      for (const name of listFolder(root)) await discard(name);
    },
  };
}
