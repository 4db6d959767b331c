// What has happened to unfinished work since the worker's last turn.

import type { Check } from "../checks/result.ts";
import type { Run } from "../core/run.ts";
import { interimNotes } from "../core/steps/interim.ts";
import type { Task } from "../core/task.ts";
import { describeCounts } from "../views/units.ts";
import { code, type PromptPart, paragraphs, section, showOutput } from "./parts.ts";

function describeStanding({ command, verdict, tests, excerpt }: Check, start: Check | undefined): string {
  const how = { passed: "passes", failed: "fails", timeout: "times out", missing: "cannot run" }[verdict];
  const then = start?.tests ? ` (at the start: ${describeCounts(start.tests)})` : "";
  const line = `${code(command)} ${how}${tests ? `: ${describeCounts(tests)}${then}` : ""}.`;
  return verdict === "passed" || !excerpt ? line : `${line}\n${showOutput(excerpt)}`;
}

export function showInterimChecks({ baseline }: Run, task: Task): PromptPart {
  const findStart = ({ command }: Check): Check | undefined => baseline?.find((each) => each.command === command);
  const results = interimNotes.get(task).checks.map((check) => describeStanding(check, findStart(check)));
  return section("The checks, run after the last turn", paragraphs(...results));
}

function nameState(iteration: number | undefined): string {
  if (iteration === undefined) return "another state";
  return iteration === 0 ? "the start" : `iteration ${iteration}`;
}

/** Tells of a rewind, as the agent's session remembers the edits that it has taken out. */
export function showRewind({ moves, iterations }: Run): PromptPart {
  const move = moves.at(-1);
  if (move?.kind !== "rewind" || iterations.some(({ n, outcome }) => n > move.n && outcome)) return undefined;

  return section(
    "The files have changed",
    `The user has put them back to ${nameState(move.of)}. Go on from there, and read a file again before you edit it.`,
  );
}
