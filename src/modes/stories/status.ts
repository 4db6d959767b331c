import { readBacklogStatus, readPlan } from "../../adapters/records/backlog.ts";
import { describeOverruled, describeWaiting, findWaitingBranch, namePlan, readProgress } from "./progress.ts";

/** A story file's state, as the branch that is checked out in `directory` has it. */
export async function readStatus(directory: string, file: string, tag?: string) {
  const backlog = readPlan(file, tag);
  const progress = await readProgress({ directory, plan: await namePlan(directory, file), backlog });
  const built = [...progress.places].map(
    ([id, place]) => [id, { passes: place.kind === "present", unmergedOn: findWaitingBranch(place) }] as const,
  );
  const status = readBacklogStatus(file, backlog, new Map(built));
  const notes = [...describeOverruled(backlog, progress), ...describeWaiting(backlog.stories, progress)];
  return { ...status, warnings: [...status.warnings, ...notes] };
}
