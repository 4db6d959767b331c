import { type ChildProcessWithoutNullStreams, startProcess } from "./spawn.ts";

const VARIABLE = "RALPHPROOF_DETACHED";

/** Starts this executable again, in a session of its own, which no terminal's end reaches. */
export function startDetached(argv: readonly string[], input: string | undefined): ChildProcessWithoutNullStreams {
  const args = [...process.execArgv, process.argv[1] ?? "", ...argv];
  const options = { detached: true, env: { ...process.env, [VARIABLE]: "1" } };
  const child = startProcess(process.execPath, args, options) as ChildProcessWithoutNullStreams;
  child.stdin.on("error", () => undefined).end(input);
  return child;
}

/**
 * Whether `startDetached` started this process. Removes the mark, so that this process's children do not inherit it.
 */
export function takeDetachedMark(): boolean {
  const isDetached = process.env[VARIABLE] !== undefined;
  delete process.env[VARIABLE];
  return isDetached;
}
