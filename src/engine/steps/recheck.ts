import { judge } from "../../checks/judge.ts";
import { type Check, givesEvidence } from "../../checks/result.ts";
import { takeBackWrites, takeInWrites } from "../../checks/writes.ts";
import { listChecks, listCommands, listFinalChecks } from "../../core/checks.ts";
import type { Run } from "../../core/run.ts";
import type { Rechecked } from "../../core/steps/recheck.ts";
import { NeedsPerson } from "../../lib/errors.ts";
import type { ActionContext } from "../context.ts";
import { findStarts, openChecker } from "../run-checks.ts";
import { makeSlotReady } from "../slot.ts";

const ROUNDS = 3;

/** Takes back what the command rewrote, so that every check sees the same files. False if a person changed them too. */
async function undoRewrites(context: ActionContext, command: string, tree: string): Promise<boolean> {
  const { task, workspace, copy } = context;
  const { changed } = await takeInWrites({ copy, snapshots: workspace }, tree);
  if (changed.length === 0) return true;
  if (task.slot !== undefined) {
    await copy.restore(tree);
    return true;
  }
  const { found, restored, byOthers } = await takeBackWrites(openChecker(context), tree, [command]);
  // A person may have saved one of the same files.
  if (restored !== found) await workspace.keepEdits("What the last check rewrote", "last-check", restored, found);
  return byOthers.length === 0;
}

/** The files on which the command last counted. Only tests that failed then may fail now. */
function findLastPass(run: Run, command: string): string | undefined {
  const landed = run.tasks.filter(
    (task) => task.step === "done" && listCommands(listChecks(run, task)).includes(command),
  );
  return landed.toSorted((a, b) => a.landing.landedAs - b.landing.landedAs).at(-1)?.files.tree;
}

/** Undefined if the files changed meanwhile. */
async function checkFinalFiles(context: ActionContext): Promise<Rechecked | undefined> {
  const { run, task, workspace } = context;
  const { tree } = await workspace.snapshot();
  if (task.slot !== undefined) await makeSlotReady(context, task.slot, tree);
  const checker = openChecker(context);
  // During a stop a person may have changed what no snapshot holds.
  const known = task.stale ? [] : task.verdicts.lastChecks;
  const stillValid = known.filter((check) => check.tree === tree && givesEvidence(check));
  const checks: Check[] = [];
  for (const wanted of listFinalChecks(run)) {
    const { command } = wanted;
    const earlier = stillValid.find((check) => check.command === command);
    const starts = findStarts(run, wanted, findLastPass(run, command));
    checks.push(earlier ?? (await judge(checker, { ...wanted, ...starts, tree, where: "here" })));
    if (!earlier && !(await undoRewrites(context, command, tree))) return undefined;
  }
  return { kind: "rechecked", tree, checks };
}

/** Runs, on the final files, the checks that have passed only on earlier ones: in a slot, if the tasks' own ran there. */
export async function recheck(context: ActionContext): Promise<Rechecked> {
  for (let round = 0; round < ROUNDS; round++) {
    const result = await checkFinalFiles(context);
    if (result) return result;
  }
  throw new NeedsPerson("files keep changing during the last checks; stop what writes them");
}
