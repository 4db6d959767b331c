// What a worker is told of work that is refused.

import { REASON_PLACEHOLDER } from "../core/declarations.ts";
import { type Finding, placeOf } from "../core/proof.ts";
import { union } from "../core/task.ts";
import { fenced, head, oneLine } from "../lib/text.ts";
import type { Kind } from "../proof/finding.ts";
import { type Part, paragraphs, someBullets, tag } from "./parts.ts";

export const REFUSAL_DIFF_BUDGET = 8000;
const LISTED = 12;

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
} satisfies Record<Kind, string>;

/** Reads after "refused: ". */
export const findingAsProblem = ({ kind }: Finding): string => PROBLEMS[kind] ?? kind;

export const findingLine = (finding: Finding): string =>
  [oneLine(placeOf(finding), 300), oneLine(finding.message, 700)].filter(Boolean).join(": ");

const listed = (lines: readonly string[]): string => someBullets(lines, LISTED);

function questionsText(questions: readonly Finding[]): Part {
  const files = union(questions.map(({ file }) => oneLine(file, 300)));
  const form = files.slice(0, 100).map((file) => `${file}: ${REASON_PLACEHOLDER}`);
  return (
    questions.length > 0 &&
    paragraphs(
      `These changes take something from the tests or checks, and were not declared:\n${listed(questions.map(findingLine))}`,
      `Put each back and mend the code. Or, where the task itself calls for the change, keep it and add this to your closing message. A reviewer will rule on it.\n<test-changes>\n${form.join("\n")}\n</test-changes>`,
    )
  );
}

export function refusalText(breaches: readonly Breach[], findings: readonly Finding[], wayBack: string): string {
  const refused = findings.filter(({ level }) => level === "refused");
  const noNewTest = findings.find(({ kind }) => kind === "no-new-test");
  const hasEditedDependency = refused.some(({ kind }) => kind === "edited-dependency");
  return paragraphs(
    listed(breaches.map(({ path, problem, remedy }) => `${path && `${path}: `}${problem}. ${head(remedy, 600)}`)),
    refused.length > 0 &&
      `These changes keep the check from failing, which no task justifies. Undo them${hasEditedDependency ? " (reinstall an edited dependency)" : ""} and mend the code:\n${listed(refused.map(findingLine))}`,
    questionsText(findings.filter((finding) => finding.level === "question" && finding !== noNewTest)),
    noNewTest && `${noNewTest.message} Add a test that fails without your change and passes with it.`,
    wayBack &&
      `This diff leads from those files as they are now back to how they were:\n${fenced(wayBack, REFUSAL_DIFF_BUDGET, "diff")}`,
    breaches.some(({ isAboutTest }) => isAboutTest) &&
      `If the task itself requires changing these tests, do not work around this refusal. Say why, and end with ${tag("BLOCKED")} on a line of its own, so that a person can decide.`,
  );
}
