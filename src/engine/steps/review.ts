import { type ReviewReply, readReply } from "../../core/review/reply.ts";
import { judgesCode, runsProbes } from "../../core/review/scope.ts";
import type { ReviewResult } from "../../core/steps/review.ts";
import { buildReviewPrompt, chooseReviewRole, findOldTree, type ReviewMaterial } from "../../prompts/reviewer.ts";
import type { ActionContext } from "../context.ts";
import { showChange } from "../evidence.ts";
import { prepareReviewCopy } from "../review-copy.ts";
import { openChecker } from "../run-checks.ts";
import { listNewTests, lookUpCitedTests } from "../test-facts.ts";
import { takeTurn } from "../turn.ts";

/** Characters of diff. */
const BUDGET = { change: 60_000, editedTests: 30_000 };
/** A reply that comes within this time leaves nothing to gain by copying early. */
const QUICK_REPLY_MS = 500;

async function showWork({
  run,
  task,
  workspace,
  mask,
}: ActionContext): Promise<Pick<ReviewMaterial, "change" | "editedTests">> {
  const from = findOldTree(run, task);
  const to = task.files.tree;
  const changes = task.stage === "diagnosis" ? [] : await workspace.changes(from, to);
  const mayBeRenamed = ["added", "deleted"].every((status) => changes.some((change) => change.status === status));
  const renames = mayBeRenamed ? await workspace.renames(from, to) : new Map<string, string>();
  const vacated = new Set(renames.values());
  const edited = new Set([...task.files.editedTests, ...task.proof.findings.map(({ file }) => file)]);
  const isEditedTest = (path: string): boolean => edited.has(path) || edited.has(renames.get(path) ?? path);
  const comparison = { workspace, mask, from, to, renames };
  const shown = changes.filter(({ path }) => !vacated.has(path));
  const tests = shown.filter(({ path }) => isEditedTest(path));
  const others = shown.filter(({ path }) => !isEditedTest(path));
  const [change, editedTests] = await Promise.all([
    showChange(comparison, others, BUDGET.change),
    showChange(comparison, tests, BUDGET.editedTests),
  ]);
  return { change, editedTests };
}

/** Makes the first copy for probes while the reviewer reads. If that fails, the probes meet the error and report it. */
async function prepareForProbes(context: ActionContext, replied: AbortSignal): Promise<void> {
  const { run, task, copy, agent, clock } = context;
  // The turn of a reviewer that can write is watched through the same working copy.
  if (!runsProbes(run) || !judgesCode(run, task) || copy.hasScratch() || agent.readerCanWrite?.(chooseReviewRole(run)))
    return;
  await clock.sleep(QUICK_REPLY_MS, replied);
  if (replied.aborted) return;
  const { ports } = openChecker(context);
  await ports.copyToScratch(task.files.tree, []).catch(() => undefined);
}

export async function review(context: ActionContext): Promise<ReviewResult> {
  const { run, task, mask } = context;
  const work = await showWork(context);
  const { directory, restored } = await prepareReviewCopy(context);
  const prompt = buildReviewPrompt(run, task, { ...work, restored, newTests: listNewTests(context).map(mask) });
  const replied = new AbortController();
  const unneeded = new AbortController();
  const signal = AbortSignal.any([context.signal, unneeded.signal]);
  const preparing = prepareForProbes({ ...context, signal }, replied.signal);
  let reply: ReviewReply | undefined;
  try {
    const result = await takeTurn(context, chooseReviewRole(run), prompt, { directory, apart: restored.length > 0 });
    reply = result.end.ended === "replied" ? readReply(result.end.text) : undefined;
    return { ...result, citedTests: lookUpCitedTests(context, reply?.lines ?? []) };
  } finally {
    replied.abort();
    if (!reply?.probes.length) unneeded.abort();
    await preparing;
  }
}
