import { holdsToTests } from "../../core/checks.ts";
import type { Finding } from "../../core/proof.ts";
import { checkNotes } from "../../core/steps/check.ts";
import type { Inspection } from "../../core/steps/inspect.ts";
import { isAfterMerge } from "../../core/task.ts";
import { NeedsPerson } from "../../lib/errors.ts";
import { tag } from "../../prompts/parts.ts";
import type { Breach } from "../../prompts/refusal.ts";
import { proveByReading } from "../../proof/prove.ts";
import type { ActionContext } from "../context.ts";
import { findLeakedSecrets } from "../leaked-secrets.ts";
import { makeClaim, readAnew } from "../proof.ts";
import { putBack } from "../put-back.ts";
import { buildRefusal } from "../refusal.ts";
import { isTasksTest, listBrokenRules } from "../rules.ts";
import { type Change, listPaths } from "../workspace.ts";

const CONFLICT_MARKER = /^<{7} .*\n[\s\S]*?^>{7} /m;

/** What the proof refuses without running anything. Its questions wait, as running may answer them. */
async function findRefusedOnSight(context: ActionContext, tree: string): Promise<Finding[]> {
  if (!context.run.settings.check) return [];
  const { findings } = proveByReading(await readAnew(context, makeClaim(context, tree)));
  const refused = holdsToTests(context.run) ? findings.filter(({ level }) => level === "refused") : [];
  return refused.map((finding) => ({ ...finding, message: context.mask(finding.message) }));
}

async function findUnresolvedConflicts({ task, workspace }: ActionContext, tree: string): Promise<Breach[]> {
  const texts = await Promise.all(task.files.conflicts.map((path) => workspace.read(tree, path)));
  return task.files.conflicts
    .filter((_, index) => CONFLICT_MARKER.test(texts[index] ?? ""))
    .map((path) => ({
      path,
      problem: "left conflict markers",
      remedy: "Resolve them so that both sides' work is kept.",
    }));
}

async function findInnerRepositoryEdits({ run, copy }: ActionContext, changes: Change[]): Promise<Breach[]> {
  const paths = run.settings.commit ? await copy.outOfCommitsReach(changes) : [];
  const remedy = `The task's commit cannot hold a change in a submodule or other inner repository. Put it back. If the task needs it, say so and end with ${tag("BLOCKED")}.`;
  return paths.map((path) => ({ path, problem: "changed a file in an inner repository", remedy }));
}

async function inspectChange(context: ActionContext): Promise<Inspection> {
  const { run, task, workspace } = context;
  // An accepted change has just been merged, and no agent has had it since.
  const merged = { tree: task.files.tree, breaches: [], rescued: [] };
  const { tree, breaches: undone, rescued } = isAfterMerge(task) ? merged : await putBack(context);
  const changes = await workspace.changes(task.files.base, tree);
  const changed = listPaths(changes);
  const findings = await findRefusedOnSight(context, tree);
  const leaks = await findLeakedSecrets(context, tree);
  const broken = listBrokenRules(context, changed);
  // A file that a check wrote breaks a rule. The agent is refused once, in case its own code wrote the file.
  const byCheck = broken.find(({ path }) => checkNotes.get(task).rewrote.includes(path));
  if (byCheck && task.effort.setback?.outcome === "refused")
    throw new NeedsPerson(`the check itself ${byCheck.problem} (${byCheck.path}). Change the check, or the rule`);
  const toPutBack = [...broken, ...(await findInnerRepositoryEdits(context, changes))];
  const putBackAlready = undone.map((breach) => ({ ...breach, isAboutTest: isTasksTest(task, breach.path) }));
  const breaches = [...putBackAlready, ...leaks, ...toPutBack, ...(await findUnresolvedConflicts(context, tree))];
  const isRefused = breaches.length + findings.length > 0;
  const refusal = isRefused ? await buildRefusal(context, tree, { findings, breaches, toPutBack }) : undefined;
  const edited = changes.filter(
    ({ path, status }) => !run.settings.check && status !== "added" && isTasksTest(task, path),
  );
  const tests = changed.filter((path) => isTasksTest(task, path));
  return { kind: "inspected", tree, changed, editedTests: listPaths(edited), tests, refusal, findings, rescued };
}

export async function inspect(context: ActionContext): Promise<Inspection> {
  const { metric } = context.run;
  if (!metric) return inspectChange(context);
  const { putBackMeasure, refuseTry } = await import("../inspect-try.ts");
  const heldBack = await putBackMeasure(context, metric);
  const inspection = { ...(await inspectChange(context)), heldBack };
  return { ...inspection, refusal: inspection.refusal ?? (await refuseTry(context, inspection)) };
}
