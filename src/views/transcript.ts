// A run as lines of text, for a terminal and for its log.

import type { Activity } from "../core/activity.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { toOneLine, toPrintable } from "../lib/text.ts";
import { describePosition, describeProgress } from "./progress.ts";
import { formatDuration } from "./units.ts";

/** What the agent is doing, or undefined for what is not shown. */
export function describeActivity(run: Run | undefined, task: Task, activity: Activity): string | undefined {
  const lead = (run?.settings.parallel ?? 1) > 1 ? `  ${toOneLine(task.id, 20)}  ` : "  ";
  if (activity.kind === "text")
    return toPrintable(activity.text)
      .trim()
      .replace(/^(?=.)/gm, () => lead);
  if (activity.kind === "tool") return `${lead}> ${toOneLine(`${activity.name} ${activity.summary}`, 110)}`;
  if (activity.kind !== "retrying") return undefined;
  const when = activity.waitMs ? ` in ${formatDuration(activity.waitMs)}` : "";
  return `${lead}The provider failed (${toOneLine(activity.message, 200)}). Trying again${when}.`;
}

/** For output that cannot be redrawn. The function gives the progress line only when the run is in another turn. */
export function trackProgress(): (run: Run, now: number) => string | undefined {
  let last = "";
  return (run, now) => {
    const isInTurn = run.tasks.some(({ step }) => ["work", "review", "plan"].includes(step));
    if (run.status !== "running" || !isInTurn || describePosition(run) === last) return undefined;
    last = describePosition(run);
    return describeProgress(run, now);
  };
}
