import { head, oneLine, plural } from "../../lib/text.ts";
import { needsNoJudge } from "../merging.ts";
import { awaitingRuling } from "../proof.ts";
import { openIteration, pause, type Run, stop } from "../run.ts";
import { readSignal, readVerdict } from "../signals.ts";
import type { Exit, Step } from "../step.ts";
import { isAfterMerge, type Task, union } from "../task.ts";
import { onLostTurn, onTakenTurn, REPLY_LIMIT, type TurnResult, wasTaken } from "../turn-result.ts";

const RULING_LIMIT = 1000;

function onNoVerdict(run: Run, { verdicts }: Task, trouble = "the reviewer gave no verdict, twice"): undefined {
  if (++verdicts.missingVerdicts > 1) pause(run, "no_verdict", trouble);
}

function onRejection(run: Run, { verdicts, stage }: Task, findings: string): Exit<"review"> {
  verdicts.findings = findings;
  const spent = stage === "code" && verdicts.fixRounds >= run.settings.maxReviews;
  const cause = spent ? `the reviewer still objects after ${plural(verdicts.fixRounds, "fix round")}` : undefined;
  if (spent && !run.policy.givesUp) stop(run, "max_reviews_reached", cause);
  if (stage === "code" && !spent) verdicts.fixRounds++;
  return {
    way: "rejected",
    setback: { outcome: "needfix", summary: oneLine(findings, 100), text: findings, giveUp: cause },
  };
}

const needsRuling = ({ stage, proof }: Task): boolean => stage !== "diagnosis" && awaitingRuling(proof).length > 0;

function noteRuling(run: Run, task: Task, accepted: boolean, words: string): void {
  const { proof } = task;
  const declarations = union(awaitingRuling(proof).map(({ declared = "" }) => declared));
  proof.rulings.push({
    declarations,
    accepted,
    words: oneLine(words, RULING_LIMIT),
    iteration: openIteration(run, task)?.n,
  });
  if (accepted) proof.findings = proof.findings.map((each) => (each.declared ? { ...each, accepted } : each));
}

/**
 * A fresh context that can only read judges the stage's result: the tests, the code or a fix plan.
 * It also rules on declared changes to tests, which it does even with review off.
 */
export const review: Step<"review", TurnResult> = {
  doing: "reviewing",

  isSkipped: (run, task) =>
    (!run.settings.review || isAfterMerge(task) || needsNoJudge(run, task)) && !needsRuling(task),

  onResult(run, task, result) {
    const { end } = result;
    // A provider that rejects this one request, as opposed to the key or the model, may well take the next.
    if (end.ended === "failed" && end.failure.cause === "request")
      return onNoVerdict(run, task, oneLine(end.failure.message, 400));
    if (!wasTaken(end)) return onLostTurn(run, task, result);
    onTakenTurn(task);
    if (end.ended === "timeout") return onNoVerdict(run, task, end.cause && `the reviewer was stopped: ${end.cause}`);
    const verdict = readVerdict(end.text);
    if (!verdict) return onNoVerdict(run, task);
    task.verdicts.missingVerdicts = 0;
    if (needsRuling(task)) noteRuling(run, task, verdict.approved, readSignal(end.text, "APPROVED").rest);
    if (!verdict.approved) return onRejection(run, task, head(verdict.findings, REPLY_LIMIT));
    task.verdicts.reviewed = task.stage === "code" && run.settings.review;
    return "approved";
  },
};
