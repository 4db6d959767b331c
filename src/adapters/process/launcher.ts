// The port through which programs are started: agents, checks, git and our own tools. It owns their environment, the
// mark by which a run's processes are found again, their process group, and their sandbox.
import { listGroupsUnder } from "./descendants.ts";
import { type Group, type GroupOptions, startGroup } from "./group.ts";
import { makeRunMark } from "./marks.ts";

export type StartOptions = Omit<GroupOptions, "env">;

export interface Output {
  /** Null if a signal ended it. 0 as well if it was stopped at the `limit`. */
  code: number | null;
  stdout: Buffer;
  /** Only the last 20,000 characters. */
  stderr: string;
}

/** Has programs run inside another, such as a sandbox. */
export interface Wrapper {
  wrap(command: string, args: string[], options: Pick<GroupOptions, "cwd" | "env">): [command: string, args: string[]];
  /** The program is then in a process group of its own, and dies at once if the wrapper is told to stop. */
  isolatesProcesses: boolean;
}

export interface Launcher {
  readonly env: NodeJS.ProcessEnv;
  /** The same launcher with these variables too. A variable that is undefined is taken away. */
  with(variables: NodeJS.ProcessEnv): Launcher;
  within(wrapper: Wrapper): Launcher;
  start(command: string, args: string[], options: StartOptions): Group;
  /** Runs a program to its end, or until it has taken `timeoutMs` or written `limit` bytes. */
  run(command: string, args: string[], options: StartOptions & { timeoutMs: number; limit?: number }): Promise<Output>;
}

/** For programs that work for no run, or that must outlast the end of one, such as git and --notify. */
export function createLauncher(env: NodeJS.ProcessEnv = process.env, wrapper?: Wrapper): Launcher {
  const start: Launcher["start"] = (command, args, given) => {
    const options = { ...given, env };
    if (!wrapper) return startGroup(command, args, options);
    const wrapped = options.shell
      ? wrapper.wrap("/bin/sh", ["-c", command], options)
      : wrapper.wrap(command, args, options);
    const listInnerGroups = (pid: number): number[] => listGroupsUnder(pid).filter((group) => group !== pid);
    return startGroup(...wrapped, {
      ...options,
      shell: false,
      ...(wrapper.isolatesProcesses && { groupsToAsk: listInnerGroups }),
    });
  };
  return {
    env,
    start,
    with: (variables) => createLauncher({ ...env, ...variables }, wrapper),
    within: (other) => createLauncher(env, other),

    async run(command, args, { timeoutMs, limit = Number.POSITIVE_INFINITY, ...options }) {
      const { child, ended, stop } = start(command, args, options);
      const timer = setTimeout(stop, timeoutMs);
      const chunks: Buffer[] = [];
      let size = 0;
      let stderr = "";
      child.stdout.on("data", (chunk: Buffer) => {
        if (size > limit) return;
        chunks.push(chunk);
        size += chunk.length;
        if (size > limit) stop();
      });
      child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
        stderr = (stderr + chunk).slice(-20_000);
      });
      const code = await ended.finally(() => clearTimeout(timer));
      return { code: size > limit ? 0 : code, stdout: Buffer.concat(chunks), stderr };
    },
  };
}

/** For a run's agents and checks. All that they start is killed when the run stops, or by the watchdog if we die. */
export const createRunLauncher = (runId: string): Launcher => createLauncher().with(makeRunMark(runId));
