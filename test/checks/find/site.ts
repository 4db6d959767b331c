import { findChecks } from "../../../src/checks/find/index.ts";
import type { Site } from "../../../src/checks/find/site.ts";

export type Files = Record<string, string>;

export interface Machine {
  /** Paths on the disk that git does not list. */
  ignored?: string[];
  programs?: string[];
}

export function makeSite(files: Files, { ignored = [".git"], programs = ["uv", "poetry"] }: Machine = {}): Site {
  return {
    paths: Object.keys(files),
    read: async (path) => files[path],
    isOnDisk: (path) => path in files || ignored.includes(path),
    hasProgram: (name) => programs.includes(name),
  };
}

/** A package with these scripts and one test file. */
export function npm(scripts: Record<string, string>, folder = "", more = {}): Files {
  const start = folder && `${folder}/`;
  return { [`${start}package.json`]: JSON.stringify({ scripts, ...more }), [`${start}test/a.js`]: "" };
}

/** A workflow with one job of these steps. A string is a `run` step. */
export function workflow(steps: (string | object)[], job = {}, on: unknown = "pull_request"): Files {
  const all = steps.map((step) => (typeof step === "string" ? { run: step } : step));
  return { ".github/workflows/ci.yml": JSON.stringify({ on, jobs: { check: { ...job, steps: all } } }) };
}

/** Each check as `kind: command`. */
export async function listChecks(files: Files, machine?: Machine): Promise<string[]> {
  return (await findChecks(makeSite(files, machine), [])).map(({ kind, command }) => `${kind}: ${command}`);
}
