// Shared by the runtimes that start a program for each turn and read JSON lines from it.
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import * as z from "zod";
import { killGroups, listGroupsUnder } from "../adapters/process/descendants.ts";
import type { Launcher, Output } from "../adapters/process/launcher.ts";
import { trackOrphans } from "../adapters/process/sweep.ts";
import type { Failure, TurnEnd } from "../core/turn.ts";
import type { Agent, TurnRequest } from "../engine/agent.ts";
import { takeTail, toOneLine } from "../lib/text.ts";
import { toFailedEnd } from "./output.ts";
import type { Program, ReportActivity } from "./runtime.ts";
import { describeMissingFolder, explainStartError } from "./start-errors.ts";

const POLL_MS = 200;

export interface Launchable {
  program: Program;
  launcher: Launcher;
}

type Exit = Omit<Output, "stdout">;

/** Follows one run of a program. */
export interface OutputReader {
  readLine(line: string): void;
  /** Looks at what the program keeps on disk: often while it runs, and once after it has gone. */
  poll?(over: boolean): void;
  /** Set once there is no point in letting the program go on. */
  readonly isFinished?: boolean;
}

/** The program cannot take the turn. `createProgramAgent` ends the turn with the failure. */
export class CannotStart extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

/** Runs the program to its end, or until `signal` aborts and it has been stopped. */
export async function runProgram(
  { program, launcher }: Launchable,
  args: string[],
  { directory, prompt }: Pick<TurnRequest, "directory" | "prompt">,
  reader: OutputReader,
  signal: AbortSignal,
): Promise<Exit> {
  if (!existsSync(directory)) throw new CannotStart({ kind: "permanent", message: describeMissingFolder(directory) });
  const tracked = trackOrphans(launcher);
  const group = tracked.launcher.start(program.command, args, { cwd: directory, input: prompt });
  // Agents run each command in a process group of its own, which a signal to theirs does not reach.
  let stopped: number[] | undefined;
  const stop = (): void => {
    if (stopped || group.child.pid === undefined) return;
    stopped = listGroupsUnder(group.child.pid);
    group.stop();
  };
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  const thrown: unknown[] = [];
  // An error that escaped from a listener would end this process and leave the program running.
  const guard = (read: () => void): void => {
    try {
      read();
    } catch (error) {
      thrown.push(error);
    }
    if (thrown.length > 0 || reader.isFinished) stop();
  };
  let stderr = "";
  group.child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderr = takeTail(stderr + chunk, 4000);
  });
  createInterface({ input: group.child.stdout }).on("line", (line) => guard(() => reader.readLine(line)));
  const timer = setInterval(guard, POLL_MS, () => reader.poll?.(false));
  const code = await group.ended
    .catch((error: unknown) => {
      throw new CannotStart({ kind: "permanent", message: explainStartError(program, error) });
    })
    .finally(() => {
      clearInterval(timer);
      signal.removeEventListener("abort", stop);
    });
  await killGroups(stopped ?? []);
  if (code !== 0) tracked.killOrphans();
  if (thrown.length > 0) throw thrown[0];
  reader.poll?.(true);
  return { code, stderr };
}

/** The failure of a program that left without saying how the turn went. `began` is whether it had opened a session. */
export function explainExit({ command }: Program, { code, stderr }: Exit, began: boolean): Failure {
  const how = code === null ? "was killed" : `exited with code ${code}`;
  const said = stderr.trim() ? `: ${toOneLine(takeTail(stderr, 600), 600).replace(/\.$/, "")}` : "";
  if (began || code === null) return { kind: "crashed", message: `\`${command}\` ${how} during the turn${said}.` };
  return { kind: "unknown", message: `\`${command}\` ${how}${said}. Check its settings, and that it is up to date.` };
}

/** An agent made of `attempt`, which answers "gone" when the session to go on in no longer exists. */
export function createProgramAgent(
  attempt: (request: TurnRequest, report: ReportActivity, signal: AbortSignal) => Promise<TurnEnd | "gone">,
): Agent {
  const turn: Agent["turn"] = async (request, report, signal) => {
    if (signal.aborted) return { ended: "interrupted" };
    // Claude Code and Codex read an id that is no UUID as a session's name, and might find someone else's session.
    const session = z.guid().safeParse(request.session).data;
    const end = await attempt({ ...request, session }, report, signal).catch((error: unknown) => {
      if (error instanceof CannotStart) return toFailedEnd(error.failure);
      throw error;
    });
    if (signal.aborted) return { ended: "interrupted" };
    return end === "gone" ? turn({ ...request, session: undefined }, report, signal) : end;
  };
  return { turn, close: () => Promise.resolve() };
}
