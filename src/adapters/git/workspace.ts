import { rmSync, type Stats, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { ScratchCopy } from "../../checks/ports.ts";
import type { Purpose, ScratchOptions, WorkingCopy, Workspace } from "../../engine/workspace.ts";
import { addOverlay } from "../copies/scratch.ts";
import { rememberCleanFolders } from "../copies/written.ts";
import { findEditedDependencies } from "../dependencies/edited-dependencies.ts";
import { getStateFolder } from "../disk/folders.ts";
import { isWithin, toPathFrom, toRealPath } from "../disk/paths.ts";
import { openKeeper } from "../keep/keeper.ts";
import { watchUsersFiles } from "../keep/users-files.ts";
import { snapshotCommit } from "./as-of.ts";
import { type PatchRequest, readPatches } from "./changes.ts";
import type { ApartRequest } from "./commit-apart.ts";
import { openContents } from "./contents.ts";
import { openCopies } from "./copies.ts";
import { readContent, readStats, renameAside } from "./disk.ts";
import { prepareCopyVariables } from "./environment.ts";
import { listGitChanges, noteGitState } from "./git-state.ts";
import { type FullHistory, NO_HISTORY, openHistory } from "./history.ts";
import { listUnexamined } from "./inventory.ts";
import { isNoise } from "./noise.ts";
import { openShadow } from "./shadow.ts";
import { openTrees } from "./trees.ts";
import type { GitWorkingCopy } from "./working-copy.ts";

export interface WorkspaceOptions {
  workdir: string;
  /** Where the run keeps its snapshots. */
  folder: string;
  /** What the run itself writes, from the work folder. */
  ownFiles: readonly string[];
  /** Files that no agent may change, whatever is protected. */
  settingsFiles?: readonly string[];
  isOutput?(file: Stats): boolean;
  /** The user's checkout, if the work folder is in a worktree of it. */
  origin?: string | undefined;
}

export type GitWorkspace = Awaited<ReturnType<typeof openWorkspace>>;

export async function openWorkspace(options: WorkspaceOptions) {
  const { workdir, folder, settingsFiles = [], isOutput = () => false } = options;
  const shadow = await openShadow(workdir, folder);
  const { repository, toTop, fromTop } = shadow;
  const trees = openTrees(shadow);
  const own = [...options.ownFiles.map(toTop), toPathFrom(shadow.top, getStateFolder())];
  const ownFiles = new Set(own.filter((path) => !path.startsWith("../") && !isAbsolute(path)));
  const { origin = shadow.top } = options;
  const record = dirname(folder);
  const keeper = openKeeper(record);
  const copies = openCopies(trees, { shadow, ownFiles, isOutput }, origin);
  const { project } = copies;
  const history: FullHistory = repository ? openHistory(repository, shadow, trees, copies) : NO_HISTORY;
  const closedFile = join(folder, "closed");
  const getWorkFolder = (top: string): string => join(top, repository?.prefix ?? "").replace(/[\\/]$/, "");
  const toWorkFolderPath = <T extends { path: string }>(file: T): T => ({ ...file, path: fromTop(file.path) });

  const watchers = new WeakMap<GitWorkingCopy, ReturnType<typeof watchUsersFiles>>();

  function findWatcher(copy: GitWorkingCopy): ReturnType<typeof watchUsersFiles> {
    const watcher = watchers.get(copy) ?? watchUsersFiles(record, copy, copy.top === origin);
    watchers.set(copy, watcher);
    return watcher;
  }

  function findVariables(top: string): Record<string, string> {
    return top === origin ? {} : prepareCopyVariables(origin, top, folder);
  }

  async function findWritten({ top, index }: GitWorkingCopy, paths: readonly string[]): Promise<string[]> {
    await index.git.attempt(["update-index", "-q", "--refresh"]);
    const [rewritten, held] = await Promise.all([
      index.git.list(["diff-files", "-z", "--name-only"]),
      index.listFiles(),
    ]);
    const changed = new Set(rewritten);
    return paths.filter((path) => (held.has(toTop(path)) ? changed.has(toTop(path)) : readStats(top, toTop(path))));
  }

  async function hasWrites({ index }: GitWorkingCopy): Promise<boolean> {
    const listed = await index.git.list(["ls-files", "-z", "--modified", "--others", "--exclude-standard"]);
    return listed.some((path) => !isNoise(path));
  }

  async function listLinksToCheckout({ top, index }: GitWorkingCopy): Promise<string[]> {
    const rows = await index.git.list(["ls-files", "-z", "--stage"]);
    const links = rows.flatMap((row) => /^120000 \w+ \d\t(.*)/s.exec(row)?.[1] ?? []);
    return links.filter((path) => {
      const target = readContent(join(top, path))?.toString("utf8") ?? "";
      return isAbsolute(target) && isWithin(origin, toRealPath(target));
    });
  }

  async function copyToScratch(
    source: GitWorkingCopy,
    tree: string,
    purpose: Purpose,
    { overlay = [], signal }: ScratchOptions,
  ): Promise<ScratchCopy> {
    async function fill(wanted: string, local: readonly string[], written?: string[]): Promise<GitWorkingCopy> {
      const filled = await copies.fillScratch(source, wanted, purpose, { signal, written });
      await addOverlay(source.top, filled.top, local.map(toTop), signal);
      return filled;
    }
    let scratch = await fill(tree, overlay);
    let held = JSON.stringify([tree, overlay]);
    let isMarked = false;
    const folders = rememberCleanFolders();
    return {
      directory: getWorkFolder(scratch.top),
      top: scratch.top,
      checkoutTop: origin,
      variables: () => findVariables(scratch.top),
      hasWrites: () => hasWrites(scratch),
      findWritten: (paths) => findWritten(scratch, paths),
      showToGit: () => copies.showToGit(scratch, signal),
      async removeWrites() {
        await copies.removeWrites(source, purpose);
      },

      async renew(next, local) {
        const written = isMarked ? await copies.removeWrites(source, purpose) : [];
        const wanted = JSON.stringify([next, local]);
        if (wanted !== held) folders.forget();
        if (wanted !== held || !written || !folders.areClean(written)) {
          scratch = await fill(next, local, written);
          folders.note(written ?? []);
        }
        await copies.markScratch(source, purpose);
        held = wanted;
        isMarked = true;
      },
    };
  }

  /** `open` gives the folder as it is now, since a slot may have been made anew. */
  function createHandle(open: () => GitWorkingCopy): WorkingCopy {
    const isProject = open() === project;
    const directory = isProject ? workdir : getWorkFolder(open().top);
    return {
      directory,
      top: open().top,
      checkoutTop: origin,
      variables: () => findVariables(open().top),

      async snapshot() {
        const [tree, head] = await Promise.all([open().snapshot(), isProject ? history.head() : ""]);
        return { tree, head };
      },

      async restore(tree) {
        const copy = open();
        // While workers have slots, a new file in the project is the user's, and is never moved.
        const movable = isProject && copies.hasSlots() ? [] : copy.listNewLarge();
        for (const path of movable.length > 0 ? await copy.listInTheWay(tree) : [])
          if (movable.includes(path)) renameAside(join(copy.top, path));
        await copy.restore(tree);
      },

      copyToScratch: (tree, purpose, options = {}) => copyToScratch(open(), tree, purpose, options),

      hasScratch: () => copies.hasScratch(open(), "check"),
      listLinksToCheckout: async () => (await listLinksToCheckout(open())).map(fromTop),
      outOfCommitsReach: (changes) => history.outOfCommitsReach(changes, open()),
      asCommitted: (base, tree, head) => history.asCommitted(base, tree, head, open()),

      noteLocalFiles: () => open().local.note(0),
      localChanges: async () => (await open().local.listChanges()).map(fromTop),
      isUsersLocalFile: (path) => open().local.isUsers(toTop(path)),
      findChangeTime: (path) => readStats(open().top, toTop(path))?.ctimeMs,
      newLargeFiles: () => [...open().listNewLarge(), ...(isProject ? [] : copies.listDropped([]))].map(fromTop),
      editedDependencies: (sinceMs) => findEditedDependencies(directory, sinceMs),
      byProducts: () => open().index.listByProducts().map(fromTop),
      setByProducts: (paths) => open().index.setByProducts(paths.map(toTop)),
      watchLocalFiles: () => findWatcher(open()).watch(),
      guard: (globs) => open().guard(globs, settingsFiles.map(toTop)),
      usersLocalTexts: () => open().local.readTexts().map(toWorkFolderPath),

      putBackLocalFiles: () => ({
        changed: open().guarded.putBack().map(toWorkFolderPath),
        wiped: findWatcher(open()).putBack().map(fromTop),
      }),
    };
  }

  const port: Workspace = {
    ...trees.comparisons,
    ...openContents(shadow, trees),
    ...history,
    ...createHandle(() => project),
    openSlot: (slot) => createHandle(() => copies.openSlot(slot)),
    fillSlot: copies.fillSlot,
    giveUpSlot: copies.giveUpSlot,
    giveDependencies: copies.giveDependencies,
    takeDependencies: copies.takeDependencies,
    isSlotReady: copies.isSlotReady,

    async setAside(what, tree, others) {
      const paths = [...new Set([...(await project.listInTheWay(tree)), ...others.map(toTop)])];
      const sources = new Map(paths.map((path) => [path, join(shadow.top, path)]));
      await keeper.keepFiles(what, sources, origin);
    },

    async keepEdits(what, name, from, to) {
      const content = await trees.comparisons.patch(from, to);
      if (content.length === 0) return undefined;
      const paths = [...(await trees.listDifferences(from, to)).keys()];
      return keeper.keepPatch(what, { name, paths, content }, origin);
    },

    noteModes: async () => project.modes.note(await project.index.listFiles(), 0),
    restoreModes: () => project.modes.applyAll(),
    usersLocalFiles: () => [...project.local.getNoted().files.keys()].map(fromTop),
  };

  return {
    ...port,
    fromTop,
    readPatches: (request: PatchRequest) => readPatches(shadow, request),
    listInTheWay: async (tree: string) => (await project.listInTheWay(tree)).map(fromTop),

    snapshotCommit: (commit: string, now: string) => snapshotCommit(shadow, trees, project, commit, now),

    project,

    /** For a run that stops. Gives the user's ignored files that it put back. */
    settleLocalFiles: async () => (await findWatcher(project).settle()).map(fromTop),

    listUnexaminedFolders: () => listUnexamined(project.local.getNoted()).map(fromTop),

    hasRemote: async () => Boolean(await repository?.git.text(["remote"])),

    buildTreeApart: (request: ApartRequest) => history.buildTreeApart?.(request),

    listGitChanges: async () =>
      repository ? listGitChanges(repository, project.index.listInnerAtStart(), folder) : [],

    describeLargeFiles: () => ({
      leftOut: project.listPresentLarge().map(fromTop),
      changed: project.listChangedLarge().filter(project.local.isUsers).map(fromTop),
      notCopied: copies.listTooLarge().map(fromTop),
    }),

    /**
     * Records the ignored files and modes that changed since `close` as the user's. The caller holds the run's lock.
     */
    async reopen(): Promise<void> {
      const since = readStats(closedFile)?.ctimeMs;
      if (repository) await noteGitState(repository, folder, since !== undefined);
      if (since === undefined || !project.local.isNoted()) return;
      await project.snapshot();
      project.modes.note(await project.index.listFiles(), since);
      await project.local.note(since);
      rmSync(closedFile);
    },

    /** Removes the slots, whose work is in the snapshots, and leaves the project to the user. */
    async close(): Promise<void> {
      writeFileSync(closedFile, "");
      await copies.removeAll();
    },
  };
}
