import { PROBE_LIMITS } from "../../checks/probes.ts";
import { pluralize, takeHead, toOneLine } from "../../lib/text.ts";
import { leaveLadder } from "../ladder.ts";
import { needsNoJudge } from "../merging.ts";
import { listAwaitingRuling } from "../proof.ts";
import type { CitedTests } from "../review/evidence.ts";
import { type ReviewReply, readReply } from "../review/reply.ts";
import { judgesCode, runsProbes } from "../review/scope.ts";
import { type Hearing, type Requirement, type Review, startHearing } from "../review/state.ts";
import { type Judgement, recordVerdict, weighJudgement } from "../review/verdict.ts";
import { findOpenIteration, type Run, stop } from "../run.ts";
import { readSignal, readVerdict } from "../signals.ts";
import type { Exit, Step } from "../step.ts";
import { isAfterMerge, type Task, union } from "../task.ts";
import { KEPT_REPLY_LIMIT, onLostTurn, onNoAnswer, type TakenEnd, type TurnResult, wasTaken } from "../turn-result.ts";

const RULING_LIMIT = 1000;
const NOTE_LIMIT = 4000;
const NO_VERDICT = "the reviewer gave no verdict";

/** Findings that begin with a list of objections are summed up by that list, without the prose after it. */
function summarizeFindings(findings: string): string {
  const [list] = findings.startsWith("- ") ? findings.slice(2).split("\n\n") : [];
  return toOneLine(list ?? findings, 100);
}

function onRejection(run: Run, { verdicts, stage }: Task, findings: string): Exit<"review"> {
  verdicts.findings = findings;
  const isSpent = stage === "code" && verdicts.fixRounds >= run.settings.maxReviews;
  const cause = isSpent ? `the reviewer still objects after ${pluralize(verdicts.fixRounds, "fix round")}` : undefined;
  if (isSpent && !run.policy.givesUp) stop(run, "max_reviews_reached", cause);
  if (stage === "code" && !isSpent) verdicts.fixRounds++;
  return {
    way: "rejected",
    setback: {
      outcome: "needfix",
      summary: summarizeFindings(findings),
      text: findings,
      giveUp: cause,
    },
  };
}

const needsRuling = ({ stage, proof }: Task): boolean => stage !== "diagnosis" && listAwaitingRuling(proof).length > 0;

function noteRuling(run: Run, task: Task, accepted: boolean, words: string): void {
  const { proof } = task;
  const declarations = union(listAwaitingRuling(proof).map(({ declared = "" }) => declared));
  proof.rulings.push({
    declarations,
    accepted,
    words: toOneLine(words, RULING_LIMIT),
    iteration: findOpenIteration(run, task)?.n,
  });
  if (accepted) proof.findings = proof.findings.map((each) => (each.declared ? { ...each, accepted } : each));
}

export interface ReviewResult extends TurnResult {
  citedTests?: CitedTests;
}

/** Gives the reviewer another turn, which knows what it has said so far. */
function goOn({ hearing }: Review, words: string, correction?: Hearing["correction"]): void {
  if (words.trim() !== "") hearing.notes.push(takeHead(words.trim(), NOTE_LIMIT));
  hearing.correction = correction;
}

/** What a reply leads to: a way out, another turn, or the ladder with these words. */
type Sequel = Exit<"review"> | undefined | { unusable: string };

function onProbes(run: Run, task: Task, { probes, words }: ReviewReply): Sequel {
  const { hearing } = task.review;
  if (!runsProbes(run) || hearing.rounds >= PROBE_LIMITS.rounds) {
    goOn(task.review, words, "no round left");
    return { unusable: NO_VERDICT };
  }
  leaveLadder(run, task);
  goOn(task.review, words);
  hearing.rounds++;
  hearing.waiting = probes;
  return "toProbe";
}

function conclude(run: Run, task: Task, findings: string | undefined, words: string): Exit<"review"> | undefined {
  leaveLadder(run, task);
  task.review.hearing = startHearing();
  if (run.policy.onlyReviews) {
    task.verdicts.findings = findings;
    stop(run, findings === undefined ? "approved" : "failed");
    return undefined;
  }
  if (needsRuling(task)) noteRuling(run, task, findings === undefined, words);
  if (findings !== undefined) return onRejection(run, task, takeHead(findings, KEPT_REPLY_LIMIT));
  task.verdicts.reviewed = task.stage === "code" && run.settings.review;
  return "approved";
}

function describeObjection({ text, evidence }: Requirement): string {
  return `- Unmet: ${text}${evidence.kind === "read" ? "" : ` (${evidence.kind} ${evidence.name})`}`;
}

function onVerdictOnCode(run: Run, task: Task, reply: ReviewReply, judgement: Judgement): Sequel {
  const { review } = task;
  const { isApproved, lines, prose } = judgement;
  if (!lines && !review.hearing.wasAskedForList) {
    review.hearing.wasAskedForList = true;
    goOn(review, reply.words, "no list");
    return undefined;
  }
  const weighed = weighJudgement(task, judgement);
  if (isApproved && weighed.some(({ status }) => status === "unmet")) {
    goOn(review, reply.words, "contradiction");
    return { unusable: "the reviewer approved against its own evidence" };
  }
  const blocking = recordVerdict(run, task, judgement, weighed);
  const objections = blocking.map(describeObjection).join("\n");
  // Where the list has no objection, the prose stands as one, and need not be said twice.
  const listed = lines?.some(({ status }) => status === "unmet") ? objections : "";
  const findings = `${listed}\n\n${prose}`.trim() || objections;
  return conclude(run, task, blocking.length > 0 ? findings : undefined, prose);
}

function onReply(run: Run, task: Task, end: TakenEnd, tests: CitedTests): Sequel {
  if (end.ended === "timeout") return { unusable: end.cause ? `the reviewer was stopped: ${end.cause}` : NO_VERDICT };
  const reply = readReply(end.text);
  const verdict = readVerdict(reply.words);
  const isOnCode = judgesCode(run, task);
  if (!verdict && isOnCode && reply.probes.length > 0) return onProbes(run, task, reply);
  if (!verdict) return { unusable: NO_VERDICT };
  const prose = readSignal(reply.prose, "APPROVED").rest;
  if (!isOnCode) return conclude(run, task, verdict.approved ? undefined : verdict.findings, prose);
  return onVerdictOnCode(run, task, reply, { isApproved: verdict.approved, lines: reply.lines, prose, tests });
}

/**
 * A fresh context that can only read judges the stage's result: the tests, the code or a fix plan. For the code it may
 * first hand in probes. It also rules on declared changes to tests, which it does even with review off.
 */
export const review: Step<"review", ReviewResult> = {
  doing: "reviewing",

  isSkipped: (run, task) =>
    (!run.settings.review || isAfterMerge(task) || needsNoJudge(run, task)) && !needsRuling(task),

  onResult(run, task, result) {
    const { end, citedTests = {} } = result;
    if (!wasTaken(end)) return onLostTurn(run, task, result);
    const sequel = onReply(run, task, end, citedTests);
    return typeof sequel === "object" && "unusable" in sequel ? onNoAnswer(run, task, result, sequel.unusable) : sequel;
  },
};
