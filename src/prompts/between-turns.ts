// What has happened to unfinished work since the worker's last turn.

import type { Check } from "../checks/result.ts";
import type { Run } from "../core/run.ts";
import { interimNotes } from "../core/steps/interim.ts";
import type { Task } from "../core/task.ts";
import { describeCounts } from "../views/units.ts";
import { code, type Part, paragraphs, section, showOutput } from "./parts.ts";

function describeStanding({ command, verdict, tests, excerpt }: Check, start: Check | undefined): string {
  const how = { passed: "passes", failed: "fails", timeout: "times out", missing: "cannot run" }[verdict];
  const then = start?.tests ? ` (at the start: ${describeCounts(start.tests)})` : "";
  const line = `${code(command)} ${how}${tests ? `: ${describeCounts(tests)}${then}` : ""}.`;
  return verdict === "passed" || !excerpt ? line : `${line}\n${showOutput(excerpt)}`;
}

export function showInterimChecks({ baseline }: Run, task: Task): Part {
  const atStart = ({ command }: Check): Check | undefined => baseline?.find((each) => each.command === command);
  const results = interimNotes.of(task).checks.map((check) => describeStanding(check, atStart(check)));
  return section("The checks, run after the last turn", paragraphs(...results));
}

/** A session remembers edits that a rewind has taken out. */
export function showRewind({ moves, iterations }: Run): Part {
  const move = moves.at(-1);
  if (move?.kind !== "rewind" || iterations.some(({ n, outcome }) => n > move.n && outcome)) return undefined;
  const state = move.of === undefined ? "another state" : move.of === 0 ? "the start" : `iteration ${move.of}`;
  return section(
    "The files have changed",
    `The user has put them back to ${state}. Go on from there, and read a file again before you edit it.`,
  );
}
