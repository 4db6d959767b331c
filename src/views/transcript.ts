// A run as lines of text, for a terminal and for its log.

import type { Activity } from "../core/activity.ts";
import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { oneLine, printable } from "../lib/text.ts";
import { position, progressLine } from "./progress.ts";
import { duration } from "./units.ts";

/** What the agent is doing, or undefined for what is not shown. */
export function activityText(run: Run | undefined, task: Task, activity: Activity): string | undefined {
  const lead = (run?.settings.parallel ?? 1) > 1 ? `  ${oneLine(task.id, 20)}  ` : "  ";
  if (activity.kind === "text")
    return printable(activity.text)
      .trim()
      .replace(/^(?=.)/gm, () => lead);
  if (activity.kind === "tool") return `${lead}> ${oneLine(`${activity.name} ${activity.summary}`, 110)}`;
  if (activity.kind !== "retrying") return undefined;
  const when = activity.waitMs ? ` in ${duration(activity.waitMs)}` : "";
  return `${lead}The provider failed (${oneLine(activity.message, 200)}). Trying again${when}.`;
}

/** Where a line cannot be redrawn: gives the progress line each time that the run has moved to another turn. */
export function progressLines(): (run: Run, now: number) => string | undefined {
  let last = "";
  return (run, now) => {
    const isInTurn = run.tasks.some(({ step }) => ["work", "review", "plan"].includes(step));
    if (run.status !== "running" || !isInTurn || position(run) === last) return undefined;
    last = position(run);
    return progressLine(run, now);
  };
}
