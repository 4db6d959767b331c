import { sep } from "node:path";
import { iterationCount, landedCount, type Run } from "../core/run.ts";
import { failedCheck, isActive, type Task } from "../core/task.ts";
import { oneLine, someOf } from "../core/text.ts";
import { dotted, duration, type Field, spending } from "./units.ts";

/** Where a person is, which decides how commands are spelled to them. */
export type Place = "shell" | "opencode";

export function spell(place: Place, command: "resume" | "hint" | "cancel" | "status"): string {
  if (place === "shell") return `ralph-loop ${command}`;
  return command === "cancel" ? "/cancel-ralph" : `/ralph-${command}`;
}

/** The run's story file, from the project's folder if it is in there. */
export function shownFile({ file, directory }: Run): string {
  return file.startsWith(directory + sep) ? file.slice(directory.length + 1) : file;
}

function doing(task: Task): string {
  if (task.retry?.until !== undefined) return "waiting for the provider";
  switch (task.step) {
    case "plan":
      return "planning";
    case "prepare":
      return "starting";
    case "work":
    case "checkpoint":
      if (task.stage !== "code") return task.stage === "tests" ? "writing tests" : "debugging";
      return task.findings ? "fixing" : "working";
    case "baseline":
    case "inspect":
    case "check":
      return "checking";
    case "review":
      return "reviewing";
    case "discard":
      return "giving up";
    default:
      return "landing";
  }
}

export function statusWords({ status, reason }: Run): string {
  return reason ? `${status} (${reason})` : status;
}

export function tasksDone(run: Run): string {
  return `${landedCount(run)}/${run.tasks.length} done`;
}

function checkState(run: Run, task: Task): Field {
  const checks = task.lastChecks.length > 0 ? task.lastChecks : (run.baseline ?? []);
  return checks.length > 0 && (failedCheck(checks) ? "check failing" : "check passing");
}

/** Where the run stands, in a few words. */
export function position(run: Run): string {
  const single = run.policy.claim === "promise";
  const active = run.tasks
    .filter(isActive)
    .map((task) => (single || task.role === "planner" ? doing(task) : `${oneLine(task.id, 24)} ${doing(task)}`));
  const state =
    run.status === "running"
      ? someOf(active, 2) || (run.tasks.some(({ unproven }) => unproven) && "checking")
      : statusWords(run);
  const planning = run.tasks[0]?.role === "planner";
  return dotted(single ? `#${iterationCount(run)}/${run.settings.max}` : !planning && tasksDone(run), state);
}

export function progressLine(run: Run, now: number): string {
  const [task] = run.tasks;
  const elapsedMs = run.elapsedMs + (run.status === "running" ? Math.max(0, now - run.updatedAt) : 0);
  return dotted(
    position(run),
    task && run.policy.claim === "promise" && checkState(run, task),
    spending(run),
    duration(elapsedMs),
  );
}
