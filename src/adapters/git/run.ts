import { setTimeout as sleep } from "node:timers/promises";
import { getErrorCode, NeedsPerson, NotInstalled, SetupError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { createLauncher, type Output } from "../process/launcher.ts";
import { makeGitMark } from "../process/marks.ts";
import { findConfinement } from "../sandbox/confinement.ts";
import { confineGit } from "./confined.ts";
import { readStats } from "./disk.ts";
import { decodeNames, encodeNames } from "./names.ts";

/** Variables by which a caller, such as a git hook, would point our commands at another repository. */
const REDIRECTS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|\w+_PATHSPECS|EXTERNAL_DIFF)$/;
const TIME_LIMIT_MS = 10 * 60_000;
/** Editors and prompts take git's locks for a moment. A lock that is held for longer than this was left behind. */
const LOCK_PATIENCE_MS = 25_000;
const LOCK_RETRY_MS = 200;
/** The words around the path depend on the user's language. */
const LOCK_FILE = /[\\/](index|HEAD|packed-refs|refs[\\/]\S+?)\.lock\b/;

interface GitOptions {
  input?: string | Buffer;
  signal?: AbortSignal | undefined;
  env?: NodeJS.ProcessEnv;
  /** Stops reading after this many bytes. */
  limit?: number;
}

export type GitResult = Output;

export interface Git {
  /** Any exit code is a result. A lock that another git holds is waited for; one that stays is a `NeedsPerson`. */
  attempt(args: string[], options?: GitOptions): Promise<GitResult>;
  /** The output without its last line feed. Rejects unless git succeeds. */
  text(args: string[], options?: GitOptions): Promise<string>;
  /** The fields of output that was made with -z. Rejects unless git succeeds. */
  list(args: string[], options?: GitOptions): Promise<string[]>;
  /** The output as it was written. Rejects unless git succeeds. */
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  /** For a question: the output, or undefined if git says no with exit code 1. Any other failure rejects. */
  probe(args: string[], options?: GitOptions): Promise<string | undefined>;
}

export const joinWithNul = (items: readonly string[]): string => items.map((item) => `${item}\0`).join("");
export const terminateLines = (items: Iterable<string>): string => Array.from(items, (item) => `${item}\n`).join("");
/** A value or a subsection's name, as git's files of settings spell it. */
export const quoteSetting = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
export const splitAtNul = (text = ""): string[] => text.split("\0").slice(0, -1);
export const toLiteralPathspec = (path: string): string => `:(top,literal)${path}`;

export function openGit(cwd: string, fixedEnv: NodeJS.ProcessEnv = {}, config: string[] = []): Git {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTS.test(name)));
  const launcher = createLauncher({ ...inherited, GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...fixedEnv });
  const settings = [
    "gc.auto=0",
    "maintenance.auto=false",
    "core.quotePath=false",
    "submodule.recurse=false",
    makeGitMark(process.pid),
    ...config,
  ];

  async function runOnce(args: string[], { input = "", env = {}, ...options }: GitOptions): Promise<GitResult> {
    const bytes = typeof input === "string" ? encodeNames(input) : input;
    const confinement = findConfinement(cwd);
    const plain = { launcher: launcher.with(env), settings: [] };
    const chosen = confinement ? confineGit(confinement, plain.launcher, cwd, args) : plain;
    const flags = [...settings, ...chosen.settings].flatMap((pair) => ["-c", pair]);
    try {
      return await chosen.launcher.run("git", [...flags, ...args], {
        ...options,
        cwd,
        input: bytes,
        timeoutMs: TIME_LIMIT_MS,
      });
    } catch (error) {
      if (getErrorCode(error) !== "ENOENT") throw error;
      throw new NotInstalled(
        `git cannot be started in ${cwd}. Check that the folder exists and that git is on the PATH.`,
      );
    }
  }

  async function attempt(args: string[], options: GitOptions = {}): Promise<GitResult> {
    let since: number | undefined;
    while (true) {
      const result = await runOnce(args, options);
      if (result.code === 0 || !LOCK_FILE.test(result.stderr) || options.signal?.aborted) return result;
      since ??= Date.now();
      const takenAt = readStats(/'([^']+\.lock)'/.exec(result.stderr)?.[1] ?? "")?.mtimeMs ?? since;
      if (Date.now() - Math.min(since, takenAt) > LOCK_PATIENCE_MS)
        throw new NeedsPerson(`git is locked: ${toOneLine(result.stderr, 600)}`);
      await sleep(LOCK_RETRY_MS);
    }
  }

  function requireOutput(args: string[], { code, stdout, stderr }: GitResult): Buffer {
    if (code === 0) return stdout;
    const cause = stderr.includes("No space left") ? { code: "ENOSPC" } : undefined;
    throw new SetupError(`git ${args[0]} failed: ${toOneLine(stderr, 300) || `exit code ${code}`}`, { cause });
  }

  const bytes: Git["bytes"] = async (args, options) => {
    const result = await attempt(args, options);
    if (result.code !== 0) options?.signal?.throwIfAborted();
    return requireOutput(args, result);
  };
  const toText = (output: Buffer): string => output.toString("utf8").replace(/\n$/, "");

  return {
    attempt,
    bytes,
    text: async (args, options) => toText(await bytes(args, options)),
    list: async (args, options) => splitAtNul(decodeNames(await bytes(args, options))),
    async probe(args, options) {
      const result = await attempt(args, options);
      return result.code === 1 ? undefined : toText(requireOutput(args, result));
    },
  };
}
