import type { Iteration, Run } from "../core/run.ts";
import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";

export type Finished = Iteration & { after: string };

/** The iteration that a person means by "3" or "#3". Its turn must have ended. */
export function findIteration(run: Run, typed: string): Finished {
  const finished = run.iterations.flatMap(({ after, ...iteration }) => (after ? [{ ...iteration, after }] : []));
  const found = finished.find(({ n }) => `${n}` === typed.replace(/^#/, ""));
  if (found) return found;
  const range =
    finished.length > 0 ? `Give a number from ${finished[0]?.n} to ${finished.at(-1)?.n}.` : "It has none yet.";
  const problem = typed ? `The run has no iteration "${toOneLine(typed, 20)}".` : "Which iteration?";
  throw new InputError(`${problem} ${range}`);
}
