// One long-lived process of an agent, which takes several turns at once. It is started again whenever it has gone.
import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { LONG_WAIT_MS } from "../../core/models.ts";
import type { Settings } from "../../core/settings.ts";
import type { TurnEnd, Usage } from "../../core/turn.ts";
import type { Agent, TurnRequest } from "../../engine/agent.ts";
import { toOneLine } from "../../lib/text.ts";
import { formatDuration } from "../../views/units.ts";
import { REFUSAL, toFailedEnd } from "../output.ts";
import type { ReportActivity } from "../runtime.ts";
import { readFailure } from "./failures.ts";
import { resultSchema } from "./messages.ts";
import { describeRestart, describeStrayLine, type Launch, type Listener, startAgent } from "./process.ts";
import { findProfile } from "./profiles.ts";
import { openSessions, type Session } from "./sessions.ts";
import { planSubagentsServer, type SubagentsServer } from "./subagents.ts";
import { Turn } from "./turn.ts";

const WATCH_MS = 250;
/** How long an agent has to confirm a cancel, before its process is ended. */
const CANCEL_LIMIT_MS = 3000;
/** A turn is given up if the agent prints something else than the protocol, and then nothing for so long. */
const AFTER_STRAY_MS = 30_000;
/** The protocol does not say how long a provider wants us to wait. */
const WAIT_AFTER_SILENCE_MS = 10 * LONG_WAIT_MS;
const MOST_REFUSALS = 10;
/** Some agents answer a prompt before they have sent all its text. They get this long for each further piece. */
const LATE_TEXT_MS = 1200;
const ALL_LATE_TEXT_MS = 30_000;

interface HostOptions extends Launch {
  settings: Pick<Settings, "auto" | "fresh" | "sandbox" | "silenceTimeout">;
  /** The part of a session's total cost that has not been counted yet. `lasts` says that later turns go on in it. */
  countCost(session: string, total: number, lasts: boolean): number;
}

/** Waits until the agent has stopped sending text. A reply that ends in a promise is whole, and needs no wait. */
async function waitForLateText(turn: Turn, signal: AbortSignal): Promise<void> {
  const answeredAt = performance.now();
  while (!signal.aborted && !turn.closingText.endsWith("</promise>")) {
    const now = performance.now();
    if (now - Math.max(answeredAt, turn.activeAt) >= LATE_TEXT_MS || now - answeredAt >= ALL_LATE_TEXT_MS) return;
    await sleep(25);
  }
}

export function openAcpHost(options: HostOptions) {
  const { settings } = options;
  let current: ReturnType<typeof start> | undefined;
  /** The turns under way, those that are still opening their sessions included. */
  let underWay = 0;

  async function start(signal?: AbortSignal) {
    const turns = new Map<string, Turn>();
    const listener: Listener = {
      update(session, update) {
        const turn = turns.get(session) ?? [...turns.values()].find((each) => each.waitsFor(update));
        turn?.handle(update);
      },
      ask(ask) {
        // A subagent may ask under an id of its own, which can be placed only while one turn is under way.
        const onlyTurn = turns.size === 1 ? [...turns.values()][0] : undefined;
        return (turns.get(ask.sessionId) ?? onlyTurn)?.answer(ask);
      },
      onStray(line) {
        for (const turn of turns.values()) turn.stray ??= line;
      },
    };
    let agent = await startAgent(options, listener, signal);
    const { name = "", version } = agent.hello.agentInfo ?? {};
    const profile = findProfile(name, version) ?? options.profile;
    // OpenCode 1 needs a port and OpenCode 2 refuses the argument. Only the agent's first answer tells which this is.
    const server = profile.dropsSubagentsAsks ? await planSubagentsServer(options) : undefined;
    if (server) {
      await agent.stop();
      agent = await startAgent(server.launch, listener, signal).catch(() => startAgent(options, listener, signal));
    }
    return { agent, profile, turns, server, ...openSessions(agent, profile, settings) };
  }
  type Started = Awaited<ReturnType<typeof start>>;

  /** The running process, or a new one if the last has gone. Turns that ask at the same time share one start. */
  async function ensureStarted(signal?: AbortSignal): Promise<Started> {
    const last = current;
    const found = await last?.catch(() => undefined);
    if (current === last && (!found || found.agent.isGone())) current = start(signal);
    return current ?? start();
  }

  /** `hearsSubagents` is false while a subagent may be waiting for an answer that we cannot give. */
  function findTrouble({ agent }: Started, turn: Turn, hearsSubagents: boolean): TurnEnd | undefined {
    const quietMs = performance.now() - turn.activeAt;
    if (!hearsSubagents && turn.isOnlyInSubagents && quietMs > settings.silenceTimeout)
      return {
        ended: "stopped",
        cause: "its subagent may have asked for a permission, which nobody can give. Use no subagent",
      };
    if (turn.isInCall) return undefined;
    if (turn.stray && quietMs > Math.min(AFTER_STRAY_MS, settings.silenceTimeout))
      return toFailedEnd(describeStrayLine(agent.name, turn.stray));
    if (quietMs <= settings.silenceTimeout) return undefined;
    const message = `${agent.name} was silent for ${formatDuration(settings.silenceTimeout)}, as it is when its provider asks for a long wait. If the model is only slow, raise --silence-timeout`;
    return toFailedEnd({ kind: "transient", message, retryAfterMs: WAIT_AFTER_SILENCE_MS });
  }

  /**
   * Watches the turn until `signal` aborts. If the turn must be cut short before that, gives the end that it should
   * have.
   */
  async function watch(started: Started, turn: Turn, signal: AbortSignal): Promise<TurnEnd | undefined> {
    const { profile, server, turns } = started;
    const answerSubagents = (from: SubagentsServer): Promise<boolean> =>
      from
        .answerAsks(turn.context.request.directory, turns, (call) => !signal.aborted && turn.allows(call))
        .then(
          () => true,
          () => false,
        );
    while (await sleep(WATCH_MS, true, { signal }).catch(() => false)) {
      const hearsSubagents = server && turn.isInCall ? await answerSubagents(server) : !profile.dropsSubagentsAsks;
      const trouble = findTrouble(started, turn, hearsSubagents);
      if (trouble && !signal.aborted) return trouble;
    }
    return undefined;
  }

  /**
   * Prompts until the agent ends the turn by its own choice. Most agents end it when we refuse an ask, some as if the
   * user had cancelled, and are then told to go on without what they asked for.
   */
  async function converse(
    { agent, profile }: Started,
    session: Session,
    turn: Turn,
    signal: AbortSignal,
  ): Promise<TurnEnd> {
    let text = turn.context.request.prompt;
    let refusals = 0;
    while (!signal.aborted) {
      const answer = await agent.request("session/prompt", { sessionId: session.id, prompt: [{ type: "text", text }] });
      // Updates that came just before the answer are handled first.
      await nextTick();
      const { stopReason, usage } = resultSchema.parse(answer ?? {});
      const before = profile.tokens === "session" && session.tokens <= (usage ?? 0) ? session.tokens : 0;
      session.tokens = usage ?? session.tokens;
      if (usage && profile.tokens !== "chunks")
        turn.context.report({ kind: "usage", usage: { cost: 0, tokens: usage - before } });
      if (stopReason === "refusal") return { ended: "stopped", cause: "the model declined to go on" };
      if (stopReason !== "cancelled" && !turn.wasRefused) await waitForLateText(turn, signal);
      // A reply that was cut short may hold the first half of a sentence about the promise.
      if (stopReason?.startsWith("max_")) turn.goOn();
      if (!turn.wasRefused)
        return stopReason === "cancelled"
          ? { ended: "stopped", cause: "the agent cancelled its own turn" }
          : turn.end((usage ?? before) - before);
      if (++refusals >= MOST_REFUSALS)
        return { ended: "stopped", cause: `it asked ${refusals} times for what is refused` };
      turn.goOn();
      text = REFUSAL;
    }
    return { ended: "interrupted" };
  }

  async function takeTurn(
    started: Started,
    request: TurnRequest,
    report: ReportActivity,
    signal: AbortSignal,
  ): Promise<TurnEnd> {
    const { agent, profile, turns } = started;
    const lasts = !settings.fresh && !request.readOnly;
    const cut = new AbortController();
    const over = new AbortController();
    let session: Session | undefined;
    let trouble: TurnEnd | undefined;
    let killing: NodeJS.Timeout | undefined;
    const turn = new Turn({
      request,
      profile,
      report,
      approvesAll: settings.auto,
      onUsage({ sessionCost, tokens = 0 }) {
        const cost = session && sessionCost !== undefined ? options.countCost(session.id, sessionCost, lasts) : 0;
        const usage: Usage = { cost, tokens: profile.tokens === "chunks" ? tokens : 0 };
        if (usage.cost > 0 || usage.tokens > 0) report({ kind: "usage", usage });
      },
    });
    let wasInCall = false;
    function cancel(): void {
      if (cut.signal.aborted) return;
      cut.abort();
      if (session) agent.notify("session/cancel", { sessionId: session.id });
      wasInCall = turn.isInCall;
      killing = setTimeout(agent.stop, CANCEL_LIMIT_MS, describeRestart(agent.name));
    }
    void watch(started, turn, over.signal).then((found) => {
      trouble = found;
      if (trouble) cancel();
    });
    signal.addEventListener("abort", cancel);
    if (signal.aborted) cancel();
    let end: TurnEnd;
    try {
      session = await started.ensureSession(request);
      // What a loaded session plays back has come by now, and is no part of this turn.
      await nextTick();
      report({ kind: "session", id: session.id });
      turns.set(session.id, turn);
      end = await converse(started, session, turn, cut.signal);
    } catch (error) {
      end = toFailedEnd(readFailure(error, profile, agent.quotaEndsAt()));
    }
    signal.removeEventListener("abort", cancel);
    over.abort();
    clearTimeout(killing);
    if (session) turns.delete(session.id);
    // An agent may confirm a cancel while its command runs on. Ending the process is the only way to be sure.
    const mayRunOn = cut.signal.aborted && (underWay === 1 || wasInCall);
    // An adapter may outlive the program behind it, and then fails every turn.
    const mayBeBroken = end.ended === "failed" && end.failure.kind === "unknown" && underWay === 1;
    if (mayRunOn || mayBeBroken) await agent.stop(describeRestart(agent.name));
    else if (session && !lasts) started.close(session);
    if (turn.stray && !trouble)
      report({ kind: "warning", text: `${agent.name} printed "${toOneLine(turn.stray, 80)}" among its messages.` });
    return signal.aborted ? { ended: "interrupted" } : (trouble ?? end);
  }

  const turn: Agent["turn"] = async (request, report, signal) => {
    underWay++;
    try {
      return await takeTurn(await ensureStarted(signal), request, report, signal);
    } catch (error) {
      return signal.aborted ? { ended: "interrupted" } : toFailedEnd(readFailure(error, options.profile));
    } finally {
      underWay--;
    }
  };

  async function close(): Promise<void> {
    const started = await current?.catch(() => undefined);
    await started?.agent.stop();
  }

  return { ensureStarted, turn, close };
}
