// All that the checker asks of the outside. Paths are posix, and relative to the work folder.
import type { Ledger } from "../proof/ledger.ts";
import type { Snapshots, TestRun } from "../proof/project.ts";
import type { Site } from "./find/site.ts";
import type { CheckRun, CommandExit } from "./result.ts";

export interface ShellOptions {
  directory: string;
  /** One that is undefined is taken away. */
  variables?: Record<string, string | undefined>;
  /** Leaves `CI` as the user has it. Otherwise it is set, so that runners which would watch for changes run once. */
  withoutCi?: boolean;
  timeoutMs: number;
  signal: AbortSignal;
  /** Hears the output as it comes, with no secret masked. */
  onOutput?(stream: "stdout" | "stderr", text: string): void;
}

/** Runs a command line of the user's. However it ends, its process group is gone when this resolves. */
export type Shell = (command: string, options: ShellOptions) => Promise<CommandExit>;

/** The same for a check, whose command and exit code stay as they are. No ledger means that the tests are unknown. */
export type TestShell = (
  command: string,
  options: ShellOptions,
) => Promise<{ check: CommandExit; ledger: Ledger | undefined }>;

/** A folder with the project's files, in which commands can run. */
export interface Folder {
  /** The work folder. */
  directory: string;
  /** The top of this folder's repository, and that of the user's checkout. They differ in a worktree or a copy. */
  top: string;
  checkoutTop: string;
  /** What a command there needs in its environment, so that it does not use the code in the user's checkout. */
  variables(): Record<string, string>;
}

export interface ScratchCopy extends Folder {
  /** Those of the paths that have been made or rewritten since the copy was made. */
  findWritten(paths: readonly string[]): Promise<string[]>;
  /** Whether a file that git does not ignore has been. */
  hasWrites(): Promise<boolean>;
  /**
   * Call it before each of several commands, the first too. It makes the copy a clean one of `tree` again, at a cost
   * that follows what was written there. The original's dependencies must not change meanwhile.
   */
  renew(tree: string, overlay: readonly string[]): Promise<void>;
  /** Has `git ls-files` and `git grep` there see the files that are not committed yet. */
  showToGit(): Promise<void>;
  /** Removes each file that was written since `renew`, in dependencies and build output too. */
  removeWrites(): Promise<void>;
}

/** The working copy whose files are checked. */
export interface CheckedCopy extends Folder {
  snapshot(): Promise<{ tree: string }>;
  restore(tree: string): Promise<void>;
  /** The snapshot's symbolic links that lead into the user's checkout by its absolute path. */
  listLinksToCheckout(): Promise<string[]>;
  byProducts(): string[];
  setByProducts(paths: readonly string[]): Promise<void>;
}

/** Keeps runs with their lists of tests, which are too large for a run's record. */
export interface RunStore {
  load(id: string): TestRun | undefined;
  save(id: string, run: TestRun): void;
}

/** What came of a command, and whether no other ran at any time beside it, not even an agent's. */
export interface Shared<T> {
  result: T;
  wasAlone: boolean;
}

/** Orders the commands of parallel tasks. `work` must not wait for another task, which may be waiting for it. */
export interface Sharing {
  /** The checks that have failed beside others and passed alone. */
  clashing: Set<string>;
  runBeside<T>(work: () => Promise<T>): Promise<Shared<T>>;
  runAlone<T>(work: () => Promise<T>, signal: AbortSignal): Promise<Shared<T>>;
}

export interface CheckerPorts {
  copy: CheckedCopy;
  /** A clean copy that holds `tree`, and the `overlay` of local files as they are now. */
  copyToScratch(tree: string, overlay: readonly string[]): Promise<ScratchCopy>;
  snapshots: Snapshots;
  shell: TestShell;
  sharing: Sharing;
  /** Whether the run fails just as the command did before any work, so that other commands are not the cause. */
  isOldFailure?(run: CheckRun): boolean;
  /** Hears of a check that is run alone from now on. */
  onClash?(command: string): void;
  store: RunStore;
  openSite(directory: string): Promise<Site>;
  timeoutMs: number;
  signal: AbortSignal;
}
