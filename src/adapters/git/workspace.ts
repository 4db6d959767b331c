import { rmSync, type Stats, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Workspace } from "../../engine/workspace.ts";
import { editedDependencies } from "../edited-dependencies.ts";
import { stateFolder } from "../folders.ts";
import { pathFrom } from "../paths.ts";
import { asOf } from "./as-of.ts";
import type { ApartRequest } from "./commit-apart.ts";
import { openCopies } from "./copies.ts";
import { copyEntry, isLarge, remove, renameAside, statOf } from "./disk.ts";
import { variablesFor } from "./environment.ts";
import { gitChangesSinceNote, noteGitState } from "./git-state.ts";
import { type FullHistory, historyOf, NO_HISTORY } from "./history.ts";
import { unexaminedIn } from "./local-files.ts";
import { provideAsTheyAre } from "./provide.ts";
import { openShadow } from "./shadow.ts";
import { treesOf } from "./trees.ts";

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
  const copies = openCopies(trees, { shadow, ownFiles, isOutput });
  const { project, copyOf } = copies;
  const history: FullHistory = repository ? historyOf(repository, shadow, trees, copies) : NO_HISTORY;
  const closedFile = join(folder, "closed");
  const workFolderIn = (top: string): string => join(top, repository?.prefix ?? "").replace(/[\\/]$/, "");
  const inWorkFolder = <T extends { path: string }>(file: T): T => ({ ...file, path: fromTop(file.path) });

  const port: Workspace = {
    ...trees.comparisons,
    ...history,
    directory: (slot) => (slot === undefined ? workdir : workFolderIn(copyOf(slot).top)),

    variablesIn(directory) {
      const { origin = shadow.top } = options;
      const top = copies.holding(directory)?.top ?? shadow.top;
      return top === origin ? {} : variablesFor(origin, top, folder);
    },

    async snapshot(slot) {
      const [tree, head] = await Promise.all([copyOf(slot).snapshot(), slot === undefined ? history.head() : ""]);
      return { tree, head };
    },

    async restore(tree, slot) {
      const copy = copyOf(slot);
      // While workers have slots, a new file in the project is the user's, and is never moved.
      const movable = slot === undefined && copies.hasSlots() ? [] : copy.newLarge();
      for (const path of movable.length > 0 ? await copy.inTheWay(tree) : [])
        if (movable.includes(path)) renameAside(join(copy.top, path));
      await copy.restore(tree);
    },

    async setAside(tree, others) {
      return [...new Set([...(await project.inTheWay(tree)), ...others.map(toTop)])].map((path) => {
        const [file, aside] = [join(shadow.top, path), join(folder, "..", "edited", "in-the-way", path)];
        if (isLarge(file)) return renameAside(file);
        if (copyEntry(file, aside)) remove(file);
        return aside;
      });
    },

    isolate: copies.isolate,
    scratchCopy: async (slot, tree, purpose) => workFolderIn((await copies.scratch(slot, tree, purpose)).top),
    addToScratchCopy: (slot, paths) => provideAsTheyAre(copyOf(slot), copies.checkCopyOf(slot), paths.map(toTop)),

    async writtenInScratchCopy(slot, paths) {
      const { top, index } = copies.checkCopyOf(slot);
      await index.git.attempt(["update-index", "-q", "--refresh"]);
      const [rewritten, held] = await Promise.all([index.git.list(["diff-files", "-z", "--name-only"]), index.files()]);
      const changed = new Set(rewritten);
      return paths.filter((path) => (held.has(toTop(path)) ? changed.has(toTop(path)) : statOf(top, toTop(path))));
    },

    noteModes: async () => project.modes.note(await project.index.files(), 0),
    restoreModes: () => project.modes.applyAll(),

    noteLocalFiles: (slot) => copyOf(slot).local.note(0),
    localChanges: async (slot) => (await copyOf(slot).local.changes()).map(fromTop),
    usersLocalFiles: () => [...project.local.noted().files.keys()].map(fromTop),
    isUsersLocalFile: (path, slot) => copyOf(slot).local.isUsers(toTop(path)),
    newLargeFiles: (slot) =>
      [...copyOf(slot).newLarge(), ...(slot === undefined ? [] : copies.dropped([]))].map(fromTop),
    editedDependencies: (sinceMs, slot) => editedDependencies(port.directory(slot), sinceMs),
    byProducts: (slot) => copyOf(slot).index.byProducts().map(fromTop),
    setByProducts: (paths, slot) => copyOf(slot).index.setByProducts(paths.map(toTop)),
    guard: (globs, slot) => copyOf(slot).guard(globs, settingsFiles.map(toTop)),

    usersLocalTexts: (slot) => copyOf(slot).local.texts().map(inWorkFolder),

    putBackLocalFiles: (slot) => ({
      changed: copyOf(slot).guarded.putBack().map(inWorkFolder),
      wiped: copyOf(slot).local.putBackSecrets().map(fromTop),
    }),
  };

  return {
    ...port,
    inTheWay: async (tree: string) => (await project.inTheWay(tree)).map(fromTop),

    asOf: (commit: string, now: string) => asOf(shadow, trees, project, commit, now),

    /** The user's ignored files that are gone or changed, and the folder that holds them as they were. */
    lostLocalFiles: () => ({
      paths: project.local.losses().map(fromTop),
      copies: project.local.copies,
      unexamined: unexaminedIn(project.local.noted()).map(fromTop),
    }),

    hasRemote: async () => Boolean(await repository?.git.text(["remote"])),

    commitApart: (request: ApartRequest) => history.commitApart?.(request),

    changesToGit: async () => (repository ? gitChangesSinceNote(repository, project.index.innerAtStart(), folder) : []),

    largeFiles: () => ({
      leftOut: project.presentLarge().map(fromTop),
      changed: project.changedLarge().filter(project.local.isUsers).map(fromTop),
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
