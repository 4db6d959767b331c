// One process of an agent, and the connection to it.
import { type AnyMessage, client, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { readPackageVersion } from "../../adapters/disk/package.ts";
import { killGroups, listGroupsUnder } from "../../adapters/process/descendants.ts";
import type { Launcher } from "../../adapters/process/launcher.ts";
import { CANNOT_RUN } from "../../adapters/process/missing-command.ts";
import { trackOrphans } from "../../adapters/process/sweep.ts";
import type { Failure } from "../../core/turn.ts";
import { getMessage } from "../../lib/errors.ts";
import { parseJson } from "../../lib/json.ts";
import { takeTail, toOneLine } from "../../lib/text.ts";
import { explainStartError } from "../start-errors.ts";
import {
  askSchema,
  type Hello,
  helloSchema,
  type PermissionAsk,
  quotaSchema,
  type Update,
  updateSchema,
} from "./messages.ts";
import type { Profile } from "./profiles.ts";

/** How long an agent has to answer the first request, and how much longer once it has printed something else. */
const START_LIMIT_MS = 60_000;
const AFTER_STRAY_MS = 15_000;
const MOST_STRAY_LINES = 1000;
const LONGEST_LINE = 64 << 20;

const messageSchema = z.looseObject({ jsonrpc: z.literal("2.0") });

/** Carries a failure that is already worded: the process has ended, cannot be talked to, or gives no usable session. */
export class AgentGone extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export interface Listener {
  update(session: string, update: Update): void;
  /** The id of the option that is chosen, if any is. */
  ask(ask: PermissionAsk): string | undefined;
  /** A line of the agent's output that is no message. */
  onStray(line: string): void;
}

export interface Launch {
  profile: Profile;
  /** The user's own command line, in place of the profile's. */
  commandLine: string | undefined;
  /** Words of ours for the end of that line, which messages leave out. */
  moreArguments?: string;
  launcher: Launcher;
  directory: string;
}

export interface AgentProcess {
  hello: Hello;
  /** The agent's command line in backticks, for messages to the user. */
  name: string;
  /** Rejects with the agent's error, or with AgentGone. */
  request(method: string, params: object): Promise<unknown>;
  notify(method: string, params: object): void;
  isGone(): boolean;
  /** When the agent's used-up quota returns, in seconds since 1970. Zero if it has told of no such quota. */
  quotaEndsAt(): number;
  /** Ends the process with all that it has started. Requests under way fail as `failure` says. */
  stop(failure?: Failure): Promise<void>;
}

export const describeStrayLine = (name: string, line: string): Failure => ({
  kind: "unknown",
  message: `${name} does not speak the Agent Client Protocol: it printed "${toOneLine(line, 120)}". Check that the command starts its ACP mode, as --acp often does, and that it logs only to standard error.`,
});

/** How the other turns of a process fail, when that process is ended to stop one turn. */
export const describeRestart = (name: string): Failure => ({
  kind: "transient",
  message: `${name} was restarted, to stop another turn`,
});

/**
 * Rejects with AgentGone unless the agent starts and answers in our version of the protocol, before `signal` aborts.
 */
export async function startAgent(
  { profile, commandLine, moreArguments, launcher, directory }: Launch,
  listener: Listener,
  signal?: AbortSignal,
): Promise<AgentProcess> {
  const name = `\`${toOneLine(commandLine ?? [profile.command, ...profile.args].join(" "), 60)}\``;
  const options = { cwd: directory, keepsInput: true, shell: commandLine !== undefined };
  const command = [commandLine ?? profile.command, moreArguments].filter(Boolean).join(" ");
  const tracked = trackOrphans(launcher);
  const group = tracked.launcher.start(command, commandLine ? [] : profile.args, options);
  const { stdin, stdout, stderr, pid } = group.child;
  /** The end of the agent's standard error. */
  let stderrTail = "";
  /** The last line of the agent's output, while that line is incomplete. */
  let pending = "";
  /** The lines that are no message, from before the agent answered `initialize`. */
  const strays: string[] = [];
  let hasBegun = false;
  let quotaEndsAt = 0;
  /** Why the process has ended or is being stopped. The first cause counts. */
  let cause: Failure | undefined;
  const timers: NodeJS.Timeout[] = [];

  function explainEnd(code: number | null): Failure {
    // The end of a crash's output is only its stack.
    const gist = /^\w*Error\b.*/m.exec(stderrTail)?.[0] ?? takeTail(stderrTail, 200);
    const words = gist.trim() ? `: ${toOneLine(gist, 200).replace(/\.$/, "")}` : "";
    const how = `${name} ${code === null ? "was killed" : `exited with code ${code}`}`;
    if (hasBegun) return { kind: "crashed", message: `${how} during the turn${words}.` };
    if (CANNOT_RUN.includes(code ?? 0))
      return { kind: "permanent", message: `${name} cannot be run${words}. Install it, or correct --agent-command.` };
    const [stray = pending] = strays;
    if (stray.trim()) return describeStrayLine(name, stray);
    const needs = profile.needs ? ` It needs ${profile.needs}.` : "";
    return {
      kind: "crashed",
      message: `${how} before it answered${words}.${needs} Check that the command starts its ACP mode, and that it is up to date.`,
    };
  }

  const explainFailedStart = (error: unknown): Failure => ({
    kind: "permanent",
    message: explainStartError(profile, error),
  });

  const ended = group.ended.then(explainEnd, explainFailedStart).then((failure) => {
    cause ??= failure;
    tracked.killOrphans();
    for (const timer of timers) clearTimeout(timer);
    connection.close();
    return cause;
  });

  async function stop(failure: Failure = { kind: "crashed", message: `${name} was stopped.` }): Promise<void> {
    // Agents run each command in a process group of its own, which a signal to theirs does not reach.
    const groups = pid === undefined || cause ? [] : listGroupsUnder(pid);
    cause ??= failure;
    group.stop();
    await ended;
    await killGroups(groups);
  }

  function onStray(line: string): void {
    // A message that is broken may be the answer that we wait for.
    if (/^\s*\{\s*"jsonrpc"/.test(line) || strays.length >= MOST_STRAY_LINES) void stop(describeStrayLine(name, line));
    else if (hasBegun) listener.onStray(line);
    else if (strays.push(line) === 1) timers.push(setTimeout(stop, AFTER_STRAY_MS, describeStrayLine(name, line)));
  }

  // The SDK's own reader only logs a line that is no message, which would leave us waiting.
  const readable = new ReadableStream<AnyMessage>({
    start(messages) {
      stdout.setEncoding("utf8").on("data", (chunk: string) => {
        const [first = "", ...others] = chunk.split("\n");
        const lines = [pending + first, ...others];
        pending = lines.pop() ?? "";
        if (pending.length > LONGEST_LINE) void stop(describeStrayLine(name, pending));
        for (const line of lines) {
          const message = cause ? undefined : parseJson(messageSchema, line);
          if (message && !connection.signal.aborted) messages.enqueue(message as AnyMessage);
          else if (!cause && line.trim()) onStray(line);
        }
      });
    },
  });
  stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderrTail = takeTail(stderrTail + chunk, 4000);
  });
  const writable = new WritableStream<AnyMessage>({
    write: (message) => void stdin.write(`${JSON.stringify(message)}\n`),
  });
  const connection = client({ name: "ralphproof" })
    .onNotification("session/update", updateSchema, ({ params }) => listener.update(params.sessionId, params.update))
    .onNotification("quota/status_update", quotaSchema, ({ params }) => {
      // The answer to another request, such as that for a title, may name no quota at all.
      quotaEndsAt = params.endsAt || quotaEndsAt;
    })
    .onRequest("session/request_permission", askSchema, ({ params }) => {
      const optionId = listener.ask(params);
      return { outcome: optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
    })
    .connect({ readable, writable });

  const request: AgentProcess["request"] = (method, params) =>
    connection.agent.request(method, params).catch(async (error: unknown) => {
      if (!connection.signal.aborted) throw error;
      await stop();
      throw new AgentGone(await ended);
    });

  const silent: Failure = {
    kind: "unknown",
    message: `${name} gave no answer in a minute. Check that the command starts its ACP mode. If it waits for a login, ${profile.login}.`,
  };
  timers.push(setTimeout(() => stop(pending.trim() ? describeStrayLine(name, pending) : silent), START_LIMIT_MS));
  function giveUp(): void {
    if (!hasBegun) void stop(describeRestart(name));
  }
  signal?.addEventListener("abort", giveUp);
  if (signal?.aborted) giveUp();
  const clientInfo = { name: "ralphproof", version: readPackageVersion() };
  const answer = await request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    // An agent then keeps its own warnings out of the model's words.
    clientCapabilities: { session: { notices: {} } },
    clientInfo,
  }).catch((error: unknown) => (error instanceof AgentGone ? Promise.reject(error) : getMessage(error)));
  const hello = helloSchema.safeParse(answer).data;
  if (hello?.protocolVersion !== PROTOCOL_VERSION) {
    const other = `${name} speaks version ${hello?.protocolVersion} of the Agent Client Protocol, and ralphproof version ${PROTOCOL_VERSION}. Update the older one.`;
    await stop(hello ? { kind: "permanent", message: other } : describeStrayLine(name, JSON.stringify(answer) ?? ""));
    throw new AgentGone(await ended);
  }
  for (const timer of timers.splice(0)) clearTimeout(timer);
  strays.length = 0;
  hasBegun = true;
  const notify: AgentProcess["notify"] = (method, params) =>
    void connection.agent.notify(method, params).catch(() => undefined);
  return { hello, name, request, notify, stop, isGone: () => cause !== undefined, quotaEndsAt: () => quotaEndsAt };
}
