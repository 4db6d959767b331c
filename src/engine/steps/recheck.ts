import type { Results } from "../../core/events.ts";
import { landedChecks, type Run } from "../../core/run.ts";
import { counts } from "../../core/task.ts";
import { NeedsPerson } from "../../lib/errors.ts";
import type { ActionContext } from "../context.ts";
import { copyForChecks, runCheck, type Standard } from "../run-checks.ts";
import { runIn } from "../run-in.ts";
import { readySlot } from "../slot.ts";
import { takeInWrites } from "../writes.ts";

const ROUNDS = 3;

/**
 * Takes back what the command itself rewrote, so that the files stay those that every other check has passed. False
 * if somebody else has changed them too: what the command does not also do in a copy is not its doing.
 */
async function undoRewrites(context: ActionContext, command: string, tree: string): Promise<boolean> {
  const { task, workspace, copy } = context;
  const { tree: found, changed } = await takeInWrites(context, copy, tree, async () => () => false);
  if (changed.length === 0) return true;
  let own = changed;
  if (task.slot === undefined) {
    const scratch = await copyForChecks(context, tree);
    await runIn(context, scratch, command);
    own = await scratch.findWritten(changed);
  }
  const restored = await workspace.take(found, tree, own);
  // A person may have saved one of the same files.
  if (task.slot === undefined && own.length > 0)
    context.store.keep("edited/last-check.patch", await workspace.patch(restored, found));
  await copy.restore(restored);
  return restored === tree;
}

/** Only tests that failed when the command last counted may fail now. */
function standardOf(run: Run, command: string): Standard {
  const landed = run.tasks.filter(({ step, checks }) => step === "done" && checks.includes(command));
  const owner = landed.toSorted((a, b) => a.landing.landedAs - b.landing.landedAs).at(-1);
  return { owner, start: owner?.files.tree || run.base || "" };
}

/** The commands that fail. Undefined if the files changed meanwhile. */
async function failingNow(context: ActionContext, commands: readonly string[]): Promise<string[] | undefined> {
  const { run, task, workspace, copy, signal } = context;
  const { tree } = await workspace.snapshot();
  if (task.slot !== undefined) await readySlot(context, task.slot, tree);
  const failing: string[] = [];
  for (const command of commands) {
    if (signal.aborted) break;
    if (!counts(await runCheck(context, copy, command, standardOf(run, command)))) failing.push(command);
    if (!(await undoRewrites(context, command, tree))) return undefined;
  }
  return failing;
}

/** Runs, on the final files, the checks that have passed only on earlier ones: in a slot, if the tasks' own ran there. */
export async function recheck(context: ActionContext): Promise<Results["recheck"]> {
  const { run, task } = context;
  for (let round = 0; round < ROUNDS; round++) {
    // Once the files have changed, no check has passed on them.
    const failing = await failingNow(context, (round === 0 && task.landing.unproven) || landedChecks(run));
    if (failing) return { kind: "rechecked", failing };
  }
  throw new NeedsPerson("files keep changing during the last checks; stop what writes them");
}
