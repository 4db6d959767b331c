// What is refused of --minimize, --maximize, --metric and --target.
import { findGoal, isAtTarget } from "../core/metric.ts";
import type { Run } from "../core/run.ts";
import type { Settings } from "../core/settings.ts";
import { InputError } from "../lib/errors.ts";
import type { Conflict, Situation } from "./conflicts.ts";

function findGoalConflict({ settings, run }: Situation): Conflict | false {
  if (settings.minimize !== undefined && settings.maximize !== undefined)
    return { cause: "there is both --minimize and --maximize", remedy: "Give one." };
  if (run?.mode === "loop") return false;
  const remedy = run && 'Leave it out, or start a loop: ralph-loop "Fix the lint errors" --minimize "…".';
  return { cause: "a number is a goal only for a loop", remedy };
}

function requireGoal({ settings, run }: Situation): Conflict | false {
  if (findGoal(settings) || !run) return false;
  return { cause: "no number is the goal", remedy: "Add --minimize or --maximize, with the command that prints it." };
}

function findTargetConflict(situation: Situation): Conflict | false {
  const { target } = situation.settings;
  const direction = findGoal(situation.settings)?.direction;
  const wrongSign = direction === "minimize" ? "+" : "-";
  if (!direction || typeof target !== "string" || !target.startsWith(wrongSign)) return requireGoal(situation);
  return { cause: `${target} leads away from --${direction}`, remedy: "Leave the sign out." };
}

export const GOAL_CONFLICTS = {
  minimize: findGoalConflict,
  maximize: findGoalConflict,
  metric: requireGoal,
  target: findTargetConflict,
};

/** The numbers of a run can be compared only if one command gave them all. */
export function refuseOtherGoal(own: Settings, given: Partial<Settings>): void {
  const changed = (["minimize", "maximize", "metric"] as const).find(
    (name) => given[name] !== undefined && given[name] !== own[name],
  );
  if (changed)
    throw new InputError(`A run keeps the measure that it began with. Leave out --${changed}, or start a new run.`);
}

/** A run at its target makes no try, so a hint would reach nobody. Files that were taken back are measured anew. */
export function refuseReachedTarget({ settings, metric, moves }: Run): void {
  const isTakenBack = moves.some(({ kind }) => kind === "undo" || kind === "rewind");
  if (metric && isAtTarget(settings, metric) && !isTakenBack)
    throw new InputError("The target is reached. Give another with --target, or start a new run for other work.");
}
