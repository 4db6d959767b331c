// What came of the review in `prove --task`, which is a run with one task.
import type { Requirement } from "../core/review/state.ts";
import type { Run } from "../core/run.ts";
import { pluralize, toOneLine } from "../lib/text.ts";
import { describeNoSandbox, describeProbe, type ShownProbe, toShownProbe } from "./probes.ts";
import { sortRequirements, tabulateRequirements } from "./requirements.ts";
import { describeSpending, type Field, joinWithDots } from "./units.ts";

interface Reviewed {
  requirements: Requirement[];
  remarks: string[];
  probes: ShownProbe[];
  /** The failing probes that the verdict cites. */
  reproductions: ShownProbe[];
}

export function readReviewed(run: Run | undefined): Reviewed {
  const { requirements = [], remarks = [], probes = [], reproductions = [] } = run?.tasks[0]?.review ?? {};
  return { requirements, remarks, probes: probes.map(toShownProbe), reproductions: reproductions.map(toShownProbe) };
}

const countTurns = ({ models }: Run): number => models.reduce((sum, { turns }) => sum + (turns.reviewer ?? 0), 0);

/** All but the requirements and the probes, a line each. */
export function listReviewNotes(run: Run): Field[] {
  const { remarks, probes } = readReviewed(run);
  return [
    ...remarks.map((remark) => `Remark: ${toOneLine(remark, 600)}`),
    joinWithDots(
      `Review: ${pluralize(countTurns(run), "turn")}`,
      pluralize(probes.length, "probe"),
      describeSpending(run),
    ),
    describeNoSandbox(run),
    ...run.warnings.map((warning) => `Note: ${toOneLine(warning, 600)}`),
  ];
}

export const listReviewLines = (run: Run): Field[] => [
  tabulateRequirements(sortRequirements(readReviewed(run).requirements)),
  ...listReviewNotes(run),
];

export const listReproductions = (run: Run | undefined): string[] =>
  readReviewed(run).reproductions.map((probe) => `\n${describeProbe(probe)}`);

export function describeReviewAsJson(run: Run) {
  const { requirements, remarks, probes } = readReviewed(run);
  const review = {
    turns: countTurns(run),
    cost: run.usage.cost > 0 ? run.usage.cost : null,
    tokens: run.usage.tokens,
    findings: run.tasks[0]?.verdicts.findings ?? null,
    stopped: run.detail ?? null,
    note: describeNoSandbox(run) || null,
  };
  return { requirements, remarks, probes, review };
}
