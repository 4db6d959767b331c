// What `ralph-loop prove` says.

import { type Check, describeExcuse, findFailed } from "../checks/result.ts";
import type { CheckVerdict } from "../checks/verdict.ts";
import type { Finding, TaskProof } from "../core/proof.ts";
import type { Run } from "../core/run.ts";
import { listSome, pluralize, toOneLine, toPrintable } from "../lib/text.ts";
import { describeReviewAsJson, listReproductions, listReviewLines, readReviewed } from "./change-review.ts";
import { describeFinding, describeGaps, describeTestCounts, describeTolerated, quoteCommand } from "./proof.ts";
import { countRequirements } from "./requirements.ts";
import { type Field, joinLines, joinWithDots } from "./units.ts";

const LISTED_FINDINGS = 50;

type Verdict = "proven" | "failing" | "refused" | "questions" | "unchecked";

const EXIT_CODES: Record<Verdict, number> = { proven: 0, failing: 1, refused: 1, questions: 4, unchecked: 4 };

export interface ChangeProof extends Pick<TaskProof, "findings" | "gaps" | "tests"> {
  /** What the working tree was compared with: its commit, and its name for people. */
  base: { commit: string; name: string };
  changedFiles: number;
  checks: Check[];
  /** What the checks show together. */
  ofChecks: CheckVerdict;
  isStatic: boolean;
  /** Files changed while the checks ran, so their result is not one of any one state. */
  hasMoved: boolean;
  /** The user named a check, which is then enough even if it runs no test. */
  isNamed: boolean;
  /** The variables that are for the review, and that the checks did not get. */
  withheld: string[];
  /** With --task: the unrecorded run in which the change was reviewed. */
  review?: Run;
}

const listReviewed = ({ review }: ChangeProof) => readReviewed(review).requirements;

const isUnmet = (proof: ChangeProof): boolean => listReviewed(proof).some(({ status }) => status === "unmet");

/** A review that was asked for and gave no verdict shows nothing. */
const lacksVerdict = (proof: ChangeProof): boolean =>
  proof.review !== undefined && listReviewed(proof).length === 0 && proof.review.status !== "approved";

export function judgeChange(proof: ChangeProof): Verdict {
  const { findings, ofChecks, hasMoved, isNamed } = proof;
  if (findings.some(({ level }) => level === "refused")) return "refused";
  if (ofChecks.kind === "failing") return "failing";
  if (isUnmet(proof)) return "failing";
  if (lacksVerdict(proof)) return "unchecked";
  if (findings.length > 0) return "questions";
  const isShown = ofChecks.kind === "shown" || (ofChecks.kind === "untested" && isNamed);
  return isShown && !hasMoved ? "proven" : "unchecked";
}

export function chooseExitCode(proof: ChangeProof): number {
  const verdict = judgeChange(proof);
  // With --static the user asked for no check, so the lack of one is no failure.
  if (verdict === "unchecked" && proof.isStatic && !lacksVerdict(proof)) return 0;
  return EXIT_CODES[verdict];
}

export function describeCheck({ command, standing, verdict, cause, tests }: Check): string {
  const words = {
    passed: "passed",
    known: `passed but for ${pluralize(tests?.failed ?? 0, "known failure")}`,
    failed: { passed: "failed", failed: "failed", timeout: "timed out", missing: "cannot run" }[verdict],
    unchecked: `gave no evidence (it ${cause})`,
    "left-out": "fails as at the start, and is left out",
  };
  return `${quoteCommand(command)} ${words[standing]}`;
}

function describeReview(proof: ChangeProof): Field {
  if (lacksVerdict(proof))
    return `the review gave no verdict (${toOneLine(proof.review?.detail ?? proof.review?.reason ?? "", 400)})`;
  return proof.review && countRequirements(listReviewed(proof));
}

export function writeHeadline(proof: ChangeProof): string {
  const { findings, checks, isStatic } = proof;
  const count = (level: Finding["level"]): number => findings.filter((finding) => finding.level === level).length;
  const parts = [
    count("refused") > 0 && `${pluralize(count("refused"), "change keeps", "changes keep")} the check from failing`,
    count("question") > 0 && `${pluralize(count("question"), "change needs", "changes need")} a person's eye`,
    describeReview(proof),
    ...checks.map(describeCheck),
    checks.length === 0 && (isStatic ? "nothing was run" : "no check was run"),
    checks.length > 0 && proof.ofChecks.kind === "untested" && "not tested",
    proof.hasMoved && "files changed meanwhile",
    findings.length === 0 && !findFailed(checks) && !isUnmet(proof) && "no finding",
  ];
  return `${judgeChange(proof).toUpperCase()}: ${parts.filter(Boolean).join("; ")}.`;
}

export const needsOutput = ({ standing }: Check): boolean => standing === "failed" || standing === "unchecked";

/** A check that did not pass may have needed a variable that was withheld from it. */
export function describeWithheld({ checks, withheld }: ChangeProof): Field {
  if (withheld.length === 0 || !checks.some(needsOutput)) return false;
  return `The checks did not get ${listSome(withheld, 5)}, which the review is given. If they need one, add --sandbox-allow NAME.`;
}

const quoteOutput = (check: Check): Field =>
  needsOutput(check) && check.excerpt && `\n${quoteCommand(check.command)} says:\n${check.excerpt}`;

export function renderChangeProof(proof: ChangeProof): string {
  const { base, changedFiles, findings, checks } = proof;
  const more = findings.length - LISTED_FINDINGS;
  return toPrintable(
    joinLines(
      writeHeadline(proof),
      joinWithDots(`Against ${base.name} (${base.commit.slice(0, 7)})`, `${pluralize(changedFiles, "file")} changed`),
      ...(proof.review ? listReviewLines(proof.review) : []),
      describeTestCounts(proof.tests),
      ...describeTolerated(
        checks,
        checks.flatMap(({ flaky = [] }) => flaky),
      ),
      ...findings
        .slice(0, LISTED_FINDINGS)
        .map((each) => `${each.level === "refused" ? "Refused" : "Question"}: ${describeFinding(each)}`),
      more > 0 && `and ${pluralize(more, "more finding")}: add --json`,
      describeGaps(proof.gaps),
      describeWithheld(proof),
      ...checks.map(quoteOutput),
      ...listReproductions(proof.review),
    ),
  );
}

export function toChangeProofJson(proof: ChangeProof) {
  const { base, changedFiles, findings, tests, gaps } = proof;
  const checks = proof.checks.map((check) => {
    const { command, kind, verdict, standing, cause = null, tests = null, knownFailures, flaky, excerpt } = check;
    const output = standing === "passed" ? "" : excerpt;
    return {
      command,
      kind,
      verdict,
      standing,
      cause,
      excuse: describeExcuse(check),
      tests,
      knownFailures,
      flaky,
      output,
    };
  });
  return {
    verdict: judgeChange(proof),
    base: base.commit,
    changedFiles,
    findings,
    checks,
    tests,
    notExamined: gaps,
    ...(proof.withheld.length > 0 && { withheld: proof.withheld }),
    ...(proof.review && describeReviewAsJson(proof.review)),
  };
}
