// What `ralph-loop prove` says.
import type { Finding, TaskProof } from "../core/proof.ts";
import { type Check, failedCheck } from "../core/task.ts";
import { plural, printable } from "../lib/text.ts";
import { commandName, findingText, gapsLine, testsLine, toleratedLines } from "./proof.ts";
import { dotted, type Field, lines } from "./units.ts";

const LISTED_FINDINGS = 50;

type Verdict = "proven" | "failing" | "refused" | "questions" | "unchecked";

export interface ChangeProof extends Pick<TaskProof, "findings" | "gaps" | "tests"> {
  /** What the working tree was compared with: its commit, and its name for people. */
  base: { commit: string; name: string };
  changedFiles: number;
  checks: Check[];
  isStatic: boolean;
  /** Files changed while the checks ran, so their result is not one of any one state. */
  hasMoved: boolean;
}

/** A check that cannot run, or that failed at the start and lists no tests, says nothing either way. */
const saysNothing = ({ verdict, excuse }: Check): boolean => verdict === "missing" || excuse === "unproven";

export function verdictOf({ findings, checks, hasMoved }: ChangeProof): Verdict {
  if (findings.some(({ level }) => level === "refused")) return "refused";
  if (failedCheck(checks.filter((check) => !saysNothing(check)))) return "failing";
  if (findings.length > 0) return "questions";
  return checks.length === 0 || hasMoved || checks.some(saysNothing) ? "unchecked" : "proven";
}

export function exitCodeOf(proof: ChangeProof): number {
  return { proven: 0, failing: 1, refused: 1, questions: 4, unchecked: proof.isStatic ? 0 : 4 }[verdictOf(proof)];
}

export function checkText({ command, verdict, excuse, tests }: Check): string {
  const name = commandName(command);
  if (verdict === "missing") return `${name} cannot run`;
  if (excuse === "known") return `${name} passed but for ${plural(tests?.failed ?? 0, "known failure")}`;
  if (excuse === "unproven") return `${name} fails, as at the start, and so proves nothing`;
  return `${name} ${{ passed: "passed", failed: "failed", timeout: "timed out" }[verdict]}`;
}

export function headline(proof: ChangeProof): string {
  const { findings, checks, isStatic } = proof;
  const count = (level: Finding["level"]): number => findings.filter((finding) => finding.level === level).length;
  const parts = [
    count("refused") > 0 && `${plural(count("refused"), "change keeps", "changes keep")} the check from failing`,
    count("question") > 0 && `${plural(count("question"), "change needs", "changes need")} a person's eye`,
    ...checks.map(checkText),
    checks.length === 0 && (isStatic ? "nothing was run" : "no check was run"),
    proof.hasMoved && "files changed meanwhile",
    findings.length === 0 && !failedCheck(checks) && "no finding",
  ];
  return `${verdictOf(proof).toUpperCase()}: ${parts.filter(Boolean).join("; ")}.`;
}

const outputOf = (check: Check): Field =>
  check.verdict !== "passed" &&
  check.excuse !== "known" &&
  check.excerpt &&
  `\n${commandName(check.command)} says:\n${check.excerpt}`;

export function changeProofText(proof: ChangeProof): string {
  const { base, changedFiles, findings, checks } = proof;
  const more = findings.length - LISTED_FINDINGS;
  return printable(
    lines(
      headline(proof),
      dotted(`Against ${base.name} (${base.commit.slice(0, 7)})`, `${plural(changedFiles, "file")} changed`),
      testsLine(proof.tests),
      ...toleratedLines(
        checks,
        checks.flatMap(({ flaky = [] }) => flaky),
      ),
      ...findings
        .slice(0, LISTED_FINDINGS)
        .map((each) => `${each.level === "refused" ? "Refused" : "Question"}: ${findingText(each)}`),
      more > 0 && `and ${plural(more, "more finding")}: add --json`,
      gapsLine(proof.gaps),
      ...checks.map(outputOf),
    ),
  );
}

export function changeProofJson(proof: ChangeProof) {
  const { base, changedFiles, findings, tests, gaps } = proof;
  const checks = proof.checks.map(
    ({ command, verdict, excuse, tests = null, knownFailures = [], flaky = [], excerpt }) => {
      const output = verdict === "passed" ? "" : excerpt;
      return { command, verdict, excuse: excuse ?? null, tests, knownFailures, flaky, output };
    },
  );
  return {
    verdict: verdictOf(proof),
    base: base.commit,
    changedFiles,
    findings,
    checks,
    tests,
    notExamined: gaps,
  };
}
