import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import type { Role } from "../core/turn.ts";
import { debuggerPrompt } from "./debugger.ts";
import { testerPrompt } from "./tester.ts";
import { tryPrompt } from "./try.ts";
import { workerPrompt } from "./worker.ts";

/** Who takes the work step at the task's stage. */
export function workRole(task: Task): Role {
  return task.stage === "tests" ? "tester" : task.stage === "diagnosis" ? "debugger" : task.role;
}

export function workPrompt(run: Run, task: Task, recalled?: string): string {
  if (run.policy.makesTries) return tryPrompt(run, task);
  if (task.stage === "tests") return testerPrompt(run, task);
  return task.stage === "diagnosis" ? debuggerPrompt(run, task) : workerPrompt(run, task, recalled);
}
