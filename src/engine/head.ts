import type { Obstacle } from "../core/events.ts";
import { getBranch } from "../core/head.ts";
import type { ActionContext } from "./context.ts";

function reportMove(expected: string, head: string): Extract<Obstacle, { kind: "head_moved" }> {
  const name = (each: string): string => getBranch(each) ?? "a detached HEAD";
  const detail = `the checkout was switched from ${name(expected)} to ${name(head)} during the run. Switch back, then resume`;
  return { kind: "head_moved", switched: getBranch(head) === getBranch(expected) ? undefined : detail };
}

/**
 * Notices that a person has committed or switched branches while no agent was at work in the project. Landing or
 * giving up the task would then take their commit off the branch, or put the work on another.
 */
export async function findMovedHead({ run, task, workspace }: ActionContext): Promise<Obstacle | undefined> {
  if (!run.policy.ownsCheckout) return undefined;
  const head = await workspace.head();
  const worksInProject = task.slot === undefined && task.files.base !== "";
  if (worksInProject) return head === task.files.head ? undefined : reportMove(task.files.head, head);
  // Work that is not in the project yet is merged with any new commit, so only another branch is in its way.
  const { firstHead = head } = run;
  return getBranch(firstHead) === getBranch(head) ? undefined : reportMove(firstHead, head);
}
