import type { Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import type { Role } from "../core/turn.ts";
import { buildDebuggerPrompt } from "./debugger.ts";
import { buildTesterPrompt } from "./tester.ts";
import { buildTryPrompt } from "./try.ts";
import { buildWorkerPrompt } from "./worker.ts";

/** Who takes the work step at the task's stage. */
export function chooseWorkRole(task: Task): Role {
  if (task.stage === "tests") return "tester";
  return task.stage === "diagnosis" ? "debugger" : task.role;
}

export function buildWorkPrompt(run: Run, task: Task, recalled?: string): string {
  if (run.policy.makesTries) return buildTryPrompt(run, task);
  if (task.stage === "tests") return buildTesterPrompt(run, task);
  return task.stage === "diagnosis" ? buildDebuggerPrompt(run, task) : buildWorkerPrompt(run, task, recalled);
}
