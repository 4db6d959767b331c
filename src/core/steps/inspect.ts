import type { Finding } from "../proof.ts";
import { startHearing } from "../review/state.ts";
import { findOpenIteration } from "../run.ts";
import type { Step } from "../step.ts";
import { LISTED_FILES, type Setback, union } from "../task.ts";
import { withFingerprint } from "./setback.ts";

export interface Inspection {
  kind: "inspected";
  /** The snapshot that was inspected, after any files were put back. */
  tree: string;
  changed: string[];
  editedTests: string[];
  /** The changed files that are tests. */
  tests: string[];
  refusal?: Setback | undefined;
  /** What the proof refuses. */
  findings?: Finding[];
  rescued?: string[];
  /** Files of a measure that were put back, and the snapshots around that. */
  heldBack?: { paths: string[]; before: string; after: string } | undefined;
}

/** The first gate: holds the task's whole change against the rules and what the proof refuses on sight, before any check. */
export const inspect: Step<"inspect", Inspection> = {
  doing: "checking",
  onResult(run, task, result) {
    const { files, stage, proof, review } = task;
    const iteration = findOpenIteration(run, task);
    if (iteration && result.heldBack) {
      const { paths, ...rewrite } = result.heldBack;
      iteration.heldBack = paths;
      iteration.rewrites.push(rewrite);
    }
    review.hearing = startHearing();
    files.tree = result.tree;
    files.changed = result.changed.slice(0, LISTED_FILES);
    files.editedTests = result.editedTests;
    files.rescued = union(files.rescued, result.rescued ?? []);
    if (result.findings?.length) proof.findings = result.findings;
    if (result.refusal) return { way: "refused", setback: withFingerprint(result.refusal) };
    if (stage === "tests") files.locked = result.tests;
    return "passed";
  },
};
