// The project and the run's other working copies: a slot for each parallel worker, and scratch copies for checks and
// reviews. Those are git worktrees where there is a commit.
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { getCommit } from "../../core/head.ts";
import type { Purpose } from "../../engine/workspace.ts";
import { declaresDependencies } from "../../lib/manifests.ts";
import { copyNeighbours, linkNeighbours } from "../copies/neighbours.ts";
import { carryDependencies, provide } from "../copies/provide.ts";
import { copyPythonEnvironments, listPythonProjects, unlinkPythonEnvironments } from "../copies/python-environments.ts";
import type { FolderPair } from "../copies/repoint.ts";
import { chooseForScratch, clearScratch } from "../copies/scratch.ts";
import { findSideFolder } from "../copies/side-folder.ts";
import { listWrittenSince, setMark } from "../copies/written.ts";
import { listFolder } from "../disk/files.ts";
import { isWithin, toPathFrom } from "../disk/paths.ts";
import { openKeeper } from "../keep/keeper.ts";
import { getReadyFile, removeHolder, rescueWorktree } from "../keep/worktrees.ts";
import { findConfinement } from "../sandbox/confinement.ts";
import { OUR_MOVE } from "./authors.ts";
import { makeFolder, readStats, remove } from "./disk.ts";
import type { FileIndexOptions } from "./file-index.ts";
import { locateFiles } from "./inventory.ts";
import { addEmptyWorktree, unlistWorktreesIn } from "./linked-worktree.ts";
import { readHead, resolveName } from "./repository.ts";
import { openGit } from "./run.ts";
import { readStored, writeStored } from "./stored.ts";
import { cloneInner, openInnerGit } from "./tracked.ts";
import type { Trees } from "./trees.ts";
import { type GitWorkingCopy, openWorkingCopy } from "./working-copy.ts";

export type Copies = ReturnType<typeof openCopies>;

const isSlot = (name: string): boolean => /^\d+$/.test(name);

interface ScratchRequest {
  signal: AbortSignal | undefined;
  written?: readonly string[] | undefined;
}

/** `origin` is the top of the user's checkout, of which the project may itself be a copy. */
export function openCopies(
  trees: Trees,
  options: Pick<FileIndexOptions, "shadow" | "ownFiles" | "isOutput">,
  origin: string,
) {
  const { folder, repository } = options.shadow;
  const openAt = (top: string, name: string, notes: string, inRepository: boolean): GitWorkingCopy =>
    openWorkingCopy({ ...options, top, name, folder: join(folder, notes), inRepository }, trees);
  const project = openAt(options.shadow.top, "index", "project", Boolean(repository));
  const record = dirname(folder);
  const root = join(record, "worktrees");
  const droppedFile = join(folder, "dropped.json");
  const opened = new Map<string, GitWorkingCopy>();
  /** The copies that this process has made. A copy that an earlier process left may be half-made, and is not reused. */
  const made = new Set<string>();

  /** For each slot, when it last had just the project's dependencies, and the snapshot that it held then. */
  const stocked = new Map<string, { at: number; tree: string }>();
  /** By a slot's top: the folders that it has copies of, the project first. */
  const slotsMoves = new Map<string, readonly FolderPair[]>();
  const tooLarge = new Set<string>();
  /** Each copy has the project's name, and lies in a folder of its own, with its neighbours. */
  const locate = (name: string): string => join(root, name, basename(project.top));

  function open(name: string): GitWorkingCopy {
    const top = locate(name);
    const copy = opened.get(name) ?? openAt(top, `index-${name}`, `copies/${name}`, Boolean(readStats(top, ".git")));
    opened.set(name, copy);
    return copy;
  }

  /** Whether the copy is a slot that was made to the end, so that an agent may have worked in it. */
  const isReady = (name: string): boolean =>
    isSlot(name) && Boolean(readStats(getReadyFile(join(root, name))) && readStats(locate(name)));
  const find = (name: string): GitWorkingCopy | undefined =>
    made.has(name) && readStats(locate(name)) ? open(name) : undefined;
  const nameScratch = (source: GitWorkingCopy, purpose: Purpose): string =>
    `${purpose}-${source === project ? "project" : basename(dirname(source.top))}`;

  const locateMark = (name: string): string => join(folder, `mark-${name}`);

  /** The large files that were taken out of earlier worktrees, and those that would be with the named ones. */
  function listDropped(names = listFolder(root)): string[] {
    const present = names
      .map(open)
      .flatMap((copy) => copy.listChangedLarge().filter((path) => readStats(copy.top, path)));
    return [...new Set([...(readStored({ paths: z.array(z.string()) }, droppedFile)?.paths ?? []), ...present])];
  }

  /** The folder of a working copy's own Python environments. The user's checkout has one only in a sandbox. */
  const findEnvironments = (copy: GitWorkingCopy): string | undefined =>
    copy.top === origin ? findConfinement(copy.top)?.environments : findSideFolder(copy.top);

  async function discard(name: string): Promise<void> {
    if (readStats(root, name)) {
      writeStored(droppedFile, { paths: listDropped([name]) });
      if (isReady(name)) await rescueWorktree(record, open(name), origin, "a worker's worktree");
      unlinkPythonEnvironments(findEnvironments(project), findSideFolder(locate(name)));
      // An earlier release put the worktree in the place of its folder.
      const top = readStats(root, name, ".git") ? join(root, name) : locate(name);
      await removeHolder(join(root, name), repository?.git, [top]);
    }
    opened.delete(name);
    made.delete(name);
    remove(folder, `index-${name}`);
    remove(folder, "copies", name);
  }

  /** Gives the copy each inner repository's HEAD and index. Their files come with the snapshot. */
  async function cloneAllInner(top: string): Promise<void> {
    for (const path of (await project.index.listTracked()).inner) {
      const head = await resolveName(openInnerGit(project.top, path));
      if (!head) continue;
      const git = await cloneInner(project.top, top, path);
      await git.text(["update-ref", "--no-deref", "HEAD", head]);
      await git.text(["read-tree", head]);
    }
  }

  /** Makes the copy anew, with the files of `tree` and no others. */
  async function create(name: string, tree: string, signal: AbortSignal | undefined): Promise<GitWorkingCopy> {
    await discard(name);
    const top = locate(name);
    makeFolder(root, name);
    if (repository && getCommit(await readHead(repository)))
      await addEmptyWorktree(repository, top, ["--force", "--detach", top]);
    makeFolder(top, repository?.prefix ?? "");
    await cloneAllInner(top);
    await open(name).index.checkOut(tree, { signal });
    return open(name);
  }

  async function copyEnvironments(from: GitWorkingCopy, to: GitWorkingCopy, isLinked: boolean, signal?: AbortSignal) {
    const projects = listPythonProjects(await to.index.listFiles());
    const target = { top: to.top, side: findSideFolder(to.top), isLinked };
    await copyPythonEnvironments(projects, { top: from.top, side: findEnvironments(from) }, target, signal);
  }

  async function createSlot(name: string, tree: string, signal: AbortSignal | undefined): Promise<void> {
    const madeAt = Date.now();
    const copy = await create(name, tree, signal);
    const inventory = await project.local.scan();
    const files = locateFiles(project.top, inventory.files);
    for (const path of project.listPresentLarge()) files.set(path, join(project.top, path));
    const held = await copy.index.listFiles();
    const { folders } = inventory;
    const { moves, ...neighbours } = await copyNeighbours(project.top, copy.top, copy.index.git, signal);
    slotsMoves.set(copy.top, moves);
    const lacking = await provide({
      from: project.top,
      to: copy.top,
      moves,
      files,
      folders,
      held,
      madeAt,
      mayLink: false,
      signal,
    });
    for (const path of [...lacking, ...neighbours.tooLarge]) tooLarge.add(path);
    for (const path of project.listPresentLarge())
      if (!held.has(path) && !tooLarge.has(path)) copy.index.addLarge(path);
    await copyEnvironments(project, copy, true, signal);
    await followHead(copy, signal);
    await copy.local.note(0);
    stocked.set(name, { at: Date.now(), tree });
    writeFileSync(getReadyFile(dirname(copy.top)), "");
    made.add(name);
  }

  const changesManifest = async (from: string, to: string): Promise<boolean> =>
    [...(await trees.listDifferences(from, to)).keys()].some(declaresDependencies);

  /** Carries installed dependencies from the project to a slot, or back. `since` is as for `mirror`. */
  async function carry(from: GitWorkingCopy, to: GitWorkingCopy, since: number | undefined, signal?: AbortSignal) {
    const inventory = await from.local.scan();
    // A package that the work installed and did not declare is no part of what lands.
    const omitted = from === project ? [] : await from.local.findUndeclared(inventory);
    const outward = slotsMoves.get(from === project ? to.top : from.top) ?? [];
    const moves = from === project ? outward : outward.map((move) => ({ from: move.to, to: move.from }));
    await carryDependencies({ from: from.top, to: to.top, moves, folders: inventory.folders, omitted, signal }, since);
    const source = { top: from.top, side: findEnvironments(from) };
    const target = { top: to.top, side: findEnvironments(to), isLinked: to !== project, since };
    await copyPythonEnvironments(listPythonProjects(await to.index.listFiles()), source, target, signal);
  }

  /** Moves the copy's HEAD to the project's, so that git there shows the same history and only the task's edits. */
  async function followHead({ top }: GitWorkingCopy, signal: AbortSignal | undefined): Promise<void> {
    const head = repository && getCommit(await readHead(repository));
    if (!head || !readStats(top, ".git")) return;
    await openGit(top).text(["update-ref", "-m", OUR_MOVE, "--no-deref", "HEAD", head]);
    await openGit(top).text(["reset", "-q"], { signal });
  }

  /** A slot is used again only if its large files are the project's, untouched. */
  const isReusable = (copy: GitWorkingCopy): boolean =>
    copy.listChangedLarge().length === 0 &&
    project.listPresentLarge().every((path) => tooLarge.has(path) || readStats(copy.top, path));

  return {
    project,
    origin,
    listDropped,
    listTooLarge: () => [...tooLarge],
    openSlot: (slot: number) => open(String(slot)),
    hasSlots: () => [...made].some(isSlot),
    isSlotReady: (slot: number) => isReady(String(slot)),

    giveUpSlot(slot: number): void {
      made.delete(String(slot));
    },

    async fillSlot(slot: number, tree: string, signal?: AbortSignal): Promise<boolean> {
      const used = find(String(slot));
      const before = await used?.snapshot();
      if (!used || !before || !isReusable(used)) {
        await createSlot(String(slot), tree, signal);
        return true;
      }
      // A file that the last task left ignored may be one that has landed since.
      const inTheWay = new Map((await used.listInTheWay(tree)).map((path) => [path, join(used.top, path)]));
      await openKeeper(record).keepFiles("Files from a worker's worktree", inTheWay, origin);
      await used.restore(tree);
      await followHead(used, signal);
      const stockedFor = stocked.get(String(slot))?.tree ?? before;
      if (!(await changesManifest(before, tree)) && !(await changesManifest(stockedFor, tree))) return false;
      await carry(project, used, undefined, signal);
      stocked.set(String(slot), { at: Date.now(), tree });
      return true;
    },

    async giveDependencies(slot: number, from: string, to: string): Promise<boolean> {
      const since = stocked.get(String(slot))?.at;
      if (since === undefined || !(await changesManifest(from, to))) return false;
      await carry(project, open(String(slot)), since);
      return true;
    },

    async takeDependencies(slot: number, from: string, to: string): Promise<void> {
      const since = stocked.get(String(slot))?.at;
      if (since !== undefined && (await changesManifest(from, to))) await carry(open(String(slot)), project, since);
    },

    /**
     * `written` is all that has changed in a used copy, if that is known. Other dependencies are then left as they are.
     */
    async fillScratch(
      source: GitWorkingCopy,
      tree: string,
      purpose: Purpose,
      options: ScratchRequest,
    ): Promise<GitWorkingCopy> {
      const { signal, written } = options;
      const name = nameScratch(source, purpose);
      const used = find(name);
      const madeAt = used ? undefined : Date.now();
      // A copy that is stopped halfway is made anew the next time.
      made.delete(name);
      await used?.index.checkOut(tree, { signal });
      const copy = used ?? (await create(name, tree, signal));
      const forCheck = purpose !== "review";
      const chosen = await chooseForScratch(source, forCheck);
      const held = await copy.index.listFiles();
      const move = { from: source.top, to: copy.top };
      const provision = { ...chosen, ...move, moves: [move], held, madeAt, mayLink: true, signal };
      if (used) await clearScratch(copy, provision);
      const isIntact = (path: string): boolean =>
        Boolean(used && written && readStats(path) && !written.some((each) => isWithin(path, each)));
      const folders = new Map([...chosen.folders].filter(([path]) => !isIntact(join(copy.top, path))));
      await provide({ ...provision, folders });
      if (forCheck) {
        linkNeighbours(source.top, copy.top);
        if (!isIntact(findSideFolder(copy.top))) await copyEnvironments(source, copy, false, signal);
      }
      if (!used || !written) await followHead(copy, signal);
      made.add(name);
      return copy;
    },

    async showToGit({ top }: GitWorkingCopy, signal: AbortSignal | undefined): Promise<void> {
      if (!readStats(top, ".git")) return;
      await openGit(top).text(["reset", "-q"], { signal });
      await openGit(top).attempt(["add", "--all", "--intent-to-add"]);
    },

    hasScratch: (source: GitWorkingCopy, purpose: Purpose) => made.has(nameScratch(source, purpose)),
    markScratch: (source: GitWorkingCopy, purpose: Purpose) => setMark(locateMark(nameScratch(source, purpose))),

    /**
     * Removes the files that were written since the mark, and lists them with their folders. Undefined if the copy
     * cannot be cleaned in that way, and so must be made anew.
     */
    async removeWrites(source: GitWorkingCopy, purpose: Purpose): Promise<string[] | undefined> {
      const name = nameScratch(source, purpose);
      const written = await listWrittenSince(join(root, name), locateMark(name));
      // Nothing would give an inner repository its files again.
      if (!written || written.some((path) => toPathFrom(root, path).split("/").includes(".git"))) {
        made.delete(name);
        return undefined;
      }
      for (const path of written) if (!readStats(path)?.isDirectory()) remove(path);
      return written;
    },

    async removeAll(): Promise<void> {
      for (const name of listFolder(root)) await discard(name);
      if (repository && readStats(root)) await unlistWorktreesIn(repository, root);
    },
  };
}
