import { readReply } from "../../core/review/reply.ts";
import type { ReviewResult } from "../../core/steps/review.ts";
import { type Evidence, findOldTree, reviewPrompt, reviewRole } from "../../prompts/reviewer.ts";
import type { ActionContext } from "../context.ts";
import { showChange } from "../evidence.ts";
import { reviewCopy } from "../review-copy.ts";
import { listNewTests, lookUpCitedTests } from "../test-facts.ts";
import { takeTurn } from "../turn.ts";

/** Characters of diff. */
const BUDGET = { change: 60_000, editedTests: 30_000 };

async function showWork({
  run,
  task,
  workspace,
  mask,
}: ActionContext): Promise<Pick<Evidence, "change" | "editedTests">> {
  const from = findOldTree(run, task);
  const to = task.files.tree;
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

export async function review(context: ActionContext): Promise<ReviewResult> {
  const { run, task, mask } = context;
  const work = await showWork(context);
  const { directory, restored } = await reviewCopy(context);
  const prompt = reviewPrompt(run, task, { ...work, restored, newTests: listNewTests(context).map(mask) });
  const result = await takeTurn(context, reviewRole(run), prompt, { directory, apart: restored.length > 0 });
  if (result.end.ended !== "replied") return result;
  return { ...result, citedTests: lookUpCitedTests(context, readReply(result.end.text).lines ?? []) };
}
