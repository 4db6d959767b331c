// What one run of a check says about its tests.

export interface TestResult {
  /** A name in runners/registry.ts. */
  runner: string;
  /** Relative to the work folder, where the runner tells it or it follows from the name. */
  file?: string | undefined;
  /** What else sets the test apart: a project, package, crate target or class. The same in every copy and run. */
  scope?: string | undefined;
  /**
   * The enclosing suites, classes or modules, then the test. Empty for a failure outside any test, such as a file that
   * does not load or a package that does not build.
   */
  titles: string[];
  /** Which of the test's generated cases this is. Such names may be positions, so cases are compared by number. */
  variant?: string | undefined;
  outcome: "passed" | "failed" | "skipped";
  /** The start of a failure's message. */
  message?: string | undefined;
}

/** A sign that the list does not say what the tests would have said. */
export interface Irregularity {
  /** The runner, or one of its files, ended before its tests did. Or an assertion or outcome was made to pass. */
  kind: "ended-early" | "tampered";
  runner: string;
  file?: string | undefined;
  message: string;
}

/** A check that gave no list has no ledger. One that has no tests comes from a runner which said so. */
export interface Ledger {
  /** A name that occurs twice is listed twice. A test that the runner retried is listed once, with its last result. */
  tests: TestResult[];
  irregularities: Irregularity[];
  /** Runners that were seen to start and gave no usable list, or stopped with tests unrun, each with the cause. */
  gaps: string[];
  /** Sets of test files that ran apart from all others, or were seen to leave their process as they found it. */
  units?: string[][] | undefined;
}
