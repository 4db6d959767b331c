import { openSite } from "../adapters/disk/site.ts";
import { findHeld } from "../checks/metric/held.ts";
import type { Held } from "../checks/metric/kept.ts";
import { TIME } from "../checks/metric/number.ts";
import { findGoal } from "../core/metric.ts";
import type { Run } from "../core/run.ts";
import { indexFiles } from "../proof/settings/project.ts";

/** What a run with a number as its goal would hold, going by the user's files as they are now. */
export async function previewHeld({ directory, settings }: Run): Promise<Held | undefined> {
  const goal = findGoal(settings);
  if (!goal) return undefined;
  const { paths, read } = await openSite(directory);
  return findHeld(goal.command, settings.metric === TIME, indexFiles(paths, read));
}
