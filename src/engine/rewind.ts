// Works out the files of an earlier state, with all that other people have changed since. It touches no file.
import { listOwnChanges, type OwnChange } from "../core/rewind.ts";
import type { Iteration, Run } from "../core/run.ts";
import { type Comparisons, listPaths } from "./workspace.ts";

export interface Rewound {
  /** The state as the run had it, and the same with the later edits of others. */
  own: string;
  tree: string;
  /** Where those edits do not fit. With any, `tree` must not be used. */
  conflicts: string[];
}

/** The snapshot after the iteration, or at the start, and the index of the first change that came later. */
function findStateAfter(
  run: Run,
  changes: OwnChange[],
  iteration: Iteration | undefined,
): { own: string; index: number } {
  if (!iteration) return { own: run.base ?? "", index: 0 };
  const last = changes.findLastIndex(({ of }) => of === iteration.n);
  if (last >= 0) return { own: changes[last]?.after ?? "", index: last + 1 };
  // An attempt in a slot builds on the project as it was when its task began.
  const began = run.iterations.find(({ task }) => task === iteration.task)?.n ?? 0;
  return { own: iteration.after ?? "", index: changes.findLastIndex(({ n }) => n < began) + 1 };
}

/** The edits that the run did not make, each as the snapshots around it, from the change at `index` up to `now`. */
async function listOthersEdits(run: Run, snapshots: Comparisons, changes: OwnChange[], index: number, now: string) {
  const edits: [before: string, after: string][] = [];
  let reached = changes[index - 1]?.after ?? run.base ?? now;
  for (const { before, after, by, byOthers = [] } of changes.slice(index)) {
    let others = byOthers;
    if (by === "check") {
      // A person may have saved a file while the check ran. Only in the agent's own files is it taken for a formatter.
      const agents = new Set(listPaths(await snapshots.changes(run.base ?? before, before)));
      others = listPaths(await snapshots.changes(before, after)).filter((path) => !agents.has(path));
    }
    edits.push([reached, before], [before, await snapshots.take(before, after, others)]);
    reached = after;
  }
  edits.push([reached, now]);
  return edits.filter(([before, after]) => before !== after);
}

/** `now` is the project's present snapshot. Without an iteration, the start is meant. */
export async function computeRewind(
  run: Run,
  snapshots: Comparisons,
  iteration: Iteration | undefined,
  now: string,
): Promise<Rewound> {
  const changes = listOwnChanges(run);
  const { own, index } = findStateAfter(run, changes, iteration);
  let tree = own;
  for (const [before, after] of await listOthersEdits(run, snapshots, changes, index, now)) {
    const merged = await snapshots.merge(before, tree, after);
    if (merged.conflicts.length > 0) return { own, ...merged };
    tree = merged.tree;
  }
  return { own, tree, conflicts: [] };
}
