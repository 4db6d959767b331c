import { createLauncher, type Output, type StartOptions } from "../adapters/process/launcher.ts";
import { getErrorCode, NotInstalled, SetupError } from "../lib/errors.ts";
import { takeHead } from "../lib/text.ts";

export interface ProgramOptions extends Pick<StartOptions, "cwd" | "input" | "signal"> {
  /** What a message calls the program. The command by default. */
  name?: string;
  env?: NodeJS.ProcessEnv;
  /** What ends a record of the output. A line feed by default. */
  separator?: string;
  minutes?: number;
  /** Gets each record as it arrives. Returning false ends the program, with the exit code 0. */
  read?(record: string): boolean;
}

type Exit = Omit<Output, "stdout">;

/** Runs a program under a time limit and streams its output, so that nothing is kept that the caller does not keep. */
export async function streamProgram(command: string, args: string[], options: ProgramOptions): Promise<Exit> {
  const { name = command, cwd, env, input, signal, separator = "\n", minutes = 2, read } = options;
  signal?.throwIfAborted();
  const group = createLauncher(env).start(command, args, { cwd, input, signal });
  let stderr = "";
  let pending = "";
  let enough = false;
  let failure: unknown;
  const stop = (cause?: unknown): void => {
    enough = true;
    failure ??= cause;
    group.stop();
  };
  const late = new SetupError(`${name} was stopped after ${minutes} minutes. Narrow the request or try again.`);
  const timer = setTimeout(stop, minutes * 60_000, late);

  group.child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderr = takeHead(stderr + chunk, 4000);
  });
  group.child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    const records = chunk.split(separator);
    records[0] = pending + records[0];
    pending = records.pop() ?? "";
    try {
      if (!enough && read && !records.every((record) => read(record))) stop();
    } catch (error) {
      // A throw from a stream listener would take the host down.
      stop(error);
    }
  });

  try {
    const code = await group.ended;
    signal?.throwIfAborted();
    if (failure) throw failure;
    return { code: enough ? 0 : code, stderr };
  } catch (error) {
    if (getErrorCode(error) === "ENOENT") throw new NotInstalled(`${command} was not found. Install it and try again.`);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
