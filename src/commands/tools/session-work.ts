import { existsSync } from "node:fs";
import { createRunLauncher } from "../../adapters/process/launcher.ts";
import { getRunFolder, isLive, listRunKeys, readRun } from "../../adapters/store/runs.ts";
import { settingsSchema } from "../../core/settings.ts";
import type { Activity } from "../../engine/agent.ts";
import { getMessage, InputError, NotInstalled, SetupError } from "../../lib/errors.ts";
import { listSome, takeHead, toOneLine } from "../../lib/text.ts";
import { REPLY_LIMIT } from "../../lib/tool.ts";
import { withUnrecordedRun } from "../../lifecycle/unrecorded.ts";
import { findCodexSessions, listCodexSessions, readCodexMessages } from "../../runtimes/codex/sessions.ts";
import { openAgent, prepareOpening } from "../../runtimes/open.ts";
import { startServer } from "../../runtimes/opencode/server.ts";
import {
  listOpenCodeSessions,
  openSessionSource,
  readOpenCodeMessages,
  type SessionSource,
} from "../../runtimes/opencode/stored.ts";
import { getRuntime } from "../../runtimes/registry.ts";
import type { SessionMessage, SessionSummary } from "../../runtimes/stored-session.ts";
import { resolveSettings } from "../config.ts";
import { type Caller, resolveHost } from "./caller.ts";
import { takeFitting } from "./limit.ts";

const SHOWN_TEXT = 4000;

function withOpenCode<T>(caller: Caller, read: (source: SessionSource) => Promise<T>): Promise<T> {
  if (caller.openCode) return read(caller.openCode);
  return withUnrecordedRun(
    { directory: caller.directory, request: "", settings: settingsSchema.parse({}) },
    async (run) => {
      const server = await startServer(getRunFolder(run), createRunLauncher(run.id));
      try {
        return await read(await openSessionSource(server));
      } finally {
        await server.close();
      }
    },
  );
}

/** In local time, as Codex files its sessions. */
function formatDay(time: string): string {
  const date = new Date(time);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((n) => String(n).padStart(2, "0")).join("/");
}

interface Filter {
  date?: string | undefined;
  limit: number;
  runtime?: SessionSummary["runtime"] | undefined;
}

async function listOpenCode(source: SessionSource, { date, limit }: Filter): Promise<SessionSummary[]> {
  const sessions = (await listOpenCodeSessions(source)).filter(({ time }) => !date || formatDay(time) === date);
  const counted: SessionSummary[] = [];
  for (const session of sessions.slice(0, limit))
    counted.push({ ...session, messageCount: (await readOpenCodeMessages(source, session.id)).length });
  return counted;
}

/** The runtimes whose sessions can be listed. */
const LISTERS: Record<SessionSummary["runtime"], (filter: Filter, caller: Caller) => Promise<SessionSummary[]>> = {
  codex: async (filter) => listCodexSessions(filter),
  opencode: (filter, caller) => withOpenCode(caller, (source) => listOpenCode(source, filter)),
};

export async function list(filter: Filter, caller: Caller): Promise<object> {
  const sessions: SessionSummary[] = [];
  let note: string | undefined;
  for (const [runtime, lister] of Object.entries(LISTERS)) {
    try {
      if (runtime === (filter.runtime ?? runtime)) sessions.push(...(await lister(filter, caller)));
    } catch (error) {
      if (filter.runtime) throw error;
      if (!(error instanceof NotInstalled))
        note = `${getRuntime({ runtime }).title}'s sessions are left out: ${getMessage(error)}`;
    }
  }
  return { sessions: sessions.sort((a, b) => b.time.localeCompare(a.time)).slice(0, filter.limit), note };
}

function only<T extends { id: string }>(matches: T[], prefix: string): T {
  const [match] = matches;
  if (match && matches.length === 1) return match;
  const cause = `${match ? "Several sessions start" : "No session starts"} with "${toOneLine(prefix, 60)}"`;
  throw new InputError(
    `${cause}. ${match ? `Give one of ${listSome(matches.map(({ id }) => id))}` : "ralph_sessions lists them"}.`,
  );
}

async function read(prefix: string, caller: Caller): Promise<{ session: SessionSummary; messages: SessionMessage[] }> {
  // Codex's ids are hexadecimal.
  if (!prefix.startsWith("ses")) {
    const session = only(findCodexSessions(prefix), prefix);
    return { session, messages: readCodexMessages(session.file) };
  }
  return withOpenCode(caller, async (source) => {
    const found = only(
      (await listOpenCodeSessions(source)).filter(({ id }) => id.startsWith(prefix)),
      prefix,
    );
    const messages = await readOpenCodeMessages(source, found.id);
    return { session: { ...found, messageCount: messages.length }, messages };
  });
}

function parseRanges(typed: string): { from: number; to: number }[] {
  return typed.split(",").map((range) => {
    const [, from, to = from] = /^\s*(\d+)\s*(?:(?:\.{2,3}|…|-)\s*(\d+)\s*)?$/.exec(range) ?? [];
    if (Number(from) <= Number(to)) return { from: Number(from), to: Number(to) };
    throw new InputError(`"${toOneLine(range, 40)}" is not a range. Write ranges as 1...3,5...7, counting from 0.`);
  });
}

export async function show(args: { sessionId: string; ranges?: string | undefined }, caller: Caller): Promise<object> {
  const ranges = args.ranges === undefined ? [{ from: 0, to: Infinity }] : parseRanges(args.ranges);
  const { session, messages: all } = await read(args.sessionId.trim(), caller);
  const wanted = all
    .map((message, index) => ({ index, ...message }))
    .filter(({ index }) => ranges.some(({ from, to }) => index >= from && index <= to));
  const limit = wanted.length === 1 ? REPLY_LIMIT : SHOWN_TEXT;
  const messages = takeFitting(wanted.map((message) => ({ ...message, text: takeHead(message.text, limit) })));
  const cuts = [
    messages.length < wanted.length && `Cut before message ${wanted[messages.length]?.index}; ask for later ranges.`,
    wanted.some(({ text }) => text.length > limit) && "Long messages end in …; one asked for alone is cut less.",
  ];
  return { ...session, messages, truncated: cuts.filter(Boolean).join(" ") || undefined };
}

export async function resume(args: { sessionId: string; message: string }, caller: Caller): Promise<object> {
  const { id, folder, runtime, model } = (await read(args.sessionId.trim(), caller)).session;
  if (!existsSync(folder)) throw new InputError(`The session's folder ${folder} is gone. Restore it first.`);
  const host = { ...resolveHost(folder, caller), session: undefined };
  if (id === caller.hostFor(caller.directory).session)
    throw new InputError("That is this very session. Answer the message yourself.");
  const job = listRunKeys(host.directory).find((key) => isLive(key) && readRun(key)?.status === "running");
  if (job)
    throw new InputError(`Job ${job.id} is working in ${folder}. Wait for it, or pause it with ralph_loop_cancel.`);
  const ofOtherAgents = { agent: undefined, attach: undefined, reviewRuntime: undefined, agentCommand: undefined };
  const settings = resolveSettings({ ...caller.options, ...ofOtherAgents, runtime, model }, host);
  return withUnrecordedRun(
    { directory: host.directory, request: args.message, settings },
    async (run, watchdog, sandbox) => {
      const agent = await openAgent(prepareOpening({ run, watchdog, inside: host.openOpenCode }, sandbox));
      const seen: Activity[] = [];
      const signal = AbortSignal.any([
        AbortSignal.timeout(settings.turnTimeout),
        ...(caller.signal ? [caller.signal] : []),
      ]);
      const request = { role: "worker" as const, prompt: args.message, directory: host.directory, readOnly: false };
      const end = await agent
        .turn(
          { ...request, session: id, model, title: toOneLine(args.message, 60) },
          (activity) => seen.push(activity),
          signal,
        )
        .finally(() => agent.close());
      if (end.ended === "failed") throw new SetupError(end.failure.message);
      if (end.ended !== "replied")
        throw new SetupError(`The turn gave no answer (${end.ended}). ralph_session_show has what was said.`);
      return {
        sessionId: seen.findLast((activity) => activity.kind === "session")?.id ?? id,
        reply: takeHead(end.text, REPLY_LIMIT),
        toolCalls: seen.filter(({ kind }) => kind === "tool").length,
        refused: seen.flatMap((activity) => (activity.kind === "refused" ? activity.what : [])),
      };
    },
  );
}
