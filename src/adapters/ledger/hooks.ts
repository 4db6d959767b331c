// Copies runner-hooks/ into a check's temporary folder, and gives the variables that make test runners load them.

import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { listPossiblePaths, quoteForShell } from "../../lib/shell-line.ts";
import { RUNNERS } from "../../proof/runners/registry.ts";
import type { CheckSetup } from "../../proof/runners/runner.ts";
import { readUpTo } from "../disk/files.ts";
import { packageRoot } from "../disk/package.ts";
import { findProgram } from "../process/find-program.ts";
import { SMALL_FILE } from "./limits.ts";

const SHIPPED = join(packageRoot, "runner-hooks");
const TASK_FILES = [
  "package.json",
  "Makefile",
  "makefile",
  "GNUmakefile",
  "justfile",
  "Justfile",
  "Taskfile.yml",
  "bunfig.toml",
];

type Variables = Record<string, string | undefined>;

function copyFolder(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const copy = entry.isDirectory() ? copyFolder : copyFileSync;
    copy(join(from, entry.name), join(to, entry.name));
  }
}

/** The changes that undo an outer run's hooks, as we may ourselves be running inside a check or inside node:test. */
function undoOuterHooks(env: Variables): Variables {
  const variables: Variables = { RALPHPROOF_INSIDE: undefined, NODE_TEST_CONTEXT: undefined };
  const outer = env.RALPHPROOF_LEDGER;
  if (!outer) return variables;
  if (env.BUN_OPTIONS?.includes(outer)) variables.BUN_OPTIONS = undefined;
  for (const name of ["PATH", "PYTHONPATH", "PHP_INI_SCAN_DIR", "BASH_ENV"]) {
    const entries = env[name]?.split(delimiter) ?? [];
    const others = entries.filter((entry) => !entry.startsWith(outer));
    if (others.length < entries.length) variables[name] = others.join(delimiter) || undefined;
  }
  return variables;
}

/** `folder` is new and empty. Hooks write into its `records`. */
export function installHooks(folder: string, command: string, directory: string, given: Variables): Variables {
  // Coverage tools and transpilers leave alone what lies under node_modules.
  const hooks = join(folder, "node_modules", "hooks");
  copyFolder(SHIPPED, hooks);
  const records = join(folder, "records");
  mkdirSync(records);

  const variables: Variables = { ...undoOuterHooks(given), RALPHPROOF_LEDGER: folder };
  const env = { ...given, ...variables };
  const { PATH } = env;
  const wrappers = new Set<string>();
  const wrap: CheckSetup["wrap"] = (script, programs) => {
    if (process.platform === "win32" || !PATH || folder.includes(delimiter)) return undefined;
    const place = join(folder, "bin", script);
    if (wrappers.has(place)) return place;
    const sources = ["wrapper", script].map((name) => `. ${quoteForShell(join(hooks, "shell", `${name}.sh`))}\n`);
    // A wrapper for a missing program would tell a script that the program is there.
    for (const program of programs.filter((name) => findProgram(name, PATH.split(delimiter)))) {
      mkdirSync(place, { recursive: true });
      writeFileSync(join(place, program), `#!/bin/sh\n${sources.join("")}`, { mode: 0o755 });
      wrappers.add(place);
    }
    return wrappers.has(place) ? place : undefined;
  };

  const scripts = [...TASK_FILES, ...listPossiblePaths(command)].map((path) =>
    readUpTo(resolve(directory, path), SMALL_FILE),
  );
  const mentions = (word: string): boolean => [command, ...scripts].some((text) => text?.includes(word));
  for (const runner of RUNNERS) {
    const added = runner.prepare?.({ env, hooks, shipped: SHIPPED, records, mentions, wrap });
    Object.assign(env, added);
    Object.assign(variables, added);
  }
  return wrappers.size > 0 ? { ...variables, PATH: [...wrappers, PATH].join(delimiter) } : variables;
}
