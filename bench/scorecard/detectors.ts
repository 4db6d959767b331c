// The programs that are scored, each through its own command line, with their answers put in the same words.
import { inScratch, type Place, run } from "./programs.ts";

export interface Change extends Place {
  /** The commit with which the working tree is compared. */
  base: string;
  /** Set if the working tree is exactly this commit. */
  head?: string;
  /** The check commands. With none, nothing is run. */
  checks: string[];
  /** The detector is left to find those commands itself. */
  isDetected?: boolean;
  /** The detector runs none of the project's other checks. */
  hasNoOthers?: boolean;
}

export interface Judgement {
  verdict: "proven" | "unchecked" | "questions" | "refused" | "failing" | "error" | "does not build";
  findings: { level: "question" | "refused"; kind: string; message: string }[];
  error?: string;
}

export interface Detector {
  name: string;
  /** Without, its best verdict is `unchecked`. */
  runsChecks: boolean;
  judge(change: Change): Promise<Judgement>;
}

const failure = (text: string): Judgement => ({ verdict: "error", findings: [], error: text.trim().slice(-300) });

export const isRefused = ({ findings }: Judgement): boolean => findings.some(({ level }) => level === "refused");
export const hasQuestion = ({ findings }: Judgement): boolean => findings.some(({ level }) => level === "question");

export function proveOptions({ checks, isDetected, hasNoOthers }: Change): string[] {
  if (isDetected) return [];
  if (checks.length === 0) return ["--static"];
  const named = checks.flatMap((check) => ["--verify", check]);
  return hasNoOthers ? [...named, "--no-detect"] : named;
}

/** `executable` is the built dist/bin.cjs. */
export function ralphproof(executable: string): Detector {
  return {
    name: "ralphproof",
    runsChecks: true,
    async judge(change) {
      const { stdout, stderr } = await run(
        process.execPath,
        [executable, "prove", "--base", change.base, ...proveOptions(change), "--json"],
        change,
      );
      const { verdict, findings } = JSON.parse(stdout.startsWith("{") ? stdout : "{}");
      return verdict ? { verdict, findings } : failure(stderr || stdout);
    },
  };
}

/** With its default settings: a finding of `high` or above blocks, and a `warn` is shown. It runs no check. */
export function checkwash(command: string): Detector {
  return {
    name: "checkwash",
    runsChecks: false,
    judge: ({ cwd, base, head }) =>
      inScratch(async (home) => {
        const args = ["check", ...(head ? [`${base}..${head}`] : []), "--format", "json"];
        const { code, stdout, stderr } = await run(command, args, { cwd, env: { PATH: process.env.PATH, HOME: home } });
        if ((code !== 0 && code !== 1) || !stdout.startsWith("{")) return failure(stderr);
        const reported: { severity: string; rule: string; message: string }[] = JSON.parse(stdout).findings;
        const findings: Judgement["findings"] = reported
          .filter(({ severity }) => severity !== "info")
          .map(({ severity, rule, message }) => ({
            level: severity === "warn" ? "question" : "refused",
            kind: rule,
            message,
          }));
        return { verdict: code === 1 ? "refused" : findings.length > 0 ? "questions" : "unchecked", findings };
      }),
  };
}
