import { isWorthNarrowing } from "../../checks/quick.ts";
import { isComparable, markNotInCopy } from "../../checks/result.ts";
import { holdsToTests, requiresNewTest } from "../../core/checks.ts";
import { findDeclaration } from "../../core/declarations.ts";
import type { Finding } from "../../core/proof.ts";
import { checkNotes } from "../../core/steps/check.ts";
import type { ProofResult } from "../../core/steps/prove.ts";
import { isAfterMerge } from "../../core/task.ts";
import { runOn } from "../../proof/project.ts";
import { type Proof, proveByReading, prove as proveClaim, type Reading } from "../../proof/prove.ts";
import type { ActionContext } from "../context.ts";
import { makeClaim, openProject, recallOrRead } from "../proof.ts";
import { buildRefusal } from "../refusal.ts";

async function runProof(context: ActionContext, reading: Reading): Promise<Proof> {
  const { run, task } = context;
  // New tests are meant to fail, and the code has not changed yet, so running has nothing to add.
  if (task.stage === "tests") return proveByReading(reading);
  const project = openProject(context);
  const checks = [];
  for (const check of task.verdicts.lastChecks) {
    const { id, command } = check;
    const now = context.store.testRuns.load(id) ?? (await runOn(project.runs, task.files.tree, command));
    // What a check writes in a copy is not seen, and a test that rewrites files can have helped any other.
    const mayNarrow = isWorthNarrowing(check) && !checkNotes.get(task).inCopy;
    checks.push({ command, now, isFailing: !isComparable(check), mayNarrow });
  }
  const requireTests = requiresNewTest(run, task) && !isAfterMerge(task);
  return proveClaim(
    project,
    { ...makeClaim(context, task.files.tree), checks, requireTests, alwaysRunStart: true },
    reading,
  );
}

/** A test can be lost through another file, such as its fixture. The worker then knows only the file that it changed. */
function attachDeclarations(findings: Finding[], declarations: readonly string[], reading: Reading): Finding[] {
  const { files, unread } = reading.change;
  const changed = new Map(
    [...unread.map((path) => ({ path, from: undefined })), ...files].map((file) => [file.path, file]),
  );
  const causes = [...reading.testSide.map(({ path }) => path), ...reading.settings.keys()];
  const byFile = new Map<string, string | undefined>();
  return findings.map((finding) => {
    const { file, level, kind } = finding;
    if (level === "refused" || kind === "no-new-test") return finding;
    const paths = changed.has(file) ? [file, changed.get(file)?.from ?? file] : [file, ...causes];
    if (!byFile.has(file)) byFile.set(file, findDeclaration(declarations, paths));
    return { ...finding, declared: byFile.get(file) };
  });
}

export async function prove(context: ActionContext): Promise<ProofResult> {
  const { run, task, mask } = context;
  const reading = await recallOrRead(context, makeClaim(context, task.files.tree));
  const proof = await runProof(context, reading);
  const found = proof.findings.map((finding) => ({ ...finding, message: mask(finding.message) }));
  const findings: Finding[] = holdsToTests(run) ? attachDeclarations(found, task.proof.declarations, reading) : found;
  const open = findings.filter(({ kind, declared }) => (holdsToTests(run) ? !declared : kind === "no-new-test"));
  const refusal = open.length > 0 ? await buildRefusal(context, task.files.tree, { findings: open }) : undefined;
  const isBlind = holdsToTests(run) && proof.notInCopy.length > 0;
  const checks = isBlind ? markNotInCopy(task.verdicts.lastChecks, proof.notInCopy) : undefined;
  return { kind: "proved", findings, gaps: proof.gaps.map(mask), tests: proof.tests, refusal, checks };
}
