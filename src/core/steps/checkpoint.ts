import { listSome, toOneLine } from "../../lib/text.ts";
import { withoutChangeSummary } from "../change-summary.ts";
import { findOpenIteration, noteMove, type Run, type Stat } from "../run.ts";
import type { SentBack, Step } from "../step.ts";
import { LISTED_FILES, type Task, union } from "../task.ts";
import { giveUp, withFingerprint } from "./setback.ts";
import { work } from "./work.ts";

export interface Checkpoint {
  kind: "checkpointed";
  tree: string;
  head: string;
  stat: Stat;
  changed: string[];
  /** Protected files that the turn had changed, and that have been put back. */
  restored?: string[];
  /** Changed files that the turn cannot have written. */
  byOthers?: string[];
}

function noteProgress(run: Run, task: Task, { tree, head, stat, byOthers = [] }: Checkpoint): void {
  const iteration = findOpenIteration(run, task);
  if (!iteration) return;
  const { files } = task;
  const isFamiliar =
    tree === files.base || run.iterations.some((other) => other.before === tree || other.after === tree);
  if (tree !== files.tree) iteration.progress = isFamiliar ? "no" : "yes";
  else if (head !== files.head) iteration.progress = "yes";
  iteration.after = tree;
  iteration.stat = stat;
  iteration.byOthers = byOthers;
}

/** Undefined if the turn has handed its work in. */
function findSetback({ turn: { ending, reply, stoppedFor } }: Task, restored: readonly string[]): SentBack | undefined {
  if (restored.length > 0 && (ending === "claimed" || ending === "continued")) {
    const summary = `changed a protected file (${listSome(restored, 2)})`;
    return withFingerprint({
      outcome: "refused",
      summary,
      text: `You ${summary}. It has been put back. Leave it alone.`,
    });
  }
  if (ending === "blocked")
    return {
      outcome: ending,
      summary: ending,
      text: toOneLine(withoutChangeSummary(reply), 400) || "the agent gave no reason",
    };
  if (ending === "timeout") {
    const summary = stoppedFor ? `turn stopped: ${stoppedFor}` : "turn timed out";
    return { outcome: ending, summary, text: stoppedFor ?? "" };
  }
  return ending === "claimed" ? undefined : { outcome: ending, summary: ending, text: "" };
}

/** Takes a snapshot after every turn, however it ended. */
export const checkpoint: Step<"checkpoint", Checkpoint> = {
  doing: work.doing,
  onResult(run, task, result) {
    const { files } = task;
    noteProgress(run, task, result);
    // A tester's turn is no iteration, and neither is one that was lost to a failure.
    if (!findOpenIteration(run, task) && task.slot === undefined)
      noteMove(run, { kind: task.stage === "tests" ? "tests" : "lost", before: files.tree, after: result.tree });
    files.tree = result.tree;
    files.changed = union(files.changed, result.changed).slice(0, LISTED_FILES);
    // Commits found some time after the turn may be the user's, so they are never taken for the agent's.
    if (!task.stale) files.head = result.head;
    task.notes = {};

    const setback = findSetback(task, result.restored ?? []);
    if (!setback) return "handedIn";
    if (setback.outcome !== "blocked" || task.stage !== "tests") return { way: "unfinished", setback };
    giveUp(task, `blocked: ${setback.text}`);
    return "testerBlocked";
  },
};
