import { oneLine, plural, someOf } from "../lib/text.ts";
import { needsNoJudge } from "./merging.ts";
import { landedChecks, lastLanded, type Run, stop } from "./run.ts";
import type { Task } from "./task.ts";

/** A later task may have broken an earlier one, and a person may have changed the files since the last one landed. */
function unprovenChecks(run: Run, last: Task): string[] {
  const all = landedChecks(run);
  return last.stale ? all : all.filter((command) => !last.checks.includes(command));
}

/** The first task that landed, in this run or an earlier one, and whose check fails on the final files. */
export function brokenTask(run: Run): Pick<Task, "id" | "regressed"> | undefined {
  return [...run.unconfirmed, ...run.tasks].find(({ regressed }) => regressed);
}

export function onRechecked(run: Run, last: Task, failing: readonly string[]): void {
  last.landing.unproven = [];
  for (const task of run.tasks.filter(({ step }) => step === "done"))
    task.regressed = failing.find(
      (command) => task.checks.includes(command) && !task.landing.inherited.includes(command),
    );
  for (const earlier of run.unconfirmed)
    earlier.regressed = failing.find((command) => earlier.checks.includes(command));
  // A check that two tasks share may count as inherited for both.
  if (!brokenTask(run)) last.regressed = failing[0];
}

function shortfall(run: Run): string | undefined {
  const left = run.tasks.filter(({ step }) => step !== "done").map(({ id }) => id);
  if (left.length > 0) return `${plural(left.length, "task")} not finished: ${someOf(left)}`;
  const broken = brokenTask(run);
  return broken && `\`${oneLine(broken.regressed ?? "", 80)}\` passed for ${broken.id}, but fails on the final files`;
}

/** With no task left to work on: has every check proven on the final files, and then ends the run. */
export function end(run: Run): void {
  const last = lastLanded(run);
  if (last) last.landing.unproven ??= unprovenChecks(run, last);
  if (last?.landing.unproven?.length) return;
  const detail = shortfall(run);
  const judged = run.tasks.filter((task) => !needsNoJudge(run, task));
  if (detail) stop(run, "failed", detail);
  else stop(run, judged.length > 0 && judged.every((task) => task.verdicts.reviewed) ? "approved" : "completed");
  run.final = true;
}
