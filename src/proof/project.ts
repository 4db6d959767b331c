// All that the proof asks of the outside. Paths are posix, and relative to the work folder.
import type { Evidence } from "./finding.ts";
import type { Ledger } from "./ledger.ts";

export interface PathChange {
  path: string;
  status: "added" | "modified" | "deleted";
}

/** Reads and combines snapshots. A failure rejects; it is never an empty answer. */
export interface Snapshots {
  changes(from: string, to: string): Promise<PathChange[]>;
  /** New path to old path. */
  renames(from: string, to: string): Promise<Map<string, string>>;
  paths(tree: string): Promise<string[]>;
  /** Undefined if the snapshot has no such file. */
  read(tree: string, path: string): Promise<string | undefined>;
  /** Those of the files that are text and within the limits, in bytes. The first in the list are served first. */
  readTexts(
    tree: string,
    paths: readonly string[],
    limits: { each: number; all: number },
  ): Promise<Map<string, string>>;
  filesHolding(tree: string, texts: readonly string[]): Promise<string[]>;
  /** `tree`, with the paths as they are in `source`. */
  take(tree: string, source: string, paths: readonly string[]): Promise<string>;
  /** `tree`, without these files. */
  remove(tree: string, paths: readonly string[]): Promise<string>;
  /** `tree`, with these texts in its files. */
  rewrite(tree: string, texts: ReadonlyMap<string, string>): Promise<string>;
}

/** One run of one check. */
export interface TestRun {
  verdict: "passed" | "failed" | "timeout" | "missing";
  /** The part of the output that says most about a failure. */
  excerpt: string;
  /** Undefined if the tests are unknown. */
  ledger?: Ledger | undefined;
}

export interface TestRuns {
  /** What the command gave on that snapshot, if it has been run there. */
  remembered(tree: string, command: string): TestRun | undefined;
  remember(tree: string, command: string, run: TestRun): void;
  /** Runs the command in a scratch copy that holds the snapshot. Rejects if it is stopped. */
  inCopy(tree: string, command: string): Promise<TestRun>;
}

export interface ProjectToProve {
  snapshots: Snapshots;
  runs: TestRuns;
  editedDependencies(): Promise<Evidence>;
}

/** Two snapshots, and the commands that check them. */
export interface Claim {
  before: string;
  after: string;
  commands: readonly string[];
}

/**
 * What the command gives on the snapshot. It is run only if that is not known, or if it could not list its tests then
 * and a `later` run could, as when the dependencies have been installed meanwhile.
 */
export async function runOn(runs: TestRuns, tree: string, command: string, later?: TestRun): Promise<TestRun> {
  const known = runs.remembered(tree, command);
  if (known && (known.ledger || known.verdict === "passed" || !later?.ledger)) return known;
  const run = await runs.inCopy(tree, command);
  runs.remember(tree, command, run);
  return run;
}
