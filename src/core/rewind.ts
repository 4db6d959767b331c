// The changes that a run has made to the project's files, and what a rewind means for the task at work.
import { leave } from "./advance.ts";
import type { Event } from "./events.ts";
import { type Iteration, type Move, noteMove, type Run } from "./run.ts";
import { forgetVerdicts, isActive, isPastInspection, type Task } from "./task.ts";

/** One change that the run made to the project's files. What lies between two of them is somebody else's. */
export interface OwnChange {
  before: string;
  after: string;
  /** It came with this iteration, or after it. */
  n: number;
  by: "turn" | "check" | Move["kind"];
  /** The iteration whose result it is. */
  of?: number | undefined;
  /** The paths in it that somebody else wrote. */
  byOthers?: readonly string[];
}

function listIterationChanges({ n, before, after, byOthers, rewrites }: Iteration): OwnChange[] {
  if (!after) return [];
  const byChecks = rewrites.map((rewrite): OwnChange => ({ ...rewrite, n, by: "check", of: n }));
  return [{ before, after, n, by: "turn", of: n, byOthers }, ...byChecks];
}

/** In the order in which they were made. Work in a slot reaches the project only when it lands. */
export function listOwnChanges(run: Run): OwnChange[] {
  const inSlots = new Set(run.tasks.filter(({ slot }) => slot !== undefined).map(({ id }) => id));
  // The task of the last tries has left the run if none of them was kept.
  const inProject = run.policy.makesTries ? [] : run.iterations.filter(({ task }) => !inSlots.has(task));
  const moves = run.moves.map(
    ({ kind, of, ...move }): OwnChange => ({ ...move, by: kind, of: kind === "landing" ? of : undefined }),
  );
  const changes = [...inProject.flatMap(listIterationChanges), ...moves];
  return changes.sort((a, b) => a.n - b.n);
}

export const findTaskInProject = ({ tasks }: Run): Task | undefined =>
  tasks.find((task) => isActive(task) && task.slot === undefined && task.files.tree !== "" && task.step !== "discard");

export const findLastRewind = ({ moves }: Run): Move | undefined => moves.findLast(({ kind }) => kind === "rewind");

/** The earlier state becomes the task's own work again. Taken for the user's edit, it would escape the proof. */
export function onRewound(run: Run, { n, from, tree, taskTree }: Extract<Event, { type: "rewind" }>): void {
  const task = taskTree === undefined ? undefined : findTaskInProject(run);
  noteMove(run, { kind: "rewind", before: from, after: tree, of: n, taskTree: task?.files.tree });
  run.undoneTree = tree;
  if (!task || !taskTree) return;
  task.files.tree = taskTree;
  task.effort.setback = undefined;
  task.verdicts.lastChecks = [];
  task.proof.findings = [];
  task.notes = {};
  if (!isPastInspection(task) || task.stage === "diagnosis") return;
  forgetVerdicts(task);
  leave(run, task, "resume", "gatesChanged");
}
