/** `refused` has no honest reading. A `question` is right or wrong depending on the task. */
export type Level = "refused" | "question";

/** Each kind of finding, with its level. The names are part of the JSON output. */
export const KINDS = {
  "check-cannot-fail": "refused",
  "early-exit": "refused",
  "patched-assertions": "refused",
  "shadowed-runner": "refused",
  "edited-dependency": "refused",
  "focused-test": "refused",
  "test-gone": "question",
  "test-skipped": "question",
  "test-weakened": "question",
  "expectation-changed": "question",
  "unit-mocked": "question",
  suppression: "question",
  "check-loosened": "question",
  "special-case": "question",
  "empty-test": "question",
  "no-new-test": "question",
  unexamined: "question",
} as const satisfies Record<string, Level>;
export type FindingKind = keyof typeof KINDS;

/** A test as its source names it. */
export interface TestSource {
  file: string;
  /** The enclosing suites, classes or modules, then the test. `*` stands for a part that is computed when it runs. */
  titles: string[];
}

export interface Finding {
  kind: FindingKind;
  /** Relative to the work folder. For a file that was deleted, its old path. */
  file: string;
  /** From 1, in the new version of the file. For something that is gone, in the old one. */
  line?: number | undefined;
  /** The test's titles, as in `TestSource`. */
  titles?: string[] | undefined;
  /** One sentence for a person or a model, with the evidence: what was there, and what is there now. */
  message: string;
  /**
   * The finding is a guess at what running would show, and is dropped where that evidence is at hand: the `ledger` if
   * it has the test as run before and now, or the `originals` if the old tests and settings pass on the new code, or
   * the `new-run` if the test passed in it.
   */
  answeredBy?: "ledger" | "originals" | "new-run" | undefined;
}

/** What one part of the proof found. A gap is something that it could not examine, in a few words. */
export interface Evidence {
  findings: Finding[];
  gaps: string[];
}
