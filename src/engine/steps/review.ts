import type { TurnResult } from "../../core/turn-result.ts";
import { type Evidence, judgesWhole, reviewPrompt, reviewRole } from "../../prompts/reviewer.ts";
import type { ActionContext } from "../context.ts";
import { showChange } from "../evidence.ts";
import { reviewCopy } from "../review-copy.ts";
import { takeTurn } from "../turn.ts";

/** Characters of diff. */
const BUDGET = { change: 60_000, editedTests: 30_000 };

async function evidenceOf({ run, task, workspace, mask }: ActionContext): Promise<Omit<Evidence, "restored">> {
  const [from, to] = [(judgesWhole(run, task) && run.base) || task.files.base, task.files.tree];
  const changes = task.stage === "diagnosis" ? [] : await workspace.changes(from, to);
  const mayBeRenamed = ["added", "deleted"].every((status) => changes.some((change) => change.status === status));
  const renames = mayBeRenamed ? await workspace.renames(from, to) : new Map<string, string>();
  const [vacated, edited] = [
    new Set(renames.values()),
    new Set([...task.files.editedTests, ...task.proof.findings.map(({ file }) => file)]),
  ];
  const isEditedTest = (path: string): boolean => edited.has(path) || edited.has(renames.get(path) ?? path);
  const comparison = { workspace, mask, from, to, renames };
  const part = (tests: boolean) => changes.filter(({ path }) => !vacated.has(path) && isEditedTest(path) === tests);
  const [change, editedTests] = await Promise.all([
    showChange(comparison, part(false), BUDGET.change),
    showChange(comparison, part(true), BUDGET.editedTests),
  ]);
  return { change, editedTests };
}

export async function review(context: ActionContext): Promise<TurnResult> {
  const { run, task } = context;
  const evidence = await evidenceOf(context);
  const { directory, restored } = await reviewCopy(context);
  return takeTurn(context, reviewRole(run), reviewPrompt(run, task, { ...evidence, restored }), {
    directory,
    apart: restored.length > 0,
  });
}
