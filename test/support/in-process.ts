// The product's commands and runs in the test's own process, with a script in the agent's place.
import { execSync } from "node:child_process";
import { AGENTS_IDENTITY } from "../../src/adapters/git/authors.ts";
import { systemClock } from "../../src/adapters/process/clock.ts";
import { runCommand } from "../../src/commands/table.ts";
import type { Failure } from "../../src/core/turn.ts";
import type { Agent } from "../../src/engine/agent.ts";
import type { Clock } from "../../src/engine/ports.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { type Host, SILENT } from "../../src/lifecycle/host.ts";
import type { Live } from "../../src/lifecycle/supervise.ts";
import { RUNTIMES } from "../../src/runtimes/registry.ts";
import { writeFiles } from "./files.ts";
import { APPROVED } from "./model/script.ts";

export const DONE = "<promise>DONE</promise>";

export interface Turn {
  role: string;
  /** The task's id, and which of this role's turns on it this is, from 1. */
  id: string;
  n: number;
  prompt: string;
  directory: string;
  readOnly: boolean;
  model?: string;
  /** Runs a command where the agent works. */
  sh(command: string): void;
  write(files: Record<string, string>): void;
  /** Pauses the run, as a person would during this turn. */
  pause(): void;
  cancel(): void;
  spend(cost: number, tokens: number): void;
  /** Reports a tool call that is still running. */
  began(name: string, input: object): void;
  /** Reports a tool call, and then the closing message. */
  called(name: string, input: object): void;
  /** Runs a command, and reports its start and its end as a host does. */
  bash(command: string): void;
}

/** For a script to return, in place of a reply. */
export const failure = (kind: Failure["kind"], message: string, more: Partial<Failure> = {}) => ({
  ended: "failed" as const,
  failure: { kind, message, ...more },
});

/** Longer sleeps than the engine's own polls are waits for a provider. */
const LONGEST_POLL_MS = 500;

/** A clock that jumps over each wait. Time limits take their real time. */
function createHastyClock(): Clock {
  let skippedMs = 0;
  return {
    ...systemClock,
    now: () => Date.now() + skippedMs,
    async sleep(ms, signal) {
      if (ms <= LONGEST_POLL_MS) return systemClock.sleep(ms, signal);
      skippedMs += ms;
    },
  };
}

/** What each role does. With no reply, workers promise and reviewers approve. */
export type Script = Record<string, (turn: Turn) => unknown>;

export const sh = (cwd: string, command: string) => void execSync(command, { cwd, stdio: "pipe" });

const shAsAgent = (cwd: string, command: string) =>
  void execSync(command, { cwd, stdio: "pipe", env: { ...process.env, ...AGENTS_IDENTITY } });

/** Each worker makes the file that its story's check looks for. */
export const BUILDER: Script = { worker: ({ id, sh }) => sh(`echo built > ${id}.txt`) };

/** The script stands for a running OpenCode, which is refused a sandbox. After this its checks get a real one. */
export function allowSandbox() {
  RUNTIMES.opencode = { ...RUNTIMES.opencode, open: async ({ inside, run }) => inside(run) };
}

/** A host whose agent follows the script. Pass the run that it starts to `follow`, which waits for its end. */
export function scriptedHost(directory: string, script: Script) {
  const turns: Turn[] = [];
  let live: Live;
  const agent: Agent = {
    async turn({ role, prompt, directory, readOnly, model }, report, signal) {
      const id = (/^\[Ralph \w+ · (.*?)( ·|\])/.exec(prompt)?.[1] ?? "").replace(/^(iteration|round) .*/, "task");
      const n = 1 + turns.filter((turn) => turn.role === role && turn.id === id).length;
      const pause = () => live.send({ type: "pause", reason: "interrupted" });
      const cancel = () => live.send({ type: "cancel" });
      const began = (name: string, input: object) =>
        report({ kind: "tool", name, summary: "", input: JSON.stringify(input) });
      function called(name: string, input: object) {
        began(name, input);
        report({ kind: "closing" });
      }
      function bash(command: string) {
        const call = { kind: "tool" as const, name: "bash", summary: "", input: JSON.stringify({ command }) };
        report(call);
        shAsAgent(directory, `${command}; sleep 0.01`);
        report({ kind: "result", call, output: "", by: "agent" });
      }
      const spend = (cost: number, tokens: number) => report({ kind: "usage", usage: { cost, tokens } });
      const write = (files: Record<string, string>) => writeFiles(directory, files);
      const acts = {
        sh: (command: string) => shAsAgent(directory, command),
        write,
        pause,
        cancel,
        spend,
        began,
        called,
        bash,
      };
      turns.push({ role, id, n, prompt, directory, readOnly, model, ...acts });
      const reply = await script[role]?.(turns.at(-1)!);
      if (signal.aborted) return { ended: "interrupted" };
      if (reply?.ended === "failed") return reply;
      const text = typeof reply === "string" ? reply : readOnly ? APPROVED : DONE;
      return { ended: "replied", text, earlierText: "" };
    },
    close: async () => undefined,
  };
  const host: Host = {
    directory,
    place: "shell",
    presenter: SILENT,
    clock: createHastyClock(),
    openOpenCode: async () => agent,
  };
  function follow(started: Live) {
    live = started;
    return started.stopped;
  }
  return { host, turns, follow };
}

/** One command of the executable. Gives its reply, or the run that it started once that has stopped. */
export async function ralph(directory: string, args: string[], script: Script = {}) {
  const { host, turns, follow } = scriptedHost(directory, script);
  const { command, input } = readArgv(args);
  const reply = await runCommand(command, input, host);
  return { turns, ...("live" in reply ? { run: await follow(reply.live) } : reply) };
}

/** Like `ralph`, with an agent that writes one.txt and says done. Gives the text, or a run's status. */
export async function inProcess(directory: string, ...args: string[]) {
  const build = ({ sh }: Turn) => {
    sh("printf Built > one.txt");
    return DONE;
  };
  const { run, text } = await ralph(directory, args, { worker: build, reviewer: () => DONE });
  return run?.status ?? text;
}
