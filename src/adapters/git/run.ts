import { codeOf, SetupError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { startGroup } from "../process/group.ts";
import { gitMark } from "../process/marks.ts";

/** Variables by which a caller, such as a git hook, would point our commands at another repository. */
const REDIRECTS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|\w+_PATHSPECS|EXTERNAL_DIFF)$/;
const TIME_LIMIT_MS = 10 * 60_000;

export interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** Stops reading after this many bytes. */
  limit?: number;
}

export interface GitResult {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

export interface Git {
  /** Any exit code is a result. */
  attempt(args: string[], options?: GitOptions): Promise<GitResult>;
  /** The output without its last line feed. Rejects unless git succeeds. */
  text(args: string[], options?: GitOptions): Promise<string>;
  /** The same, for output made with -z. */
  list(args: string[], options?: GitOptions): Promise<string[]>;
  /** The output, or undefined if git fails. */
  probe(args: string[]): Promise<string | undefined>;
}

export const nulSeparated = (items: readonly string[]): string => items.map((item) => `${item}\0`).join("");
export const nulSplit = (text = ""): string[] => text.split("\0").slice(0, -1);
export const literal = (path: string): string => `:(top,literal)${path}`;

export function gitIn(cwd: string, fixedEnv: NodeJS.ProcessEnv = {}, config: string[] = []): Git {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTS.test(name)));
  const baseEnv = { ...inherited, GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...fixedEnv };
  const flags = [
    "gc.auto=0",
    "maintenance.auto=false",
    "core.quotePath=false",
    gitMark(process.pid),
    ...config,
  ].flatMap((pair) => ["-c", pair]);

  async function attempt(
    args: string[],
    { input = "", env, limit = Number.POSITIVE_INFINITY }: GitOptions = {},
  ): Promise<GitResult> {
    const group = startGroup("git", [...flags, ...args], { cwd, env: { ...baseEnv, ...env }, input });
    const timer = setTimeout(group.stop, TIME_LIMIT_MS);
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = "";
    group.child.stdout.on("data", (chunk: Buffer) => {
      if (size > limit) return;
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) group.stop();
    });
    group.child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      stderr = (stderr + chunk).slice(-20_000);
    });
    try {
      const code = await group.ended;
      return { code: size > limit ? 0 : code, stdout: Buffer.concat(chunks), stderr };
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
      throw new SetupError(
        `git cannot be started in ${cwd}. Check that the folder exists and that git is on the PATH.`,
      );
    } finally {
      clearTimeout(timer);
    }
  }

  const output = ({ stdout }: GitResult): string => stdout.toString("utf8").replace(/\n$/, "");

  async function text(args: string[], options?: GitOptions): Promise<string> {
    const result = await attempt(args, options);
    if (result.code !== 0) throw new SetupError(`git ${args[0]} failed: ${oneLine(result.stderr, 300)}`);
    return output(result);
  }

  return {
    attempt,
    text,
    list: async (args, options) => nulSplit(await text(args, options)),
    async probe(args) {
      const result = await attempt(args);
      return result.code === 0 ? output(result) : undefined;
    },
  };
}
