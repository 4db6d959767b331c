// Gathers what a run's report is made from, and stores it.

import { existsSync } from "node:fs";
import { readText, replaceFile } from "../adapters/disk/files.ts";
import { openSecrets } from "../adapters/disk/known-secrets.ts";
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { openKeeper } from "../adapters/keep/keeper.ts";
import { getReportFile, getRunFolder, getTotalFile } from "../adapters/store/runs.ts";
import { readSecretHashes } from "../adapters/store/secret-hashes.ts";
import { getCheckout } from "../core/checkout.ts";
import { findLatestTree, type Run } from "../core/run.ts";
import { type Total, totalSchema } from "../formats/total.ts";
import { SetupError } from "../lib/errors.ts";
import { parseJson } from "../lib/json.ts";
import { openRunWorkspace } from "../lifecycle/open.ts";
import type { Reader } from "../views/next.ts";
import { buildReport, type Report, type ReportOptions } from "../views/report/data.ts";
import { renderTerminalReport } from "../views/report/terminal.ts";
import { findFate } from "./fate.ts";
import { sumInParts, sumSnapshots } from "./total.ts";

export const readStoredTotal = (run: Run): Total | undefined => parseJson(totalSchema, readText(getTotalFile(run)));

/** For a terminal. Without a `mask`, the secrets that are known are those of the environment. */
export function renderRunReport(run: Run, options: Partial<ReportOptions> = {}): string {
  const { mask = openSecrets(run.directory).mask } = options;
  const kept = openKeeper(getRunFolder(run)).list();
  return renderTerminalReport(
    buildReport(run, { place: "shell", total: readStoredTotal(run), kept, ...options, mask }),
  );
}

/** The report's file is written last, as its presence marks the run as closed. */
export function writeReport(run: Run, total: Total | undefined, text = renderRunReport(run, { total })): void {
  if (total) replaceFile(getTotalFile(run), JSON.stringify(total), false);
  replaceFile(getReportFile(run), `${text}\n`);
}

/** A run's snapshots, and a mask for its secrets, for a command that only reads. */
export interface OpenedRun {
  /** Absent if the run has no snapshot yet, or its folder is gone. */
  workspace: GitWorkspace | undefined;
  mask(text: string): string;
}

export async function prepareReading(run: Run): Promise<OpenedRun> {
  const directory = [run.directory, getCheckout(run)].find(existsSync);
  const workspace =
    run.base && directory && (run.worktree || existsSync(run.workdir)) ? await openRunWorkspace(run) : undefined;
  const secrets = openSecrets(directory ?? "", { workspace, hashes: readSecretHashes(run) });
  if (directory) await secrets.refresh();
  return { workspace, mask: secrets.mask };
}

/** For a `catch`: snapshots borrow from the user's repository, which may have been pruned or replaced since. */
export function ignoreUnreadable(error: unknown): undefined {
  if (error instanceof SetupError) return undefined;
  throw error;
}

/**
 * A run that is going, or that an earlier release stored, has no stored total, so one is made from its snapshots. One
 * is also made if the report is `about` another snapshot than the last.
 */
export async function gatherReport(
  run: Run,
  { workspace, mask }: OpenedRun,
  options: Reader,
  about?: string,
): Promise<{ report: Report; total: Total | undefined }> {
  const stored = readStoredTotal(run);
  const tree = about ?? findLatestTree(run);
  const isNeeded = workspace && tree && (about || !stored);
  const makeTotal = about ? sumSnapshots : sumInParts;
  const made = isNeeded ? await makeTotal(run, workspace, tree).catch(ignoreUnreadable) : undefined;
  const total =
    made && stored
      ? { ...stored, changes: made.changes, dependencies: made.dependencies, unproven: undefined }
      : (stored ?? made);
  const kept = openKeeper(getRunFolder(run)).list();
  const fate = options.inPullRequest ? undefined : await findFate(run, workspace, total).catch(ignoreUnreadable);
  return { report: buildReport(run, { ...options, total, fate, kept, mask }), total };
}
