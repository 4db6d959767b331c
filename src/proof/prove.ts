// The way into the proof: two snapshots and some commands in, findings out. It knows no run, task or agent.
// `read` runs nothing. The caller runs each check where it sees fit, through the checker, and `prove` does the rest.

import { type Evidence, type Finding, KINDS, type Kind, type Level } from "./finding.ts";
import { type Counts, countOutcomes, spellTitle } from "./names.ts";
import { type Claim, type Project, runOn, type TestRun } from "./project.ts";
import { type Reading, touchesTests } from "./reading.ts";
import { reconcile } from "./reconcile.ts";
import type { Comparison } from "./running/comparison.ts";
import { gatherEvidence } from "./running/evidence.ts";
import { type PassedCheck, requireNewTest } from "./running/new-tests.ts";
import { runOriginals } from "./running/originals.ts";
import { isPlain } from "./running/plain-list.ts";

export { type Reading, read } from "./reading.ts";

/** A finding as programs and people are given it. */
interface ReportedFinding {
  level: Level;
  kind: Kind;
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

interface ProofRequest extends Claim {
  /** Each check's run on the new files. A failing one is not compared, as its list may stop short. */
  checks: readonly { command: string; now: TestRun; isFailing: boolean }[];
  requireTests: boolean;
  /** Runs the tests on the start even where nothing suggests that one was lost. */
  alwaysRunStart: boolean;
}

function reported(findings: readonly Finding[]): ReportedFinding[] {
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

export async function prove(project: Project, request: ProofRequest, reading: Reading): Promise<Proof> {
  const { runs } = project;
  const { before, after, alwaysRunStart } = request;
  const comparisons: (Comparison & PassedCheck)[] = [];
  for (const { command, now } of request.checks.filter(({ isFailing }) => !isFailing)) {
    let inCopy: Promise<TestRun> | undefined;
    const control = (): Promise<TestRun> => {
      inCopy ??= runs.inCopy(after, command);
      return inCopy;
    };
    const isRun = before !== after && (await needsStart(now, reading, alwaysRunStart));
    const start = isRun
      ? await runOn(runs, before, command, now)
      : before === after
        ? now
        : runs.remembered(before, command);
    const originals = await runOriginals({ project, claim: request, reading, command, now, control });
    comparisons.push({ command, now, start, originals, control });
  }
  const evidence: Evidence[] = comparisons.map((comparison) => gatherEvidence(comparison, reading));
  if (request.requireTests && comparisons.length > 0)
    evidence.push(await requireNewTest(project, request, reading, comparisons));
  const failing = request.checks
    .filter(({ isFailing }) => isFailing)
    .map(({ command, now }) => ({ now, start: runs.remembered(before, command) }));
  return {
    findings: reported(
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
export const proofByReading = ({ findings, gaps }: Reading): Proof => ({
  findings: reported(reconcile(findings, [], [])),
  gaps: [...new Set(gaps)],
  notInCopy: [],
  tests: null,
});
