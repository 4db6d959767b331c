import { closeSync } from "node:fs";
import type { Readable } from "node:stream";
import { tolerate } from "../disk/files.ts";
import { openOutputPipes } from "./pipes.ts";
import { askSystem, type ChildProcessWithoutNullStreams, type StdioOptions, startProcess } from "./spawn.ts";

/** How long a group has between SIGTERM and SIGKILL, and how long its pipes may stay open after that. */
const GRACE_MS = 1000;

export interface GroupOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Standard input, which is closed after it. */
  input?: string | Buffer;
  /** Standard input stays open instead, for the caller to write to. */
  keepsInput?: boolean;
  /** Runs `command` through the system's shell. Only for command lines that the user gave as such. */
  shell?: boolean;
  /** The command is a user's or a model's script, which may open its own output by a path. */
  isScript?: boolean;
  signal?: AbortSignal | undefined;
  /** The groups that get SIGTERM in place of the program's own. SIGKILL still goes to the program's own group. */
  groupsToAsk?(pid: number): number[];
}

export interface Group {
  child: ChildProcessWithoutNullStreams;
  /** The child's own streams, or for a script the streams that relay its pipes. */
  output: Record<"stdout" | "stderr", Readable>;
  /**
   * The exit code (null after a signal), once the output is read and the rest of the group is killed.
   * Rejects if the program cannot be started, with `code` ENOENT when it is not on the PATH.
   */
  ended: Promise<number | null>;
  stop(): void;
}

/** Sends a signal to a process, or to a group by its negative id. A process that is already gone is no error. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  if (process.platform === "win32") askSystem("taskkill", ["/pid", String(Math.abs(pid)), "/t", "/f"]);
  else tolerate(["ESRCH", "EPERM"], () => process.kill(pid, signal));
}

/** Starts a program in a process group of its own, so that it can be ended together with all that it starts. */
export function startGroup(command: string, args: string[], options: GroupOptions): Group {
  const { cwd, env, shell, signal } = options;
  const detached = process.platform !== "win32";
  const pipes = options.isScript ? openOutputPipes() : undefined;
  const stdio: StdioOptions = ["pipe", pipes?.stdout.writer ?? "pipe", pipes?.stderr.writer ?? "pipe"];
  let child: Group["child"];
  try {
    child = startProcess(command, args, { cwd, env, shell, detached, stdio }) as Group["child"];
  } finally {
    for (const { writer } of Object.values(pipes ?? {})) closeSync(writer);
  }
  const output = {
    stdout: pipes?.stdout.relay.stdout ?? child.stdout,
    stderr: pipes?.stderr.relay.stdout ?? child.stderr,
  };
  const relays = Object.values(pipes ?? {}).map(({ relay }) => relay);
  const drained = relays.map((relay) => new Promise((resolve) => relay.once("close", resolve).once("error", resolve)));
  const timers: NodeJS.Timeout[] = [];
  let over = false;
  const send = (name: NodeJS.Signals): void => {
    if (child.pid !== undefined && !over) signalProcess(-child.pid, name);
  };
  const stop = (): void => {
    if (over) return;
    const others = child.pid === undefined ? [] : (options.groupsToAsk?.(child.pid) ?? []);
    for (const group of others) signalProcess(-group, "SIGTERM");
    if (others.length === 0) send("SIGTERM");
    timers.push(setTimeout(send, GRACE_MS, "SIGKILL"));
  };

  // A program may exit without reading its input; its exit code then says whether it failed.
  child.stdin.on("error", () => undefined);
  if (!options.keepsInput) child.stdin.end(options.input);
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();

  const ended = new Promise<number | null>((resolve, reject) => {
    child.once("error", reject).once("close", (code) => void Promise.all(drained).then(() => resolve(code)));
    child.once("exit", (code) => {
      send("SIGKILL");
      // A daemon that left the group can hold the pipes open for ever.
      timers.push(setTimeout(resolve, GRACE_MS, code));
    });
  }).finally(() => {
    over = true;
    for (const timer of timers) clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
    for (const relay of relays) relay.kill("SIGKILL");
    output.stdout.destroy();
    output.stderr.destroy();
  });
  return { child, output, ended, stop };
}
