// What `ralph-loop show` says of one iteration.

import { type Check, describeExcuse } from "../checks/result.ts";
import type { Change } from "../core/change.ts";
import type { Finding } from "../core/proof.ts";
import type { Iteration, Run } from "../core/run.ts";
import type { Usage } from "../core/turn.ts";
import type { IterationAccount } from "../formats/event-log.ts";
import { pluralize, toOneLine } from "../lib/text.ts";
import { describeCheck } from "./change-proof.ts";
import { withoutWorkflowCommands } from "./inert.ts";
import { describeProbe, type ShownProbe, toShownProbe } from "./probes.ts";
import { describeFinding } from "./proof.ts";
import {
  describeCounts,
  type Field,
  formatPrice,
  formatTokens,
  joinLines,
  joinWithDots,
  quoteLines,
  tabulateFiles,
} from "./units.ts";
import { describeIterationResult } from "./verdict.ts";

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
    result: describeIterationResult(iteration, run),
    ...turn,
    files: files ?? null,
    ...account,
    probes: account.probes.map(toShownProbe),
    checks: account.checks.map((check) => ({ ...check, excuse: describeExcuse(check) ?? undefined })),
  };
}

export const NO_WORDS = "Nothing is on record: the turn said nothing, or was cut short.";

export const describeEffort = (detail: IterationDetail): string =>
  joinWithDots(
    detail.model ?? false,
    pluralize(detail.toolCalls, "tool call"),
    formatTokens(detail.tokens),
    formatPrice(detail),
  );

export const describeCountedCheck = (check: Check): string =>
  `${describeCheck(check)}${check.tests ? ` (${describeCounts(check.tests)})` : ""}`;

function labelFinding({ level, declared }: Finding): string {
  if (level === "refused") return "Refused";
  return declared ? "Declared" : "Question";
}

export const describeLabelledFinding = (finding: Finding): string =>
  `${labelFinding(finding)}: ${describeFinding(finding)}`;

const renderPart = (title: string, body: Field): Field => body && `\n${title}\n${body}`;

export function renderIteration(detail: IterationDetail, canRewind: boolean): string {
  const { n, task, title, files } = detail;
  const checks = detail.checks.flatMap((check) => [
    ` ${describeCountedCheck(check)}`,
    check.verdict !== "passed" && check.excerpt && quoteLines(check.excerpt),
  ]);
  return withoutWorkflowCommands(
    joinLines(
      joinWithDots(`#${n}`, title !== null && toOneLine(`${task} ${title}`, 100), detail.result),
      describeEffort(detail),
      renderPart("The agent said:", detail.words ? quoteLines(detail.words) : ` ${NO_WORDS}`),
      renderPart("Files:", files ? tabulateFiles(files) || " None changed." : " The snapshots cannot be read."),
      renderPart("Checks:", joinLines(...checks) || " None was run."),
      renderPart("Findings:", joinLines(...detail.findings.map((finding) => ` ${describeLabelledFinding(finding)}`))),
      renderPart("The agent was told:", detail.findings.length === 0 && detail.refusal && quoteLines(detail.refusal)),
      ...detail.probes.map((probe) => `\n${describeProbe(probe)}`),
      ...detail.reviews.map(({ role, words }) => renderPart(`The ${role} said:`, quoteLines(words))),
      Boolean(files?.length) &&
        `\nNext: ${joinWithDots(`ralph-loop diff ${n}`, canRewind && `ralph-loop rewind ${n}`)}`,
    ),
  );
}
