// The reviewer's requirements and probes, in words.
import type { ProbeEnding, ProbeRun } from "../checks/probes.ts";
import { runsProbes } from "../core/review/scope.ts";
import type { Requirement } from "../core/review/state.ts";
import type { Run } from "../core/run.ts";
import { oneLine, plural } from "../lib/text.ts";
import { dotted, type Field, lines, spending } from "./units.ts";

type Standing = "unmet" | "not verified" | "run" | "read";
const ORDER: Standing[] = ["unmet", "not verified", "run", "read"];

export function findStanding({ status, evidence }: Requirement): Standing {
  if (status !== "met") return status === "unmet" ? "unmet" : "not verified";
  return evidence.kind === "read" ? "read" : "run";
}

/** What needs the user's eye comes first. */
export function sortRequirements<Each extends Requirement>(requirements: readonly Each[]): Each[] {
  return requirements.toSorted((a, b) => ORDER.indexOf(findStanding(a)) - ORDER.indexOf(findStanding(b)));
}

/** As "4 requirements: 1 unmet, 2 run, 1 read". */
export function countRequirements(requirements: readonly Requirement[]): string {
  const counts = ORDER.flatMap((standing) => {
    const { length } = requirements.filter((each) => findStanding(each) === standing);
    return length > 0 ? `${length} ${standing}` : [];
  });
  return counts.length > 0
    ? `${plural(requirements.length, "requirement")}: ${counts.join(", ")}`
    : "no requirement listed";
}

export function describeEvidence({ status, evidence: { kind, name } }: Requirement): string {
  return kind === "read" && (status !== "unmet" || name === "") ? name : `${kind} ${name}`;
}

export function describeRequirement(requirement: Requirement): string {
  const evidence = oneLine(describeEvidence(requirement), 200);
  return `${findStanding(requirement).padEnd(12)}  ${oneLine(requirement.text, 300)}${evidence && ` (${evidence})`}`;
}

/** Why the review had no probes, or ran them outside a sandbox, unless the user chose so. */
export function describeNoSandbox(run: Run): Field {
  if (run.noSandbox === undefined) return undefined;
  if (runsProbes(run)) return `With --auto, the reviewer's probes run outside any sandbox: ${run.noSandbox}.`;
  return `The review is by reading, as its probes need a sandbox: ${run.noSandbox}. With --auto they run without one.`;
}

export const describeEnding = ({ exit, stopped }: ProbeEnding): string => stopped ?? `exits with ${exit}`;

export function showProbe({ name, script, onOld, onNew }: ProbeRun): string {
  const results = dotted(onOld && `old code: ${describeEnding(onOld)}`, onNew && `new code: ${describeEnding(onNew)}`);
  return lines(
    `\nProbe ${name} (${results}):`,
    script.replace(/^/gm, "    "),
    onNew?.output && `It says:\n${onNew.output}`,
  );
}

/** For `prove --task`, whose review is a run with one task. */
export function listReviewLines(run: Run): Field[] {
  const [task] = run.tasks;
  const { requirements = [], remarks = [], probes = [] } = task?.review ?? {};
  return [
    ...sortRequirements(requirements).map((each) => `  ${describeRequirement(each)}`),
    ...remarks.map((remark) => `Remark: ${oneLine(remark, 300)}`),
    dotted(`Review: ${plural(countTurns(run), "turn")}`, plural(probes.length, "probe"), spending(run)),
    describeNoSandbox(run),
    ...run.warnings.map((warning) => `Note: ${warning}`),
  ];
}

const countTurns = ({ models }: Run): number => models.reduce((sum, { turns }) => sum + (turns.reviewer ?? 0), 0);

export function describeReviewAsJson(run: Run) {
  const { requirements = [], remarks = [], probes = [] } = run.tasks[0]?.review ?? {};
  const review = {
    turns: countTurns(run),
    cost: run.usage.cost > 0 ? run.usage.cost : null,
    tokens: run.usage.tokens,
    findings: run.tasks[0]?.verdicts.findings ?? null,
    stopped: run.detail ?? null,
    note: describeNoSandbox(run) || null,
  };
  return { requirements, remarks, probes: probes.map(({ tree: _tree, ...probe }) => probe), review };
}
