// What `inspect` adds for a run with a number as its goal.
import { putBackHeld } from "../checks/metric/held.ts";
import { type Metric, ONLY_MEASURE } from "../core/metric.ts";
import type { Inspection } from "../core/steps/inspect.ts";
import type { Setback } from "../core/task.ts";
import { listSome } from "../lib/text.ts";
import type { ActionContext } from "./context.ts";
import { makeClaim, recallOrRead } from "./proof.ts";
import { listPaths } from "./workspace.ts";

/**
 * Takes the turn's edits to the measure out of the files, so that they cannot land beside a true gain. `.gitignore`
 * keeps its edit, as the output of the worker's own measuring may lie behind it.
 */
export async function putBackMeasure(context: ActionContext, { held }: Metric): Promise<Inspection["heldBack"]> {
  const { task, workspace, copy } = context;
  const { base, tree } = task.files;
  const asHeld = await putBackHeld(workspace, held, tree, base);
  if (asHeld === tree) return undefined;
  const paths = listPaths(await workspace.changes(tree, asHeld)).filter((path) => !path.endsWith(".gitignore"));
  if (paths.length === 0) return undefined;
  const { tree: before } = await copy.snapshot();
  const after = await workspace.take(before, asHeld, paths);
  await copy.restore(after);
  return { paths, before, after };
}

/** Why a try need not be checked or measured at all. */
export async function refuseTry(
  context: ActionContext,
  { tree, changed, heldBack }: Inspection,
): Promise<Setback | undefined> {
  if (changed.length === 0 && heldBack)
    return {
      outcome: "refused",
      kind: ONLY_MEASURE,
      summary: `changed only the measure itself (${listSome(heldBack.paths, 2)})`,
      text: "",
    };
  if (changed.length === 0) return { outcome: "no_gain", summary: "changed no file", text: "" };
  // Such a test raises coverage and shows nothing, whatever reason the worker declares for it.
  const { findings } = await recallOrRead(context, makeClaim(context, tree));
  const empty = findings.filter(({ kind, answeredBy }) => kind === "empty-test" && !answeredBy);
  if (empty.length === 0) return undefined;
  const summary = `added a test that asserts nothing (${listSome([...new Set(empty.map(({ file }) => file))], 2)})`;
  return { outcome: "refused", summary, text: context.mask(empty.map(({ message }) => message).join("\n")) };
}
