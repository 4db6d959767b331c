import { end } from "./end.ts";
import {
  attemptLimit,
  iterationCount,
  iterationSchema,
  iterationsLeft,
  landedCount,
  openIteration,
  type Run,
  stop,
} from "./run.ts";
import { giveUp } from "./setbacks.ts";
import { inheritChecks, isActive, type Task } from "./task.ts";

function blockDependents(run: Run): void {
  const lost = run.tasks.filter((task) => task.step === "failed").map((task) => task.id);
  // The list grows as it is walked, which reaches dependents of dependents.
  for (const id of lost) {
    for (const task of run.tasks) {
      if (task.step !== "waiting" || !task.dependsOn.includes(id)) continue;
      Object.assign(task, { step: "blocked", cause: `needs ${id}` });
      lost.push(task.id);
    }
  }
}

function startTasks(run: Run): void {
  const active = run.tasks.filter(isActive);
  // A task that works in the project itself has it to itself.
  const isFull = (): boolean => active.length >= run.settings.parallel || active.some(({ slot }) => slot === undefined);
  if (isFull()) return;
  const unfinished = new Set(run.tasks.filter((task) => task.step !== "done").map((task) => task.id));
  for (const task of run.tasks) {
    if (isFull()) return;
    if (task.step !== "waiting" || task.dependsOn.some((id) => unfinished.has(id))) continue;
    if (task.role === "merger") {
      if (run.tasks.some((other) => other !== task && (other.step === "waiting" || isActive(other)))) continue;
      const built = run.tasks.filter((other) => other.step === "done");
      if (built.length === 0) {
        Object.assign(task, { step: "blocked", cause: "nothing was built" });
        continue;
      }
      const passed = run.baseline?.filter(
        ({ command, verdict }) => command === run.policy.suite && verdict === "passed",
      );
      inheritChecks(task, [...built, { checks: passed?.map(({ command }) => command) ?? [] }]);
    } else if (task.role === "worker" && run.settings.parallel > 1) {
      const taken = new Set(active.map((other) => other.slot));
      task.slot = Array.from({ length: run.settings.parallel }, (_, slot) => slot).find((slot) => !taken.has(slot));
    }
    task.landedBefore = landedCount(run);
    task.step = task.role === "planner" ? "plan" : "prepare";
    active.push(task);
  }
}

function needsIteration(run: Run, task: Task): boolean {
  return task.step === "work" && task.stage === "code" && !task.stale && !openIteration(run, task);
}

function startIterations(run: Run): void {
  for (const task of run.tasks) {
    if (!needsIteration(run, task) || task.retry?.until !== undefined) continue;
    if (task.attempts >= attemptLimit(run, task)) giveUp(task, task.setback?.summary ?? "no attempts left");
    else if (iterationsLeft(run) > 0) {
      const n = (run.iterations.at(-1)?.n ?? run.earlierIterations) + 1;
      run.iterations.push(iterationSchema.parse({ n, task: task.id, startedAt: run.updatedAt, before: task.tree }));
    }
  }
}

/** Merges are serial: one accepted task at a time goes through merge, check and land. */
function startMerge(run: Run): void {
  const accepted = run.tasks.filter((task) => isActive(task) && task.accepted);
  const [first] = accepted;
  if (first && accepted.every((task) => task.step === "queued")) first.step = "merge";
}

/** Starts what can start, and stops the run when nothing can. */
export function schedule(run: Run): void {
  blockDependents(run);
  const halted = run.policy.stopOnFailure && run.tasks.some((task) => task.step === "failed");
  if (!halted && iterationsLeft(run) > 0) startTasks(run);
  startIterations(run);
  startMerge(run);

  const active = run.tasks.filter(isActive);
  if (active.length === 0 && (halted || !run.tasks.some((task) => task.step === "waiting"))) end(run);
  else if (iterationsLeft(run) === 0 && active.every((task) => needsIteration(run, task))) {
    const count = iterationCount(run);
    stop(run, "max_reached", count === 1 ? "used its one iteration" : `used all ${count} iterations`);
  }
}
