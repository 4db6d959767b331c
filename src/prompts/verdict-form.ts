// How a reviewer of finished code goes about it, and the form of its verdict.
import { labelCriterion } from "../core/review/evidence.ts";
import { runsProbes } from "../core/review/scope.ts";
import type { Hearing } from "../core/review/state.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { toOneLine } from "../lib/text.ts";
import { bullets, type PromptPart, paragraphs, section, tag } from "./parts.ts";

const CORRECTIONS: Record<NonNullable<Hearing["correction"]>, string> = {
  "no list": "Your verdict had no <requirements> list. Give it again, with the list.",
  contradiction:
    "Your approval did not count: a line was `unmet`, or cited a probe or a test that fails. Correct the line or the verdict.",
  "no round left": "Your last probes were not run. Give your verdict.",
};

export function explainMethod(run: Run): PromptPart {
  const attempt = runsProbes(run) ? "Try each with a probe" : "Follow each through the code";
  const look = runsProbes(run) ? "probe" : "read";
  return section(
    "How to review",
    [
      "Passing tests show little, as most unfinished work passes them too.",
      "1. List what the task requires: what it states, and what its author plainly expects with that. A fault must be mended at its cause. Find that cause: if the same lines, or the same missing rule, still break other cases, those are `unmet`, even where the task names only one. An old fault with a cause of its own is no part of the task, and at most a `remark`.",
      `2. ${attempt}: the task's own examples, then other inputs of the same kind, and their edges.`,
      `3. Look for harm: ${look} what else the changed lines serve, and anything in the change that the task does not explain.`,
    ].join("\n"),
  );
}

function listCriteria({ criteria }: Task): PromptPart {
  const labelled = criteria.map((criterion, index) => `${labelCriterion(index)} ${toOneLine(criterion, 300)}`);
  return (
    labelled.length > 0 &&
    `Each of these needs a line, with its label at the start of the text, as in \`met | ${labelCriterion(0)} … | …\`:\n${bullets(labelled)}`
  );
}

export function explainVerdict(run: Run, task: Task, otherRules: PromptPart[]): PromptPart {
  const { correction } = task.review.hearing;
  const hasProbes = runsProbes(run);
  const example = [
    hasProbes && "met | a requirement | probe NAME",
    "met | a requirement | test NAME",
    "met | a requirement | read FILE",
    `unmet | a requirement that fails, or a harm | ${hasProbes ? "probe NAME" : "read FILE"}`,
    "unverified | a requirement that cannot be checked here | why not",
    "remark | something that the user should know, and that need not hold the work up | read FILE",
  ];
  const grounds = `${hasProbes ? "a failing probe, or with " : ""}words of the task, in double quotes in its line`;
  return section(
    "Your verdict",
    paragraphs(
      correction && CORRECTIONS[correction],
      "Give one line for each requirement and for each harm, as status | text | evidence:",
      ["<requirements>", ...example.filter(Boolean), "</requirements>"].join("\n"),
      listCriteria(task),
      bullets([
        ...otherRules,
        `Ralph checks the evidence. Cite only ${hasProbes ? "a probe whose result you have seen, " : ""}a test that the checks ran, by its title, or a file that you read or saw in the diff.`,
        `A stray script, or a file deleted for no reason, is \`unmet\`.${hasProbes ? " Show that too with a probe, such as `test ! -e FILE`." : ""}`,
        "A harm is `unmet` if a use that worked before, and that a real user could have, now goes wrong. One that needs a contrived input is a `remark`. So are matters of taste, and tests or other work that the task does not ask for.",
        task.verdicts.fixRounds > 0 &&
          `This is not the first review. If an earlier objection still holds, repeat its words exactly. A new one counts only with ${grounds}.`,
        `If no line is \`unmet\`, end with ${tag("APPROVED")} as the last line, by itself and outside code.`,
        `Otherwise say what to change, with the files, and end with ${tag("NEEDFIX")} on a line of its own.`,
      ]),
    ),
  );
}
