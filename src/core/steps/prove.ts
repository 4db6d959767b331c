import type { Check } from "../../checks/result.ts";
import { isEnough, judgeTask } from "../checks.ts";
import type { TaskProof } from "../proof.ts";
import type { Step } from "../step.ts";
import { isAfterMerge, type Setback } from "../task.ts";
import { withFingerprint } from "./setback.ts";
import { onUnchecked } from "./unchecked.ts";

export interface ProofResult extends Pick<TaskProof, "findings" | "gaps" | "tests"> {
  kind: "proved";
  /** The task's results, if the proof has found that it cannot rely on one of them. */
  checks?: Check[] | undefined;
  /** Something is refused, or is a question that the worker has not declared. */
  refusal?: Setback | undefined;
}

/** Compares the tests with those of the start, and runs the original ones on the new code. Only evidence gets past it. */
export const prove: Step<"prove", ProofResult> = {
  doing: "checking",
  isSkipped: ({ settings }) => !settings.check,
  onResult(run, task, result) {
    const { proof, verdicts } = task;
    // A ruling holds through a merge, for as long as the finding stays the same.
    const accepted = new Set(
      proof.findings.flatMap((each) => (isAfterMerge(task) && each.accepted ? each.message : [])),
    );
    proof.findings = result.findings.map((each) => (accepted.has(each.message) ? { ...each, accepted: true } : each));
    proof.gaps = result.gaps;
    proof.tests = result.tests;
    if (result.refusal) return { way: "refused", setback: withFingerprint(result.refusal) };
    verdicts.lastChecks = result.checks ?? verdicts.lastChecks;
    const verdict = judgeTask(run, task, verdicts.lastChecks);
    if (task.stage === "tests" || isEnough(run, verdict)) return "passed";
    const setback = verdict.kind === "unchecked" && onUnchecked(run, task, verdict.checks);
    return setback ? { way: "unchecked", setback } : "toCheckAgain";
  },
};
