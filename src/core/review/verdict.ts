// What a verdict on finished code amounts to, and what is kept of it.
import { judgeProbe, type ProbeRun } from "../../checks/probes.ts";
import { toOneLine } from "../../lib/text.ts";
import { listAwaitingRuling } from "../proof.ts";
import type { Run } from "../run.ts";
import type { Task } from "../task.ts";
import { type CitedTests, normalizeWords, quotesTask, type WeighedLine, weighLines } from "./evidence.ts";
import type { RequirementLine } from "./reply.ts";
import { type Requirement, requirementSchema } from "./state.ts";

export interface Judgement {
  isApproved: boolean;
  lines: RequirementLine[] | undefined;
  /** The reviewer's other words. */
  prose: string;
  tests: CitedTests;
}

/** A rejection with no objection in its list, and a verdict with no list, each stand as one line. */
function completeLines({ isApproved, lines, prose }: Judgement, task: Task): RequirementLine[] {
  if (isApproved) return lines ?? [{ status: "met", text: task.title, evidence: "the change" }];
  if (lines?.some(({ status }) => status === "unmet")) return lines;
  const text = toOneLine(prose, 600) || "The reviewer objects, and does not say to what.";
  return [...(lines ?? []), { status: "unmet", text, evidence: "the change" }];
}

export function weighJudgement(task: Task, judgement: Judgement): WeighedLine[] {
  const facts = { probes: task.review.hearing.probes, tests: judgement.tests, criteria: task.criteria };
  return weighLines(completeLines(judgement, task), facts);
}

/** After the first review an objection blocks only if it has grounds. Otherwise each review could raise new matters of taste. */
function isBlocking(run: Run, task: Task, line: WeighedLine): boolean {
  const { verdicts, review, proof } = task;
  // A rejection may be the ruling on a declared change to the tests, which nothing else would stop.
  if (verdicts.fixRounds === 0 || listAwaitingRuling(proof).length > 0) return true;
  const isRepeated = review.requirements.some(
    ({ status, text }) => status === "unmet" && normalizeWords(text) === normalizeWords(line.text),
  );
  const usersWords = [task.text, ...run.hints, task.role === "merger" ? run.policy.background : ""].join("\n");
  return line.failing.length > 0 || line.criterion !== undefined || isRepeated || quotesTask(line, usersWords);
}

/** A disputed reproduction stands if the verdict cites it, or has no list in which it could. */
function keepReproductions({ review }: Task, cited: readonly ProbeRun[], { isApproved, lines }: Judgement): void {
  const citedNames = new Set(cited.map(({ name }) => name));
  const earlier = review.reproductions.filter(({ name }) => !citedNames.has(name));
  const isOverruled = (probe: ProbeRun): boolean =>
    judgeProbe(probe) !== "passed" && (isApproved || lines !== undefined);
  review.overruled.push(...earlier.filter(isOverruled).map(({ name }) => name));
  review.reproductions = [...earlier.filter((probe) => !isOverruled(probe)), ...new Set(cited)];
  review.disputes = [];
}

/** Takes note of the verdict, and gives the objections that send the work back. */
export function recordVerdict(run: Run, task: Task, judgement: Judgement, weighed: WeighedLine[]): Requirement[] {
  const { review } = task;
  const objections = weighed.filter(({ status }) => status === "unmet");
  const blocking = objections.filter((line) => isBlocking(run, task, line));
  const dropped = objections.filter((line) => !blocking.includes(line));
  const remarks = judgement.lines?.filter(({ status }) => status === "remark") ?? [];
  const cited = blocking.flatMap(({ failing }) => failing);
  keepReproductions(task, cited, judgement);
  review.requirements = weighed.filter((line) => !dropped.includes(line)).map((line) => requirementSchema.parse(line));
  review.remarks = [...dropped, ...remarks].map(({ text }) => text);
  review.tree = task.files.tree;
  review.probes = [...review.hearing.probes];
  review.isOverridden = !judgement.isApproved && blocking.length === 0;
  return blocking;
}
