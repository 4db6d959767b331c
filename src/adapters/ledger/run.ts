// Runs one check with our hooks in its test runners, and reads the list of tests from what they leave.
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import type { Shell, TestShell } from "../../checks/ports.ts";
import { getErrorCode } from "../../lib/errors.ts";
import type { Ledger } from "../../proof/ledger.ts";
import { collectLedger, type Naming } from "../../proof/runners/collect.ts";
import { RUNNERS } from "../../proof/runners/registry.ts";
import type { CheckOutput } from "../../proof/runners/runner.ts";
import { ifReadable, listFolder, readUpTo } from "../disk/files.ts";
import { installHooks } from "./hooks.ts";
import { LARGE_FILE, SMALL_FILE } from "./limits.ts";
import { watchReports } from "./reports.ts";

interface Wiring {
  shell: Shell;
  env: NodeJS.ProcessEnv;
  mask(text: string): string;
}

/** How much of each stream is kept. A check that prints without end must not fill the memory. */
const OUTPUT_LIMIT = 64 << 20;

const resolveLinks = (path: string): string => ifReadable(() => realpathSync.native(path)) ?? path;

function createNaming(directory: string, mask: Wiring["mask"]): Naming {
  const folders = [resolveLinks(directory), directory];
  const known = new Map<string, string>();
  function nameFile(path: string): string {
    const names = [path, resolveLinks(path)].flatMap((spelling) => folders.map((folder) => relative(folder, spelling)));
    return names.find((name) => !name.startsWith("..")) ?? relative(resolveLinks(directory), resolveLinks(path));
  }
  return {
    folders,
    mask,
    relative(path) {
      const name = known.get(path) ?? nameFile(path);
      known.set(path, name);
      return name;
    },
  };
}

function openRecords(folder: string): CheckOutput["records"] {
  const names = listFolder(folder).sort();
  return (prefix) =>
    names
      .filter((name) => name.startsWith(`${prefix}.`))
      .map((name) => ({ path: join(folder, name), text: readUpTo(join(folder, name), LARGE_FILE) ?? "unreadable" }));
}

/** The list of a check that we stopped. That is a gap in the list, and not a runner that ended early by itself. */
function toStoppedLedger(ledger: Ledger | undefined): Ledger | undefined {
  if (!ledger?.tests.length) return undefined;
  const irregularities = ledger.irregularities.filter(({ kind }) => kind !== "ended-early");
  return { ...ledger, irregularities, gaps: [...ledger.gaps, "the check was stopped before its end"] };
}

/** Undefined if the system refuses, as on a full disk. The check then runs without hooks. */
function tryUnlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (/^E[A-Z]+$/.test(getErrorCode(error) ?? "")) return undefined;
    throw error;
  }
}

export async function runWithLedger(
  { shell, env, mask }: Wiring,
  ...[command, options]: Parameters<Shell>
): ReturnType<TestShell> {
  const { directory } = options;
  const folder = tryUnlessRefused(() => mkdtempSync(join(env.TMPDIR || tmpdir(), "ralphproof-ledger-")));
  try {
    const hooked =
      folder && tryUnlessRefused(() => installHooks(folder, command, directory, { ...env, ...options.variables }));
    if (!hooked) return { check: await shell(command, options), ledger: undefined };

    const listWrittenReports = watchReports(directory, command);
    const output = { stdout: "", stderr: "" };
    const amended = RUNNERS.reduce((line, { amend }) => amend?.(line) ?? line, command);
    const ran = await shell(amended, {
      ...options,
      variables: { ...options.variables, ...hooked },
      onOutput(stream, text) {
        if (output[stream].length <= OUTPUT_LIMIT) output[stream] += text;
        options.onOutput?.(stream, text);
      },
    });
    const check = { ...ran, command };
    const evidence: CheckOutput = {
      directory,
      hasPassed: check.verdict === "passed",
      ...output,
      isOutputCut: Math.max(output.stdout.length, output.stderr.length) > OUTPUT_LIMIT,
      records: openRecords(join(folder, "records")),
      reports: listWrittenReports(`${output.stdout}\n${output.stderr}`),
      read: (path) => readUpTo(path, SMALL_FILE),
    };
    const ledger = collectLedger(evidence, createNaming(directory, mask));
    return { check, ledger: check.verdict === "timeout" || options.signal.aborted ? toStoppedLedger(ledger) : ledger };
  } finally {
    // What cannot be removed is left to the system's own cleaning, and does not spoil the result.
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}
