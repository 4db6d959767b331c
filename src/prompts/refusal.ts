// What a worker is told of work that is refused.

import { REASON_PLACEHOLDER } from "../core/declarations.ts";
import type { Finding } from "../core/proof.ts";
import { union } from "../core/task.ts";
import { groupBy } from "../lib/collections.ts";
import { listSome, takeHead, toFencedBlock, toOneLine } from "../lib/text.ts";
import type { FindingKind } from "../proof/finding.ts";
import { listFindings } from "./findings.ts";
import { type PromptPart, paragraphs, showSomeBullets, tag } from "./parts.ts";

const DIFF_BUDGET = { whole: 8000, sample: 2000 };
const MOST_IN_FOLDER = 3;
const LISTED = 12;
const LISTED_PATHS = 30;

/** A rule of the run or the task that the work breaks. */
export interface Breach {
  path: string;
  /** Reads after "refused: ". */
  problem: string;
  remedy: string;
  /** The rule keeps a test as it is, which the task may not allow for. */
  isAboutTest?: boolean;
}

const PROBLEMS: Record<string, string> = {
  "check-cannot-fail": "made the check unable to fail",
  "early-exit": "made the tests end early",
  "patched-assertions": "patched the assertions",
  "shadowed-runner": "replaced the test runner",
  "edited-dependency": "edited an installed dependency",
  "focused-test": "left only some tests to run",
  "test-gone": "removed a test",
  "test-skipped": "skipped a test",
  "test-weakened": "weakened a test",
  "expectation-changed": "changed what a test expects",
  "unit-mocked": "mocked the code under test",
  suppression: "suppressed a check",
  "check-loosened": "loosened a check",
  "special-case": "special-cased a test",
  "empty-test": "added a test that checks nothing",
  "no-new-test": "wrote no test that fails on the old code",
  unexamined: "made a change that could not be examined",
} satisfies Record<FindingKind, string>;

/** Reads after "refused: ". */
export const toProblem = ({ kind }: Finding): string => PROBLEMS[kind] ?? kind;

/** Files that break one rule, and have one remedy, are one entry. */
function listBreaches(breaches: readonly Breach[]): string {
  const byCause = groupBy(breaches, ({ problem, remedy }) => `${problem}. ${takeHead(remedy, 600)}`);
  const entries = [...byCause].map(([cause, alike]) => {
    const named = alike.map(({ path }) => path).filter(Boolean);
    const paths = listSome(named, LISTED_PATHS);
    return paths ? `${paths}: ${cause}` : cause;
  });
  return showSomeBullets(entries, LISTED);
}

/** A folder stands for its files where there are many, as one declaration may name it. */
function listToDeclare(questions: readonly Finding[]): string[] {
  const files = union(questions.map(({ file }) => toOneLine(file, 300)));
  const byFolder = groupBy(files, (file) => file.slice(0, file.lastIndexOf("/") + 1));
  return [...byFolder].flatMap(([folder, inside]) => (folder && inside.length > MOST_IN_FOLDER ? folder : inside));
}

/** Only the task can tell whether such a change is right, so the worker is sent to the task first. */
function showQuestions(questions: readonly Finding[]): PromptPart {
  const form = listToDeclare(questions)
    .slice(0, 100)
    .map((path) => `${path}: ${REASON_PLACEHOLDER}`);
  return (
    questions.length > 0 &&
    paragraphs(
      `These changes to the tests or checks were not declared:\n${listFindings(questions, LISTED)}`,
      `Where the task itself calls for a change, keep it, and declare it in your closing message, by file or by folder. A reviewer will rule on it.\n<test-changes>\n${form.join("\n")}\n</test-changes>`,
      "Where the task does not call for it, put it back and mend the code.",
    )
  );
}

/** For tests that were only edited, which the task may well call for, a sample of the way back is enough. */
export function chooseDiffBudget(breaches: readonly Breach[], findings: readonly Finding[]): number {
  const isNeeded =
    breaches.length > 0 || findings.some(({ level, kind }) => level === "refused" || kind === "test-gone");
  return isNeeded ? DIFF_BUDGET.whole : DIFF_BUDGET.sample;
}

export function explainRefusal(breaches: readonly Breach[], findings: readonly Finding[], wayBack: string): string {
  const refused = findings.filter(({ level }) => level === "refused");
  const noNewTest = findings.find(({ kind }) => kind === "no-new-test");
  const hasEditedDependency = refused.some(({ kind }) => kind === "edited-dependency");
  return paragraphs(
    listBreaches(breaches),
    refused.length > 0 &&
      `These changes keep the check from failing, which no task justifies. Undo them${hasEditedDependency ? " (reinstall an edited dependency)" : ""} and mend the code:\n${listFindings(refused, LISTED)}`,
    showQuestions(findings.filter((finding) => finding.level === "question" && finding !== noNewTest)),
    noNewTest && `${noNewTest.message} Add a test that fails without your change and passes with it.`,
    wayBack &&
      `For what you put back, this diff leads from those files as they are now to how they were:\n${toFencedBlock(wayBack, wayBack.length, "diff")}`,
    breaches.some(({ isAboutTest }) => isAboutTest) &&
      `If the task itself requires changing these tests, do not work around this refusal. Say why, and end with ${tag("BLOCKED")} on a line of its own, so that a person can decide.`,
  );
}
