// The commands that say what a run has done.

import { existsSync } from "node:fs";
import { readText } from "../adapters/disk/files.ts";
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { findNearestProject, getReportFile, listRunKeys } from "../adapters/store/runs.ts";
import { sumChanges } from "../core/change.ts";
import { findLatestTree, type Run } from "../core/run.ts";
import { splitOffUnproven, withoutOthersFiles } from "../engine/own-work.ts";
import { buildState } from "../formats/state-file.ts";
import { InputError } from "../lib/errors.ts";
import { toPrintable } from "../lib/text.ts";
import { requireRun } from "../lifecycle/find.ts";
import { openRunWorkspace } from "../lifecycle/open.ts";
import { gatherDetails } from "../report/details.ts";
import { gatherReport, prepareReading } from "../report/report.ts";
import { cleanTexts, mapTexts } from "../views/inert.ts";
import { renderIteration } from "../views/iteration.ts";
import { toProofData } from "../views/proof.ts";
import { hasChangedSince } from "../views/report/fate.ts";
import { renderMarkdownReport } from "../views/report/markdown.ts";
import { headUnproven } from "../views/report/subject.ts";
import { renderTerminalReport } from "../views/report/terminal.ts";
import { describeChangeSize, joinLines, tabulateFiles } from "../views/units.ts";
import { describeTaskResult } from "../views/verdict.ts";
import type { Handler } from "./command.ts";
import { findIteration } from "./iteration-number.ts";

const DIFF_LIMIT = 64 << 20;
const NO_CHANGES = "No changes.";

/** The fields of `report --json` that are the record's own values. */
function pickRecordedFields(run: Run): object {
  const history = run.iterations.map(({ n, task, outcome, summary, stat, usage, undone }) => ({
    n,
    task,
    outcome,
    summary,
    ...stat,
    ...usage,
    undone: Boolean(undone),
  }));
  const results = run.tasks.map((task) => ({
    id: task.id,
    title: task.title,
    result: describeTaskResult(task),
    attempts: task.effort.attempts,
    commit: task.commit,
    patch: task.patch,
  }));
  return {
    ...buildState(run),
    history,
    results,
    proof: toProofData(run),
    models: run.models,
    approvals: run.approvals,
  };
}

export const showReport: Handler = async ({ text, options: { run: id, markdown, html } }, host) => {
  if (markdown && html) throw new InputError("--markdown and --html exclude each other. Give one.");
  const run = await requireRun(host, text || id);
  const reading = await prepareReading(run);
  const isLatest = listRunKeys(findNearestProject(host.directory))[0]?.id === run.id;
  const namesRun = !isLatest || markdown || html !== undefined;
  const { report: summary, total } = await gatherReport(run, reading, { place: host.place, namesRun });
  const shown = renderTerminalReport(summary);
  const stored = hasChangedSince(summary.fate) ? shown : (readText(getReportFile(run))?.trimEnd() ?? shown);
  const { requirements } = summary;
  const json = {
    ...mapTexts(pickRecordedFields(run), reading.mask),
    requirements,
    report: cleanTexts(stored, reading.mask),
    summary,
  };
  if (markdown) {
    const rendered = renderMarkdownReport(summary);
    return { text: rendered, json: { ...json, markdown: rendered } };
  }
  if (html === undefined) return { text: shown, json };
  const { writePage } = await import("../report/page.ts");
  const file = await writePage({ run, summary, total, reading }, html, host);
  return { text: toPrintable(`Wrote ${file}`), json: { ...json, html: file } };
};

export const showIteration: Handler = async ({ text, options }, host) => {
  const run = await requireRun(host, options.run);
  const [detail] = await gatherDetails(run, [findIteration(run, text)], await prepareReading(run));
  const canRewind = !run.worktree || existsSync(run.worktree.top);
  return { text: detail ? renderIteration(detail, canRewind) : "", json: { runId: run.id, ...detail } };
};

async function readChange(workspace: GitWorkspace, from: string, to: string, isStat: boolean | undefined) {
  const files = await workspace.changesWithRenames(from, to);
  if (isStat) {
    const stat = sumChanges(files);
    return {
      text: stat.files > 0 ? joinLines(tabulateFiles(files), describeChangeSize(stat)) : NO_CHANGES,
      json: { files, stat },
    };
  }
  const patch = await workspace.diff(from, to, DIFF_LIMIT);
  return { text: toPrintable(patch) || NO_CHANGES, json: { files, diff: patch } };
}

export const showDiff: Handler = async ({ text, options }, host) => {
  const run = await requireRun(host, options.run);
  const { before, after } = text ? findIteration(run, text) : { before: run.base, after: findLatestTree(run) };
  if (!before || !after) {
    const empty = options.stat ? { stat: sumChanges([]) } : { diff: "" };
    return { text: NO_CHANGES, json: { runId: run.id, files: [], ...empty } };
  }
  const workspace = await openRunWorkspace(run);
  const readUpTo = async (tree: string) =>
    readChange(workspace, before, text ? tree : await withoutOthersFiles(run, workspace, tree), options.stat);
  const whole = await readUpTo(after);
  const { tree, unproven } = text ? { tree: after } : await splitOffUnproven(run, workspace, after);
  if (!unproven) return { text: whole.text, json: { runId: run.id, ...whole.json } };
  const work = await readUpTo(tree);
  const rest = await readChange(workspace, unproven.from, unproven.to, options.stat);
  return {
    text: joinLines("Work to merge:", work.text, `\n${headUnproven(unproven.task)}:`, rest.text),
    json: { runId: run.id, ...whole.json, toMerge: work.json, unproven: { task: unproven.task, ...rest.json } },
  };
};
