// Runs a project's real test command as the product does.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createTestShell } from "../../src/adapters/ledger/test-shell.ts";
import { createLauncher } from "../../src/adapters/process/launcher.ts";
import { createShell } from "../../src/adapters/process/shell.ts";
import { createMasker } from "../../src/lib/masker.ts";
import type { Ledger } from "../../src/proof/ledger.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { linkRunners, runnersPath } from "../support/runners.ts";

export type Files = Record<string, string>;

export interface Options {
  variables?: Record<string, string>;
  secrets?: string[];
  timeoutMs?: number;
  signal?: AbortSignal;
  onOutput?(stream: string, text: string): void;
  /** Without our hooks. */
  bare?: boolean;
}

/** Its path holds a space, as users' paths do. */
export function project(files: Files): string {
  const directory = join(scratch(), "my project");
  writeFiles(directory, files);
  linkRunners(directory);
  return directory;
}

/** One line for each test, sorted: `outcome file (scope) title > title [variant]`. */
export const linesOf = (ledger: Ledger | undefined): string[] | undefined =>
  ledger?.tests
    .map(({ outcome, file, scope, titles, variant }) =>
      [outcome, file, scope && `(${scope})`, titles.join(" > "), variant && `[${variant}]`].filter(Boolean).join(" "),
    )
    .sort();

export async function check(where: string | Files, command: string, options: Options = {}) {
  const {
    variables = {},
    secrets,
    timeoutMs = 120_000,
    signal = new AbortController().signal,
    onOutput,
    bare,
  } = options;
  const directory = typeof where === "string" ? where : project(where);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(VITEST|NODE_ENV$|TEST$)/.test(name));
  const env = { ...Object.fromEntries(inherited), PATH: runnersPath(), NO_COLOR: "1" };
  const log = join(scratch(), "output.log");
  const masker = createMasker(secrets);
  const shell = createShell(createLauncher(env), () => log, masker);
  const run = { directory, variables, timeoutMs, signal, onOutput };
  const { check, ledger } = bare
    ? { check: await shell(command, run), ledger: undefined }
    : await createTestShell(shell, env, masker.mask)(command, run);
  return {
    directory,
    ledger,
    verdict: check.verdict,
    tests: linesOf(ledger),
    irregularities: ledger?.irregularities.map(({ kind }) => kind) ?? [],
    output: readFileSync(log, "utf8"),
  };
}
