// Gathers what the report's page shows, and writes it. Only `report --html` loads this, and with it the libraries.
import { homedir } from "node:os";
import { replaceFile } from "../adapters/disk/files.ts";
import { resolveProjectPath } from "../adapters/disk/paths.ts";
import { openTestRuns } from "../adapters/store/store.ts";
import { nameRun } from "../checks/checker.ts";
import type { Check } from "../checks/result.ts";
import { listCommands } from "../core/checks.ts";
import type { Run } from "../core/run.ts";
import { union } from "../core/task.ts";
import type { Total } from "../formats/total.ts";
import { getErrorCode, InputError } from "../lib/errors.ts";
import type { Host } from "../lifecycle/host.ts";
import { cleanTexts, withoutHome } from "../views/inert.ts";
import type { ShownIteration } from "../views/page/iterations.ts";
import { renderPage } from "../views/page/page.ts";
import type { TestLists } from "../views/page/tests.ts";
import { listLatestChecks, listStandingTasks } from "../views/proof.ts";
import type { Report } from "../views/report/data.ts";
import { gatherDetails } from "./details.ts";
import { type Reads, readFileDiffs } from "./diffs.ts";
import type { OpenedRun } from "./report.ts";

const MOST_ITERATIONS = 1000;
const MOST_CHECKS = 30;
/** The limits on reading the whole change's patches: calls of git, and bytes. */
const WHOLE: Reads = { reads: 8, bytes: 4 << 20 };
/** The iterations' diffs share so many bytes. */
const ITERATIONS_BYTES = 32 << 20;

interface Gathered {
  run: Run;
  summary: Report;
  total: Total | undefined;
  reading: OpenedRun;
}

async function readDiff(reading: OpenedRun, from: string, to: string, reads: Reads, command: string) {
  const files = await readFileDiffs(reading, from, to, reads);
  return files && { files, command };
}

async function gatherIterations({ run, summary, reading }: Gathered): Promise<ShownIteration[]> {
  const iterations = run.iterations.slice(-MOST_ITERATIONS);
  const rows = summary.iterations.slice(-MOST_ITERATIONS);
  const reads = { reads: 3, bytes: Math.min(WHOLE.bytes, Math.floor(ITERATIONS_BYTES / iterations.length)) };
  // With no workspace the details list no files. The diffs have them already.
  const details = await gatherDetails(run, iterations, { ...reading, workspace: undefined });
  const shown: ShownIteration[] = [];
  for (const [index, { n, before, after = before }] of iterations.entries()) {
    const row = rows[index];
    const detail = details[index];
    const diff = await readDiff(reading, before, after, reads, `ralph-loop diff ${n} --run ${run.id}`);
    const command = `ralph-loop show ${n} --run ${run.id}`;
    if (row && detail) shown.push({ row, detail, diff, command, isBest: n === summary.best && rows.length > 1 });
  }
  return shown;
}

/** For each check, its list of tests at the start and its latest one. */
function gatherTestLists({ run, summary, reading }: Gathered): TestLists[] {
  const { load } = openTestRuns(run);
  const latest = listLatestChecks(run);
  const atStart = run.baseline ?? [];
  const commands = union(
    listCommands(atStart.filter(({ kind }) => kind === "tests")),
    listCommands(latest.filter(({ kind }) => kind === "tests")),
  );
  return commands.slice(-MOST_CHECKS).map((command) => {
    const findList = (checks: readonly Check[]) => {
      const check = checks.find((each) => each.command === command);
      return check && load(check.id)?.ledger;
    };
    const first = listStandingTasks(run).find(({ checks }) => checks.includes(command));
    const before = findList(atStart) ?? load(nameRun(first?.files.base ?? "", command))?.ledger;
    const subject = summary.checked[latest.findIndex((check) => check.command === command)];
    return cleanTexts({ command, before, after: findList(latest), subject }, reading.mask);
  });
}

/** Writes the page to the path that the user `typed`, and gives the full path. */
export async function writePage(gathered: Gathered, typed: string, { directory }: Host): Promise<string> {
  const { run, summary, total, reading } = gathered;
  const file = resolveProjectPath(directory, typed);
  if (!/\.html?$/i.test(file)) throw new InputError(`--html writes over ${file}. Give a name that ends in .html.`);
  const readWhole = (from: string, to: string) => readDiff(reading, from, to, WHOLE, `ralph-loop diff --run ${run.id}`);
  const commands = union(listCommands(run.projectChecks), ...run.tasks.map(({ checks }) => checks));
  const text = renderPage({
    report: withoutHome(summary, homedir()),
    tests: gatherTestLists(gathered),
    diff: total && run.base ? await readWhole(run.base, total.tree) : undefined,
    unproven: total?.unproven && (await readWhole(total.unproven.from, total.unproven.to)),
    commands: commands.slice(0, MOST_CHECKS),
    iterations: await gatherIterations(gathered),
    earlier: Math.max(0, run.iterations.length - MOST_ITERATIONS),
  });
  try {
    replaceFile(file, text);
  } catch (error) {
    if (!getErrorCode(error)) throw error;
    throw new InputError(`--html: ${file} cannot be written (${getErrorCode(error)}). Give another path.`);
  }
  return file;
}
