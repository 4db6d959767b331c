import { isOnlyChecking } from "../core/merging.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import type { Role } from "../core/turn.ts";
import { takeHead, takeTail, toFencedBlock, toOneLine } from "../lib/text.ts";

export type PromptPart = string | undefined | null | false;
/** For a merger of parts that were built one on top of the other, which gets a turn only if a check fails. */
const MEND_TEXT =
  "The parts of the request under Background are built, and each passed its own tests. Together they fail a check. Mend that with the smallest change to the code. Add no feature, and do not build parts that were skipped.";
const OUTPUT_BUDGET = 7000;
const HINTS_BUDGET = 6000;
const EARLIER_BUDGET = 8000;

/** The line that every prompt opens with. */
export function header(role: Role, ...details: PromptPart[]): string {
  return `[${[`Ralph ${role}`, ...details].filter(Boolean).join(" · ")}]`;
}

/** A loop has one task, which needs no name. */
export function nameTask(run: Run, task: Task): PromptPart {
  return run.policy.namesTasks && toOneLine(task.id, 60);
}

export function paragraphs(...parts: PromptPart[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function section(title: string, body: PromptPart): PromptPart {
  return body && `## ${title}\n${body}`;
}

export function bullets(items: readonly PromptPart[]): string {
  const lines = items.filter(Boolean).map((item) => `- ${item}`);
  return lines.join("\n");
}

/** The first `limit` lines as bullets, and one more that counts the rest. */
export function showSomeBullets(lines: readonly string[], limit: number): string {
  return bullets([...lines.slice(0, limit), lines.length > limit && `and ${lines.length - limit} more of the kind`]);
}

/** A check's excerpt has been chosen with care, so the budget has room for all of it and for a line before it. */
export const showOutput = (excerpt: string): string => toFencedBlock(excerpt || "(no output)", OUTPUT_BUDGET);

export const code = (text: string): string => `\`${text}\``;
export const tag = (words: string): string => `<promise>${words}</promise>`;

/** A follow-up's text says only what is to change, so the finished work that it refers to is added. */
function describeTask(run: Run, task: Task): string {
  const { text, followUp } = task;
  if (!followUp) return isOnlyChecking(run, task) ? MEND_TEXT : text;
  const done = run.tasks.filter(({ step }) => step === "done");
  const earlier =
    done.length === 1 ? takeHead(done[0]?.text ?? "", EARLIER_BUDGET) : bullets(done.map(({ title }) => title));
  return paragraphs(
    text,
    `The user asks for that after seeing this work, which is finished and in the files:\n${toFencedBlock(earlier, EARLIER_BUDGET)}`,
  );
}

/** The task, whole and unchanged, with what the user has said about it. */
export function showAssignment(run: Run, task: Task): string {
  return paragraphs(
    section("Task", describeTask(run, task)),
    section("Background", run.policy.background),
    section("The rubric that the work is judged by", task.stage === "code" && run.policy.rubric),
    section("Guidance from the user", takeTail(bullets(run.hints), HINTS_BUDGET)),
  );
}

export const BLOCKED_RULE = `If only a person can remove what stops you, say what you need and end with ${tag("BLOCKED")} on a line of its own.`;
