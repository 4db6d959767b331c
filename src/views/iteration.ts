// What `ralph-loop show` says of one iteration.

import { type Check, describeExcuse } from "../checks/result.ts";
import type { Change } from "../core/change.ts";
import type { Finding } from "../core/proof.ts";
import type { Iteration, Run } from "../core/run.ts";
import type { Usage } from "../core/turn.ts";
import type { IterationAccount } from "../formats/event-log.ts";
import { oneLine, plural } from "../lib/text.ts";
import { checkText } from "./change-proof.ts";
import { withoutWorkflowCommands } from "./inert.ts";
import { describeProbe, type ShownProbe, toShownProbe } from "./probes.ts";
import { findingText } from "./proof.ts";
import { countsText, dotted, type Field, fileTable, lines, price, quoted, tokens } from "./units.ts";
import { iterationResult } from "./verdict.ts";

export interface IterationDetail extends Omit<IterationAccount, "probes">, Usage {
  n: number;
  task: string;
  /** Null in a loop. */
  title: string | null;
  outcome: Iteration["outcome"] | null;
  result: string;
  model: string | null;
  toolCalls: number;
  probes: ShownProbe[];
  /** Null if the snapshots cannot be read. */
  files: Change[] | null;
}

export function buildDetail(
  run: Run,
  iteration: Iteration,
  account: IterationAccount,
  files: Change[] | undefined,
): IterationDetail {
  const { n, task, outcome = null, trace, usage } = iteration;
  const title = run.policy.namesTasks ? (run.tasks.find(({ id }) => id === task)?.title ?? "") : null;
  const turn = { model: trace?.model || null, toolCalls: trace?.toolCalls ?? 0, ...usage };
  return {
    n,
    task,
    title,
    outcome,
    result: iterationResult(iteration, run),
    ...turn,
    files: files ?? null,
    ...account,
    probes: account.probes.map(toShownProbe),
    checks: account.checks.map((check) => ({ ...check, excuse: describeExcuse(check) ?? undefined })),
  };
}

export const NO_WORDS = "Nothing is on record: the turn said nothing, or was cut short.";

export const describeEffort = (detail: IterationDetail): string =>
  dotted(detail.model ?? false, plural(detail.toolCalls, "tool call"), tokens(detail.tokens), price(detail));

export const checkLine = (check: Check): string =>
  `${checkText(check)}${check.tests ? ` (${countsText(check.tests)})` : ""}`;

export const findingLine = (finding: Finding): string =>
  `${finding.level === "refused" ? "Refused" : finding.declared ? "Declared" : "Question"}: ${findingText(finding)}`;

const part = (title: string, body: Field): Field => body && `\n${title}\n${body}`;

export function iterationText(detail: IterationDetail, canRewind: boolean): string {
  const { n, task, title, files } = detail;
  const checks = detail.checks.flatMap((check) => [
    ` ${checkLine(check)}`,
    check.verdict !== "passed" && check.excerpt && quoted(check.excerpt),
  ]);
  return withoutWorkflowCommands(
    lines(
      dotted(`#${n}`, title !== null && oneLine(`${task} ${title}`, 100), detail.result),
      describeEffort(detail),
      part("The agent said:", detail.words ? quoted(detail.words) : ` ${NO_WORDS}`),
      part("Files:", files ? fileTable(files) || " None changed." : " The snapshots cannot be read."),
      part("Checks:", lines(...checks) || " None was run."),
      part("Findings:", lines(...detail.findings.map((finding) => ` ${findingLine(finding)}`))),
      part("The agent was told:", detail.findings.length === 0 && detail.refusal && quoted(detail.refusal)),
      ...detail.probes.map((probe) => `\n${describeProbe(probe)}`),
      ...detail.reviews.map(({ role, words }) => part(`The ${role} said:`, quoted(words))),
      Boolean(files?.length) && `\nNext: ${dotted(`ralph-loop diff ${n}`, canRewind && `ralph-loop rewind ${n}`)}`,
    ),
  );
}
