import { rmSync, type Stats, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { WorkingCopy as Handle, Workspace } from "../../engine/workspace.ts";
import { addOverlay } from "../copies/scratch.ts";
import { editedDependencies } from "../dependencies/edited-dependencies.ts";
import { stateFolder } from "../disk/folders.ts";
import { isWithin, pathFrom, realPath } from "../disk/paths.ts";
import { asOf } from "./as-of.ts";
import type { ApartRequest } from "./commit-apart.ts";
import { openContents } from "./contents.ts";
import { openCopies } from "./copies.ts";
import { contentOf, copyEntry, isLarge, remove, renameAside, statOf } from "./disk.ts";
import { variablesFor } from "./environment.ts";
import { gitChangesSinceNote, noteGitState } from "./git-state.ts";
import { type FullHistory, historyOf, NO_HISTORY } from "./history.ts";
import { unexaminedIn } from "./inventory.ts";
import { isNoise } from "./noise.ts";
import { openShadow } from "./shadow.ts";
import { treesOf } from "./trees.ts";
import type { WorkingCopy } from "./working-copy.ts";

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
  const trees = treesOf(shadow);
  const own = [...options.ownFiles.map(toTop), pathFrom(shadow.top, stateFolder())];
  const ownFiles = new Set(own.filter((path) => !path.startsWith("../") && !isAbsolute(path)));
  const copies = openCopies(trees, { shadow, ownFiles, isOutput }, options.origin !== undefined);
  const { project } = copies;
  const history: FullHistory = repository ? historyOf(repository, shadow, trees, copies) : NO_HISTORY;
  const closedFile = join(folder, "closed");
  const workFolderIn = (top: string): string => join(top, repository?.prefix ?? "").replace(/[\\/]$/, "");
  const inWorkFolder = <T extends { path: string }>(file: T): T => ({ ...file, path: fromTop(file.path) });

  const { origin = shadow.top } = options;

  function findVariables(top: string): Record<string, string> {
    return top === origin ? {} : variablesFor(origin, top, folder);
  }

  async function findWritten({ top, index }: WorkingCopy, paths: readonly string[]): Promise<string[]> {
    await index.git.attempt(["update-index", "-q", "--refresh"]);
    const [rewritten, held] = await Promise.all([index.git.list(["diff-files", "-z", "--name-only"]), index.files()]);
    const changed = new Set(rewritten);
    return paths.filter((path) => (held.has(toTop(path)) ? changed.has(toTop(path)) : statOf(top, toTop(path))));
  }

  async function hasWrites({ index }: WorkingCopy): Promise<boolean> {
    const listed = await index.git.list(["ls-files", "-z", "--modified", "--others", "--exclude-standard"]);
    return listed.some((path) => !isNoise(path));
  }

  async function listLinksToCheckout({ top, index }: WorkingCopy): Promise<string[]> {
    const rows = await index.git.list(["ls-files", "-z", "--stage"]);
    const links = rows.flatMap((row) => /^120000 \w+ \d\t(.*)/s.exec(row)?.[1] ?? []);
    return links.filter((path) => {
      const target = contentOf(join(top, path))?.toString("utf8") ?? "";
      return isAbsolute(target) && isWithin(origin, realPath(target));
    });
  }

  /** `open` gives the folder as it is now, since a slot may have been made anew. */
  function createHandle(open: () => WorkingCopy): Handle {
    const isProject = open() === project;
    const directory = isProject ? workdir : workFolderIn(open().top);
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
        const movable = isProject && copies.hasSlots() ? [] : copy.newLarge();
        for (const path of movable.length > 0 ? await copy.inTheWay(tree) : [])
          if (movable.includes(path)) renameAside(join(copy.top, path));
        await copy.restore(tree);
      },

      async copyToScratch(tree, purpose, { overlay = [], signal } = {}) {
        const scratch = await copies.scratch(open(), tree, purpose, signal);
        await addOverlay(open().top, scratch.top, overlay.map(toTop), signal);
        return {
          directory: workFolderIn(scratch.top),
          top: scratch.top,
          checkoutTop: origin,
          variables: () => findVariables(scratch.top),
          hasWrites: () => hasWrites(scratch),
          findWritten: (paths) => findWritten(scratch, paths),
        };
      },

      listLinksToCheckout: async () => (await listLinksToCheckout(open())).map(fromTop),
      outOfCommitsReach: (changes) => history.outOfCommitsReach(changes, open()),
      asCommitted: (base, tree, head) => history.asCommitted(base, tree, head, open()),

      noteLocalFiles: () => open().local.note(0),
      localChanges: async () => (await open().local.changes()).map(fromTop),
      isUsersLocalFile: (path) => open().local.isUsers(toTop(path)),
      newLargeFiles: () => [...open().newLarge(), ...(isProject ? [] : copies.dropped([]))].map(fromTop),
      editedDependencies: (sinceMs) => editedDependencies(directory, sinceMs),
      byProducts: () => open().index.byProducts().map(fromTop),
      setByProducts: (paths) => open().index.setByProducts(paths.map(toTop)),
      guard: (globs) => open().guard(globs, settingsFiles.map(toTop)),
      usersLocalTexts: () => open().local.texts().map(inWorkFolder),

      putBackLocalFiles: () => ({
        changed: open().guarded.putBack().map(inWorkFolder),
        wiped: open().local.putBackSecrets().map(fromTop),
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

    async setAside(tree, others) {
      return [...new Set([...(await project.inTheWay(tree)), ...others.map(toTop)])].map((path) => {
        const [file, aside] = [join(shadow.top, path), join(folder, "..", "edited", "in-the-way", path)];
        if (isLarge(file)) return renameAside(file);
        if (copyEntry(file, aside)) remove(file);
        return aside;
      });
    },

    noteModes: async () => project.modes.note(await project.index.files(), 0),
    restoreModes: () => project.modes.applyAll(),
    usersLocalFiles: () => [...project.local.noted().files.keys()].map(fromTop),
  };

  return {
    ...port,
    fromTop,
    inTheWay: async (tree: string) => (await project.inTheWay(tree)).map(fromTop),

    asOf: (commit: string, now: string) => asOf(shadow, trees, project, commit, now),

    /** The user's ignored files that are gone or changed, and the folder that holds them as they were. */
    lostLocalFiles: () => ({
      paths: project.local.losses().map(fromTop),
      copies: project.local.copies,
      unexamined: unexaminedIn(project.local.noted()).map(fromTop),
    }),

    hasRemote: async () => Boolean(await repository?.git.text(["remote"])),

    buildTreeApart: (request: ApartRequest) => history.buildTreeApart?.(request),

    changesToGit: async () => (repository ? gitChangesSinceNote(repository, project.index.innerAtStart(), folder) : []),

    largeFiles: () => ({
      leftOut: project.presentLarge().map(fromTop),
      changed: project.changedLarge().filter(project.local.isUsers).map(fromTop),
      notCopied: copies.tooLarge().map(fromTop),
      dropped: copies.dropped().map(fromTop),
    }),

    /** Records the ignored files and modes that changed since `close` as the user's. The caller holds the run's lock. */
    async reopen(): Promise<void> {
      const since = statOf(closedFile)?.ctimeMs;
      if (repository) await noteGitState(repository, folder, since !== undefined);
      if (since === undefined || !project.local.isNoted()) return;
      await project.snapshot();
      project.modes.note(await project.index.files(), since);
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
