// The port to the project's files. Paths are relative to the work folder, with forward slashes. Calls on one
// working copy must not overlap.
import type { CheckedCopy, Folder, ScratchCopy } from "../checks/ports.ts";
import type { Change } from "../core/change.ts";
import type { Evidence } from "../proof/finding.ts";
import type { Snapshots as SnapshotReader } from "../proof/project.ts";
import type { Clearance, Cleared, Objections } from "./outgoing.ts";

export type { Change };

export const listPaths = (items: readonly { path: string }[]): string[] => items.map(({ path }) => path);

export type Purpose = "review" | "check";

export interface ScratchOptions {
  /** Local files and folders that the copy gets as they are now. */
  overlay?: readonly string[] | undefined;
  /** Stops the copying, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/**
 * A snapshot, or `tree`, is the work: the exact bytes of all that git tracks or does not ignore, inner repositories
 * too. It lacks the files over the size limit that neither the run's first commit nor Git LFS holds.
 */
interface Snapshots {
  snapshot(): Promise<{ tree: string; head: string }>;
  /**
   * Changes the files from the latest snapshot to `tree`. A large file that the work made is renamed if it is in the
   * way. Any other local file in the way throws `NeedsPerson`.
   */
  restore(tree: string): Promise<void>;
  /**
   * A copy that holds `tree`, the user's local files as they were noted, and the `overlay` of local files as they are
   * now. Unless it is for a review it has the dependencies too. Each call makes the copy for that purpose clean again.
   */
  copyToScratch(tree: string, purpose: Purpose, options?: ScratchOptions): Promise<ScratchCopy>;
  /** Whether there is a copy for checks already, so that the next one costs little. */
  hasScratch(): boolean;
  listLinksToCheckout: CheckedCopy["listLinksToCheckout"];
  /** The changed paths in inner repositories that no commit of the project would pass on. */
  outOfCommitsReach(changes: readonly Pick<Change, "path" | "status">[]): Promise<string[]>;
  /** `tree`, with the change as a clone would get it: without the `left` files, and after git's conversions. */
  asCommitted(base: string, tree: string, head: string): Promise<string>;
}

/** Compares and combines snapshots. A failure of git rejects; it is never an empty answer. */
export interface Comparisons extends SnapshotReader {
  changes(from: string, to: string): Promise<Change[]>;
  /** For people: a moved file is one change, under its new path, with only the lines that differ. */
  changesWithRenames(from: string, to: string): Promise<Change[]>;
  diff(from: string, to: string, limit: number, paths?: readonly string[]): Promise<string>;
  /** A patch that `git apply` takes, with binary files but without those over the size limit. */
  patch(from: string, to: string): Promise<Uint8Array>;
  /** Those of the words that some file holds, ignore files apart. */
  mentioned(tree: string, words: readonly string[]): Promise<Set<string>>;
  /** The files that hold any of these lines or parts of lines. Of a long one, its start. */
  filesHolding(tree: string, texts: readonly string[]): Promise<string[]>;
  /** A three-way merge. Conflicts keep our side, but in text files only with `favourOurs`: else they get markers. */
  merge(
    base: string,
    ours: string,
    theirs: string,
    favourOurs?: boolean,
  ): Promise<{ tree: string; conflicts: string[] }>;
}

/** A changed file, with the ids of its content before and after. One is absent where there is no such file. */
export interface FileVersion {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** Reads what would leave. A commit does as well as a snapshot. */
export interface Contents {
  /** `from` is empty before the first commit. */
  listVersions(from: string, to: string): Promise<FileVersion[]>;
  /** The whole content, of any size. For a pointer of Git LFS, that of its file. */
  readVersions(ids: readonly string[]): AsyncIterable<[id: string, bytes: Buffer]>;
  /** Those of the values that a file, or a file's name, holds. */
  findHeld(tree: string, values: readonly string[]): Promise<Set<string>>;
}

/** Local files are those outside the snapshots: ignored or large ones, by-products of checks, and empty folders. */
interface LocalFiles {
  /** Records them as the user's, in their present state. The first snapshot does so too. */
  noteLocalFiles(): Promise<void>;
  /** Those that are new, or were written, since then. Of dependencies, only new packages that the project does not declare. */
  localChanges(): Promise<string[]>;
  isUsersLocalFile(path: string): boolean;
  /** When any file was last written, by the system's clock. Undefined if it is not there. */
  findChangeTime(path: string): number | undefined;
  /** Those that the work made too large for a snapshot. In a slot, also those that were taken out of an earlier one. */
  newLargeFiles(): string[];
  /** The noted content of those that may hold the user's secrets. */
  usersLocalTexts(): { path: string; text: string }[];
  /** Installed dependencies that were edited by hand since that time. */
  editedDependencies(sinceMs: number): Promise<Evidence>;
  byProducts(): string[];
  /** Leaves exactly these files out of later snapshots. */
  setByProducts(paths: readonly string[]): Promise<void>;
  /** Comes before a turn, so that the user's local files can be put back if the turn removes them. */
  watchLocalFiles(): void;
  /** Keeps copies of the protected files that git could not put back, and of what protected links lead to. */
  guard(globs: readonly string[]): Promise<void>;
  /** Puts back the guarded files that are `changed`, each as it was `found`, and the user's files that were `wiped`. */
  putBackLocalFiles(): { changed: { path: string; found: Uint8Array | undefined }[]; wiped: string[] };
}

/** A folder in which an agent works: the project, or a parallel task's slot. */
export interface WorkingCopy extends Folder, Snapshots, LocalFiles {}

/** What only the project's own working copy can do. */
interface ProjectFiles {
  /** Moves the local files that are in the way of `tree`, and the `others`, into the record. The report calls them `what`. */
  setAside(what: string, tree: string, others: readonly string[]): Promise<void>;
  /** Saves the change between two snapshots as a patch with this `name`, for the report. Gives its file, unless it is empty. */
  keepEdits(what: string, name: string, from: string, to: string): Promise<string | undefined>;
  /** Records the modes of the project's files as the user's. `restore` gives them to the files that it writes. */
  noteModes(): Promise<void>;
  restoreModes(): void;
  usersLocalFiles(): string[];
  openSlot(slot: number): WorkingCopy;
  isSlotReady(slot: number): boolean;
  /** Makes the slot hold `tree`. True if it is new or its dependencies changed, so that it needs setting up. */
  fillSlot(slot: number, tree: string, signal?: AbortSignal): Promise<boolean>;
  /** Has the slot made anew when it is next filled. */
  giveUpSlot(slot: number): void;
  /**
   * If the change between two snapshots touches a manifest, gives the slot what has been installed in the project since
   * the slot was filled. What was installed in the slot stays. True if so, as it then needs setting up.
   */
  giveDependencies(slot: number, from: string, to: string): Promise<boolean>;
  /** If the change touches a manifest, gives the project what has been installed in the slot. */
  takeDependencies(slot: number, from: string, to: string): Promise<void>;
}

/** What a commit's message is made from. The id may be empty. */
export interface CommitWords {
  id: Cleared<string>;
  title: Cleared<string>;
}

export interface CommitRequest {
  /** The snapshots around the change. The project's files are those of `tree`. */
  base: string;
  tree: string;
  /** The project's present head. */
  head: string;
  /** Puts the tree that has been staged to the gate for all that leaves. */
  clear(staged: string): Promise<Clearance<CommitWords>>;
  /** Finds the commit again. */
  key: string;
  /** Keeps what hooks rewrite out of the commit. */
  exactly: boolean;
  /** Stops a hook. */
  signal: AbortSignal;
}

export interface CommitRefusal {
  /** The pre-commit hook ran and said no, so that other files might pass. */
  aboutFiles: boolean;
  output: string;
}

export interface CommitResult {
  /** Absent if git refused, or if there was nothing to commit. */
  commit?: string;
  refusal?: CommitRefusal;
  objections?: Objections;
  /** Changed files that are the user's own, and that no commit takes. */
  left: string[];
  /** The paths in which hooks changed what was staged. */
  rewritten: string[];
}

/** The commits that somebody other than the agent has made on a branch. */
interface UsersCommits {
  /** The head at the last of them. */
  head: string;
  paths: string[];
  /** The other paths that the agent's commits below that head have changed. */
  agentsPaths: string[];
}

/** All that reads or writes the user's branch and index. A lock that is not released is a `NeedsPerson`. */
export interface History {
  head(): Promise<string>;
  /** Those of the paths in which `tree` differs from the commit of `head`, or from the present one. */
  uncommitted(tree: string, paths: readonly string[], head?: string): Promise<string[]>;
  /** Records what the user has staged, and where inner repositories stand. `edited` paths keep their earlier record. */
  noteStaged(edited: readonly string[]): Promise<void>;
  /** Notes a tool call of the agent's, by which its commits can be told from the user's. */
  noteCommand(text: string): void;
  /** Those that the branch of `head` has gained since, if there are any. */
  findUsersCommits(head: string): Promise<UsersCommits | undefined>;
  /** `tree`, with these paths as a checkout of `head` has them. */
  takeCommitted(tree: string, head: string, paths: readonly string[]): Promise<string>;
  /**
   * Puts the branch back at `head` and the index as it was recorded, and leaves the files as they are. A commit of the
   * user's that this would leave on no branch is kept.
   */
  rewind(head: string): Promise<void>;
  rewindInner(): Promise<void>;
  /** Commits the change alone. What was uncommitted in its base stays so. */
  commit(request: CommitRequest): Promise<CommitResult>;
  /** What the pre-commit hook says to the files of `tree` with nothing staged, if it refuses even that. */
  hookRefusal(tree: string, signal: AbortSignal): Promise<string | undefined>;
  findCommit(key: string): Promise<string | undefined>;
}

export interface Workspace extends WorkingCopy, ProjectFiles, Comparisons, Contents, History {}
