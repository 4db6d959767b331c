import { realpathSync } from "node:fs";
import { isatty } from "node:tty";
import { readPackageVersion } from "../../adapters/disk/package.ts";
import { takeDetachedMark } from "../../adapters/process/detached.ts";
import type { Options } from "../../commands/options.ts";
import { runCommand } from "../../commands/table.ts";
import { buildState } from "../../formats/state-file.ts";
import { getMessage, InputError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import type { Host } from "../../lifecycle/host.ts";
import type { Live } from "../../lifecycle/supervise.ts";
import { chooseRunExitCode } from "../../views/verdict.ts";
import { readArgv } from "./argv.ts";
import { createTerminal, escapeForLog } from "./terminal.ts";

type Detached = typeof import("./detach.ts");

const INTERRUPTED = 130;

const print = (text: string): void => void process.stdout.write(`${escapeForLog(text)}\n`);
/** `##[` is escaped, as GitHub Actions would take it for a command. The JSON's value stays the same. */
const printJson = (value: unknown, indent?: number): void =>
  void process.stdout.write(`${JSON.stringify(value, null, indent).replaceAll("##[", "#\\u0023[")}\n`);

async function readInput(): Promise<string> {
  const { buffer } = await import("node:stream/consumers");
  const { decode } = await import("../../formats/encoding.ts");
  return decode(await buffer(process.stdin), "Standard input").text;
}

/** Has a process of its own start the run, and passes on how that went. */
async function executeDetached(argv: string[], { json, promptFile }: Options): Promise<number> {
  const { detach } = await import("./detach.ts");
  const answer = await detach(argv, promptFile === "-" ? await readInput() : undefined);
  if (answer.isError) process.stderr.write(escapeForLog(`ralph-loop: ${answer.text}\n`));
  else (json ? process.stderr : process.stdout).write(escapeForLog(`${answer.text}\n`));
  if (json) printJson(answer.json, answer.isError ? undefined : 2);
  return answer.exitCode;
}

/** Under `nohup` there is no terminal. Node undoes nohup's ignoring of SIGHUP, so we must then ignore it ourselves. */
const hasTerminal = (): boolean => isatty(1) || isatty(2) || (isatty(0) && process.platform === "linux");

/** `detached` is present in the process that --detach has started. */
async function execute(argv: string[], detached: Detached | undefined): Promise<number> {
  const { command, input } = readArgv(argv);
  const { json, overnight, detach = overnight, dryRun, help } = input.options;
  if (detach && !dryRun && !help && !detached) return executeDetached(argv, input.options);
  const terminal = createTerminal(json ? process.stderr : process.stdout);
  let live: Live | undefined;
  let isInterrupted = false;
  const stopping = new AbortController();

  function interrupt(): void {
    if (command.runsChecks && !stopping.signal.aborted) {
      stopping.abort();
      return;
    }
    // Before the run has begun, or at a second Ctrl-C, the watchdog cleans up.
    if (!live || isInterrupted) process.exit(INTERRUPTED);
    isInterrupted = true;
    live.send({ type: "pause", reason: "interrupted" });
  }
  if (command.startsRun || command.runsChecks) {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, interrupt);
    process.on("SIGHUP", hasTerminal() ? interrupt : () => undefined);
  }

  const presenter = detached?.createStartReporter() ?? terminal;
  const host: Host = { directory: realpathSync(process.cwd()), place: "shell", presenter, readInput };
  host.isDetached = detached !== undefined;
  if (!json) host.write = (text) => void process.stdout.write(escapeForLog(text));
  host.signal = stopping.signal;
  host.serveTools = async (options) => (await import("../mcp/server.ts")).serve(host.directory, options);
  if (command.startsRun && process.stdin.isTTY && process.stderr.isTTY) {
    host.ask = async (question, signal) => {
      const { askInTerminal } = await import("./ask.ts");
      const answer = await terminal.suspend(() => askInTerminal(question, signal));
      if (answer === undefined && !signal.aborted) interrupt();
      return answer;
    };
  }
  const reply = await runCommand(command, input, host).catch((error: unknown) => {
    if (!stopping.signal.aborted) throw error;
  });
  if (!reply) return INTERRUPTED;
  if (!("live" in reply)) {
    if (detached) detached.sendAnswer({ exitCode: 0, ...reply });
    else if (json) printJson(reply.json, 2);
    else if (reply.text) print(reply.text);
    return reply.exitCode ?? 0;
  }
  live = reply.live;
  const run = await live.stopped;
  if (json && !detached) printJson(buildState(run), 2);
  return isInterrupted && run.status === "paused" ? INTERRUPTED : chooseRunExitCode(run);
}

/** Runs the executable, and gives its exit code. */
export async function main(argv: string[]): Promise<number> {
  // A reader that has gone away, as `head` does, is no reason to leave a run half done.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  const detached = takeDetachedMark() ? await import("./detach.ts") : undefined;
  try {
    if (argv.length === 1 && (argv[0] === "--version" || argv[0] === "-v")) {
      print(readPackageVersion());
      return 0;
    }
    return await execute(argv, detached);
  } catch (error) {
    const message = toOneLine(getMessage(error), 1000);
    const code = error instanceof InputError ? 2 : 1;
    detached?.sendAnswer({ text: message, json: { error: message }, exitCode: code, isError: true });
    process.stderr.write(escapeForLog(`ralph-loop: ${message}\n`));
    if (argv.includes("--json")) printJson({ error: message });
    return code;
  }
}
