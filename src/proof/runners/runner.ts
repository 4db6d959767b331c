// What a test runner's file provides, and what it is given.
import type { Ledger, TestResult } from "../ledger.ts";

/** What is known before the check starts. */
export interface CheckSetup {
  /** The check's environment, with what earlier runners added. */
  env: Readonly<Record<string, string | undefined>>;
  /** This run's copy of the package's runner-hooks folder. */
  hooks: string;
  /** That folder itself, for a file whose absence would stop a program. */
  shipped: string;
  /** Where hooks write. */
  records: string;
  /** Whether the command, or a script or task file that it may run, holds this word. */
  mentions(word: string): boolean;
  /**
   * Puts `shell/<script>.sh` on PATH in the place of those of these programs that are installed. Returns its folder,
   * or nothing where there is no POSIX shell.
   */
  wrap(script: string, programs: readonly string[]): string | undefined;
}

export interface TextFile {
  path: string;
  text: string;
}

/** What a check has left. Paths are absolute. */
export interface CheckOutput {
  directory: string;
  /** Whether the command exited with 0. */
  hasPassed: boolean;
  stdout: string;
  stderr: string;
  /** Whether there was more output than is kept. */
  isOutputCut: boolean;
  /** The files that hooks wrote under names which begin with `<prefix>.`. */
  records(prefix: string): TextFile[];
  /** The XML files that were written during the check, in the places where reports go. */
  reports: readonly TextFile[];
  /** A small file of the project. */
  read(path: string): string | undefined;
}

/** The tests of one process, report or stream. A runner that started and said nothing of its tests gives none. */
export interface Listing extends Partial<Ledger> {
  /** Test files that were seen to change what other tests depend on. No unit with one of them counts. */
  leaking?: string[];
}

export interface Runner {
  name: string;
  /** Returns the variables that make the runner leave a list. Doing it twice adds nothing. */
  prepare?(setup: CheckSetup): Record<string, string>;
  /** Returns the command to run, for one that would undo what `prepare` did. */
  amend?(command: string): string;
  /** `listed` holds what the runners before it in the registry found. Files may be named by absolute paths. */
  read(evidence: CheckOutput, listed: readonly TestResult[]): Listing[];
}

/** The gap of a runner that stopped at a failure. What it did not run may be broken too. */
export const describeEarlyStop = (runner: string): string =>
  `${runner}: it stopped at a failure, before all its tests had run`;
