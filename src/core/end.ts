import { decideVerdict } from "../checks/verdict.ts";
import { listSome, pluralize, toOneLine } from "../lib/text.ts";
import { isEnough, listCommands, listFinalChecks } from "./checks.ts";
import { pauseForSetAside } from "./ladder.ts";
import { needsNoJudge } from "./merging.ts";
import { findLastLanded, type Run, stop } from "./run.ts";
import type { Task } from "./task.ts";

/** A later task may have broken an earlier one, and a person may have changed the files since the last one landed. */
function listUnprovenChecks(run: Run, last: Task): string[] {
  const all = listCommands(listFinalChecks(run));
  const verdict = decideVerdict(all, last.stale ? [] : last.verdicts.lastChecks, last.files.tree);
  if (isEnough(run, verdict)) return [];
  return verdict.kind === "incomplete" ? verdict.commands : all;
}

/** The first task that landed, in this run or an earlier one, and whose check fails on the final files. */
export function findBrokenTask(run: Run): Pick<Task, "id" | "regressed"> | undefined {
  return [...run.unconfirmed, ...run.tasks].find(({ regressed }) => regressed);
}

function describeShortfall(run: Run): string | undefined {
  const left = run.tasks.filter(({ step }) => step !== "done").map(({ id }) => id);
  if (left.length > 0) return `${pluralize(left.length, "task")} not finished: ${listSome(left)}`;
  const broken = findBrokenTask(run);
  if (broken)
    return `\`${toOneLine(broken.regressed ?? "", 80)}\` passed for ${broken.id}, but fails on the final files`;
  const { guessedAway } = run.policy;
  return guessedAway && `every story that was read is built, but a guess left out ${guessedAway}`;
}

/** For a run with no task left to work on. Ends it, once `recheck` has run the checks that lack evidence on the final files. */
export function end(run: Run): void {
  const last = findLastLanded(run);
  if (last) last.landing.unproven ??= listUnprovenChecks(run, last);
  if (last?.landing.unproven?.length) return;
  pauseForSetAside(run);
  if (run.status === "paused") return;
  const detail = describeShortfall(run);
  const judged = run.tasks.filter((task) => !needsNoJudge(run, task));
  const isApproved = judged.length > 0 && judged.every((task) => task.verdicts.reviewed);
  if (detail) stop(run, "failed", detail);
  else stop(run, isApproved ? "approved" : "completed");
  run.final = true;
}
