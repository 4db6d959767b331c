import type { Held } from "../checks/metric/kept.ts";
import { describeUntested, listCommands, listStartChecks } from "../core/checks.ts";
import type { Run } from "../core/run.ts";
import { getSandboxMode, isConfined } from "../core/settings.ts";
import { isActive, union } from "../core/task.ts";
import { toOneLine, toPrintable } from "../lib/text.ts";
import { loadMode } from "../lifecycle/open.ts";
import { previewHeld } from "../lifecycle/preview-held.ts";
import { findNoSandbox } from "../lifecycle/probes.ts";
import { refuseUncommittedChecks } from "../lifecycle/uncommitted-checks.ts";
import { buildTryPrompt } from "../prompts/try.ts";
import { buildWorkPrompt } from "../prompts/work.ts";
import { describeHolding } from "../views/metric.ts";
import { describeNoSandbox } from "../views/probes.ts";
import { describeSettings } from "../views/settings.ts";
import { joinLines, joinWithDots, layOutTable } from "../views/units.ts";
import type { Reply } from "./command.ts";

const LISTED = 50;

/** The prompt that the run would send next. */
async function previewPrompt(run: Run, held: Held | undefined): Promise<string> {
  const task = run.tasks.find(isActive) ?? run.tasks.find(({ step }) => step === "waiting");
  if (!task) return "";
  if (held) return buildTryPrompt(run, task, held);
  const preview = await (await loadMode(run)).preview?.(run, task);
  return task.role === "planner" ? (preview ?? "") : buildWorkPrompt(run, task, preview);
}

/** What a run would do. Nothing is written or sent, and nothing of the project is run. */
export async function previewRun(planned: Run): Promise<Reply> {
  const run = { ...planned, noSandbox: await findNoSandbox(planned) };
  if (run.settings.worktree && !run.worktree)
    await (await import("../lifecycle/worktree.ts")).requireRepository(run.directory);
  if (run.status === "running" && !run.baseline) await refuseUncommittedChecks(run);
  const held = run.metric?.held ?? (await previewHeld(run));
  const prompt = await previewPrompt(run, held);
  const warnings = union(run.warnings, [describeUntested(run) ?? []].flat());
  const order = run.mode === "loop" ? [] : run.tasks.filter(({ step, role }) => step !== "done" && role !== "planner");
  const rows = order
    .slice(0, LISTED)
    .map(({ id, title, checks }, index) => [
      ` ${index + 1}.`,
      toOneLine(id, 30),
      toOneLine(title, 60),
      toOneLine(checks.join(", "), 60),
    ]);
  const summary = joinLines(
    joinWithDots("Dry run, nothing started", describeSettings(run)),
    held && describeHolding(run, held),
    describeNoSandbox(run),
    run.policy.reading,
    ...warnings,
    rows.length > 0 && `Order:\n${layOutTable(rows)}`,
    order.length > LISTED && ` and ${order.length - LISTED} more`,
  );
  return {
    text: `${toPrintable(summary)}\n\n${toPrintable(prompt)}`,
    json: {
      dryRun: true,
      mode: run.mode,
      // `confined` tells our sandbox from Codex's own, as both are named workspace-write.
      settings: { ...run.settings, sandbox: getSandboxMode(run.settings), confined: isConfined(run.settings) },
      order: order.map(({ id }) => id),
      prompt,
      checks: listCommands(listStartChecks(run)),
      held: held?.paths ?? null,
      warnings,
      reading: run.policy.reading ?? null,
      noSandbox: run.noSandbox ?? null,
    },
  };
}
