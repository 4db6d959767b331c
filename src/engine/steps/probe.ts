import { type ProbeRequest, runProbes } from "../../checks/probes.ts";
import { runsProbes } from "../../core/review/scope.ts";
import type { ProbeResult } from "../../core/steps/probe.ts";
import { findOldTree } from "../../prompts/reviewer.ts";
import type { ActionContext } from "../context.ts";
import { openChecker } from "../run-checks.ts";

async function runOnTask(context: ActionContext, probes: ProbeRequest["probes"]): Promise<ProbeResult> {
  const { run, task, copy, probeShell, secrets } = context;
  const [overlay] = await Promise.all([copy.localChanges(), secrets.refresh()]);
  const request = { probes, overlay, oldTree: findOldTree(run, task), newTree: task.files.tree };
  return { kind: "probed", probes: await runProbes(openChecker(context).ports, probeShell, request) };
}

export async function probe(context: ActionContext): Promise<ProbeResult> {
  const { run, task } = context;
  // A run may have been resumed without probes.
  return runsProbes(run) ? runOnTask(context, task.review.hearing.waiting) : { kind: "probed", probes: [] };
}

export const reproduce = (context: ActionContext): Promise<ProbeResult> =>
  runOnTask(context, context.task.review.reproductions);
