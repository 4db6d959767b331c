// Gathers what the report's page shows, and writes it. Only `report --html` loads this, and with it the libraries.
import { homedir } from "node:os";
import { replaceFile } from "../adapters/disk/files.ts";
import { projectPath } from "../adapters/disk/paths.ts";
import { testRunsOf } from "../adapters/store/store.ts";
import { nameRun } from "../checks/checker.ts";
import type { Check } from "../checks/result.ts";
import { statOf } from "../core/change.ts";
import { listCommands } from "../core/checks.ts";
import type { Run, Stat } from "../core/run.ts";
import { union } from "../core/task.ts";
import type { Total } from "../formats/total.ts";
import { codeOf, InputError } from "../lib/errors.ts";
import { fairShares } from "../lib/fair-shares.ts";
import { printable } from "../lib/text.ts";
import type { Host } from "../lifecycle/host.ts";
import { cleaned, withoutHome } from "../views/inert.ts";
import type { Diff } from "../views/page/diffs.ts";
import type { ShownIteration } from "../views/page/iterations.ts";
import { page } from "../views/page/page.ts";
import type { TestLists } from "../views/page/tests.ts";
import { latestChecks, standingTasks } from "../views/proof.ts";
import type { Report } from "../views/report/data.ts";
import { detailsOf } from "./details.ts";
import { type Reading, unlessUnreadable } from "./report.ts";

/** Lines of diff: of the whole change, and of all iterations together. */
const LINES = { whole: 6000, iterations: 12_000 };
const MOST_ITERATIONS = 1000;
const MOST_CHECKS = 30;
/** Bytes that are read of one diff. */
const READ_LIMITS = { whole: 8 << 20, iteration: 1 << 20 };
const BYTES_PER_CHARACTER = 4;

interface Gathered {
  run: Run;
  summary: Report;
  total: Total | undefined;
  reading: Reading;
}

/** A diff also holds some unchanged lines around the changed ones. */
const linesOf = ({ files, added, removed }: Stat): number => 2 * (added + removed) + 20 * files;

async function readDiff({ workspace, mask }: Reading, from: string, to: string, limit: number) {
  const text = await workspace?.diff(from, to, limit / BYTES_PER_CHARACTER).catch(unlessUnreadable);
  // A carriage return inside a line would pass for the start of another.
  return text
    ? { text: mask(printable(text.replaceAll("\r", ""))), isCut: Buffer.byteLength(text) >= limit - 1 }
    : undefined;
}

async function shownIterations({ run, summary, reading }: Gathered): Promise<ShownIteration[]> {
  const [iterations, rows] = [run.iterations.slice(-MOST_ITERATIONS), summary.iterations.slice(-MOST_ITERATIONS)];
  const details = await detailsOf(run, iterations, reading);
  const shares = fairShares(
    details.map(({ files }) => linesOf(statOf(files ?? []))),
    LINES.iterations,
  );
  const shown: ShownIteration[] = [];
  for (const [index, { n, before, after = before }] of iterations.entries()) {
    const [row, detail, lines = 0] = [rows[index], details[index], shares[index]];
    const read = await readDiff(reading, before, after, READ_LIMITS.iteration);
    const diff: Diff | undefined = read && { ...read, lines, command: `ralph-loop diff ${n} --run ${run.id}` };
    const command = `ralph-loop show ${n} --run ${run.id}`;
    if (row && detail) shown.push({ row, detail, diff, command, isBest: n === summary.best && rows.length > 1 });
  }
  return shown;
}

/** Each check's list from the start, and its latest. */
function testLists({ run, summary, reading }: Gathered): TestLists[] {
  const { load } = testRunsOf(run);
  const latest = latestChecks(run);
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
    const first = standingTasks(run).find(({ checks }) => checks.includes(command));
    const before = findList(atStart) ?? load(nameRun(first?.files.base ?? "", command))?.ledger;
    const subject = summary.checked[latest.findIndex((check) => check.command === command)];
    return cleaned({ command, before, after: findList(latest), subject }, reading.mask);
  });
}

/** Gives the file's path. */
export async function writePage(gathered: Gathered, typed: string, { directory }: Host): Promise<string> {
  const { run, summary, total, reading } = gathered;
  const file = projectPath(directory, typed);
  if (!/\.html?$/i.test(file)) throw new InputError(`--html writes over ${file}. Give a name that ends in .html.`);
  const whole = total && run.base ? await readDiff(reading, run.base, total.tree, READ_LIMITS.whole) : undefined;
  const text = page({
    report: withoutHome(summary, homedir()),
    tests: testLists(gathered),
    diff: whole && { ...whole, lines: LINES.whole, command: `ralph-loop diff --run ${run.id}` },
    iterations: await shownIterations(gathered),
    earlier: Math.max(0, run.iterations.length - MOST_ITERATIONS),
  });
  try {
    replaceFile(file, text);
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new InputError(`--html: ${file} cannot be written (${codeOf(error)}). Give another path.`);
  }
  return file;
}
