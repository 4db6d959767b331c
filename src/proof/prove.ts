// The way into the proof: two snapshots and some commands in, findings out. It knows no run, task or agent.
// `read` runs nothing. The caller runs each check where it sees fit, through the checker, and `prove` does the rest.

import { type Evidence, type Finding, type FindingKind, KINDS, type Level } from "./finding.ts";
import { type Counts, countOutcomes, spellTitle } from "./names.ts";
import { type Claim, type ProjectToProve, runOn, type TestRun } from "./project.ts";
import { type Reading, touchesTests } from "./reading.ts";
import { reconcile } from "./reconcile.ts";
import type { Comparison } from "./running/comparison.ts";
import { gatherEvidence } from "./running/evidence.ts";
import { type PassedCheck, requireNewTest } from "./running/new-tests.ts";
import { runOriginals } from "./running/originals.ts";
import { isPlain } from "./running/plain-list.ts";
import { rerunAffected, rerunAll } from "./running/reruns.ts";

export { type Reading, read } from "./reading.ts";

/** A finding as programs and people are given it. */
interface ReportedFinding {
  level: Level;
  kind: FindingKind;
  file: string;
  line: number | null;
  test: string | null;
  message: string;
}

export interface Proof {
  /** The refused ones come first. */
  findings: ReportedFinding[];
  /** What was not examined. */
  gaps: string[];
  /** The commands that the proof needs in a copy, and that do not work there. */
  notInCopy: string[];
  /** Null if no check gave a list. `before` is null if the start gave none, or was not run. */
  tests: { before: Counts | null; after: Counts } | null;
}

interface ClaimedCheck {
  command: string;
  /** The run on the new files. */
  now: TestRun;
  /** A failing check is not compared, as its list may stop short. */
  isFailing: boolean;
  /** The original tests that the change cannot have affected need not run again. */
  mayNarrow: boolean;
}

interface ProofRequest extends Claim {
  checks: readonly ClaimedCheck[];
  requireTests: boolean;
  /** Runs the tests on the start even where nothing suggests that one was lost. */
  alwaysRunStart: boolean;
}

function reportFindings(findings: readonly Finding[]): ReportedFinding[] {
  const all = findings.map(({ kind, file, line = null, titles, message }) => {
    return { level: KINDS[kind], kind, file, line, test: titles?.length ? spellTitle({ titles }) : null, message };
  });
  return [...all.filter(({ level }) => level === "refused"), ...all.filter(({ level }) => level === "question")];
}

/**
 * Whether to run the check on the start too. Where no test changed and `isPlain` holds, a test can have been lost
 * only if the product generates tests.
 */
async function needsStart({ ledger }: TestRun, reading: Reading, alwaysRunStart: boolean): Promise<boolean> {
  if (touchesTests(reading)) return true;
  if (!ledger) return false;
  return alwaysRunStart || !(await isPlain(ledger, reading.change));
}

function countTests(comparisons: readonly Pick<Comparison, "now" | "start">[]): Proof["tests"] {
  // Checks often overlap, so the one with the most tests speaks for all.
  const [largest] = comparisons.toSorted(
    (a, b) => (b.now.ledger?.tests.length ?? -1) - (a.now.ledger?.tests.length ?? -1),
  );
  const before = largest?.start?.ledger;
  const after = largest?.now.ledger;
  return after ? { before: before ? countOutcomes([before]) : null, after: countOutcomes([after]) } : null;
}

async function findStart(
  { runs }: ProjectToProve,
  request: ProofRequest,
  reading: Reading,
  { command, now }: ClaimedCheck,
) {
  const { before, after, alwaysRunStart } = request;
  if (before === after) return now;
  if (await needsStart(now, reading, alwaysRunStart)) return runOn(runs, before, command, now);
  return runs.remembered(before, command);
}

async function compare(project: ProjectToProve, claim: ProofRequest, reading: Reading, check: ClaimedCheck) {
  const { command, now, mayNarrow } = check;
  const start = await findStart(project, claim, reading, check);
  const whole = rerunAll(project, claim, command);
  const narrowed = mayNarrow ? await rerunAffected({ project, claim, reading, command, start, now }) : undefined;
  const originals = await runOriginals({ project, claim, reading, command, now }, whole, narrowed);
  return { command, now, start, originals, whole, narrowed };
}

export async function prove(project: ProjectToProve, request: ProofRequest, reading: Reading): Promise<Proof> {
  const { runs } = project;
  const { before } = request;
  const comparisons: (Comparison & PassedCheck)[] = [];
  for (const check of request.checks.filter(({ isFailing }) => !isFailing))
    comparisons.push(await compare(project, request, reading, check));
  const evidence: Evidence[] = comparisons.map((comparison) => gatherEvidence(comparison, reading));
  if (request.requireTests && comparisons.length > 0)
    evidence.push(await requireNewTest(project, request, reading, comparisons));
  const failing = request.checks
    .filter(({ isFailing }) => isFailing)
    .map(({ command, now }) => ({ now, start: runs.remembered(before, command) }));
  return {
    findings: reportFindings(
      reconcile(
        reading.findings,
        evidence.flatMap(({ findings }) => findings),
        comparisons,
      ),
    ),
    gaps: [...new Set([reading, ...evidence].flatMap(({ gaps }) => gaps))],
    notInCopy: comparisons.flatMap(({ command, originals }) => (originals?.outcome === "unexamined" ? command : [])),
    tests: countTests([...comparisons, ...failing]),
  };
}

/** The proof of a change on which nothing is run. */
export const proveByReading = ({ findings, gaps }: Reading): Proof => ({
  findings: reportFindings(reconcile(findings, [], [])),
  gaps: [...new Set(gaps)],
  notInCopy: [],
  tests: null,
});
