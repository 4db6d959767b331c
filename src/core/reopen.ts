// A hint opens a run that has ended for good.

import { createMasker } from "../lib/masker.ts";
import { toOneLine } from "../lib/text.ts";
import { findLastLanded, type Run } from "./run.ts";
import { newTask, restartTask } from "./task.ts";

/** What was given up, or could not start, gets new attempts. */
export function reopen(run: Run): void {
  run.final = false;
  run.tasks = run.tasks.map((task) => (task.step === "failed" || task.step === "blocked" ? restartTask(task) : task));
}

/** With nothing else left to do, the hint is a task of its own. It goes first, where a loop has its task. */
export function addFollowUp(run: Run, hint: string): void {
  const last = findLastLanded(run);
  const id = `follow-up-${run.tasks.filter(({ followUp }) => followUp).length + 1}`;
  // A loop is held to all that has changed since its last verdict, whoever changed it.
  const files = last && !run.policy.ownsCheckout ? { base: last.files.tree, tree: last.files.tree } : {};
  const turn = { session: last?.turn.session, model: last?.turn.model };
  // The hint is masked before it is cut, as half a secret cannot be told by its form.
  const title = toOneLine(createMasker().mask(hint), 80);
  run.tasks.unshift(newTask({ id, title, text: hint, followUp: true, turn, files }));
}
