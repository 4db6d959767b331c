import { EventEmitter, once } from "node:events";
import type { Run } from "../../core/run.ts";
import type { TurnEnd } from "../../core/turn.ts";
import type { Agent, Disturbance, TurnRequest } from "../../engine/agent.ts";
import type { ReportActivity } from "../runtime.ts";
import { HOST_GONE, toTurnEnd } from "./host.ts";
import { type HostRequest, lackedTools, READER_AGENT } from "./reader.ts";
import { createEchoTest, type EchoTest } from "./stream.ts";
import type { Turn, TurnOptions } from "./turn.ts";

export interface OpenCodeOptions {
  /** A person may be watching, and so gets the first chance to answer an ask. */
  attended: boolean;
  /** Called whenever the sessions that are at work for the run change. */
  onSessions(sessions: string[]): void;
}

/** What OpenCode 1 and 2 each do in their own way. */
interface Protocol {
  /** Subscribes to the host's events until `signal` aborts, and waits for the project to open. */
  connect(signal: AbortSignal): Promise<void>;
  prompt(request: HostRequest, report: ReportActivity, signal: AbortSignal): Promise<TurnEnd>;
  hasReader(directory: string): Promise<boolean>;
  cleanUp?(): Promise<unknown>;
}

/** One run's connection to either OpenCode: the stream of events, and the turns that follow it. */
export class Connection<HostEvent> {
  /** The stream of events has ended. */
  isGone = false;
  disturb: (disturbance: Disturbance) => void = () => undefined;
  private lastWorker: string | undefined;
  private readonly closing = new AbortController();
  private readonly changes = new EventEmitter();
  /** The turns under way, by session. A subagent's session leads to the turn that it works for. */
  private readonly turns = new Map<string, Turn<HostEvent>>();

  constructor(
    private readonly run: Run,
    private readonly options: OpenCodeOptions,
  ) {}

  async open({ connect, prompt, hasReader, cleanUp }: Protocol): Promise<Agent> {
    await connect(this.closing.signal).catch((error: unknown) => {
      this.closing.abort();
      throw error;
    });
    const needTools = new Set<string | undefined>();
    /**
     * If a model refuses a read-only turn for its lack of tools, takes that turn and the model's later ones as the
     * reader agent.
     */
    const takeTurn: Agent["turn"] = async (request, report, signal) => {
      const known = request.readOnly && needTools.has(request.model) && (await hasReader(request.directory));
      const end = await prompt({ ...request, reader: known ? READER_AGENT.name : undefined }, report, signal);
      if (known || !lackedTools(request, end) || !(await hasReader(request.directory))) return end;
      needTools.add(request.model);
      return prompt({ ...request, session: undefined, reader: READER_AGENT.name }, report, signal);
    };
    return {
      turn: (request, report, signal) => takeTurn(request, report, signal).catch((error) => toTurnEnd(error, signal)),
      watch: (listener) => {
        this.disturb = listener;
      },
      close: async () => {
        this.closing.abort();
        if (!this.isGone) await cleanUp?.();
      },
    };
  }

  /** Gives `route` each event in the background. When the stream ends or fails, so do the turns. */
  listen(
    events: AsyncIterable<unknown>,
    parse: (raw: unknown, isEcho: EchoTest) => HostEvent | undefined,
    route: (event: HostEvent) => void,
  ): void {
    const read = async (): Promise<void> => {
      const isEcho = createEchoTest();
      for await (const raw of events) {
        const event = parse(raw, isEcho);
        if (event) route(event);
        this.changes.emit("change");
      }
    };
    const hangUp = (): void => {
      this.isGone = true;
      for (const turn of this.turns.values()) turn.finish(HOST_GONE);
      this.changes.emit("change");
      if (!this.closing.signal.aborted) this.disturb("crashed");
    };
    read().then(hangUp, hangUp);
  }

  /** Resolves after the host's next event of any kind, or when the stream ends. */
  waitForEvent(signal?: AbortSignal): Promise<unknown> {
    return once(this.changes, "change", { signal });
  }

  /**
   * The session that a new one goes under: the user's, else, for a reviewer, the worker that it reviews. Only a session
   * in the same folder can be a child.
   */
  chooseParent({ directory, readOnly }: TurnRequest): string | undefined {
    if (directory !== this.run.directory) return undefined;
    const usersSession = this.run.worktree ? undefined : this.run.session;
    return usersSession ?? (readOnly ? this.lastWorker : undefined);
  }

  /** Reports the session that a request has got, and gives the options for its turn. */
  begin(session: string, { directory, readOnly }: TurnRequest, report: ReportActivity): TurnOptions {
    const { auto, askTimeout } = this.run.settings;
    if (!readOnly && directory === this.run.directory) this.lastWorker = session;
    report({ kind: "session", id: session });
    return { session, report, asks: { approve: auto, waitMs: this.options.attended && !auto ? askTimeout : 0 } };
  }

  findTurn(session = ""): Turn<HostEvent> | undefined {
    return this.turns.get(session);
  }

  assign(session: string, turn: Turn<HostEvent>): void {
    this.turns.set(session, turn);
    this.options.onSessions([...this.turns.keys()]);
  }

  /** Has `send` post the prompt with this metadata, waits for the turn's end, and then forgets its sessions. */
  async complete(turn: Turn<HostEvent>, signal: AbortSignal, send: (metadata: object) => unknown): Promise<TurnEnd> {
    const abort = (): void => turn.abort();
    signal.addEventListener("abort", abort);
    try {
      // With the run's id, our plugin in a server that we did not start marks the turn's commands.
      await send({ ralph: turn.mark, ...(this.run.settings.attach && { ralphRun: this.run.id }) });
      return await turn.ended;
    } finally {
      signal.removeEventListener("abort", abort);
      turn.finish({ ended: "interrupted" });
      for (const [session, owner] of this.turns) if (owner === turn) this.turns.delete(session);
      this.options.onSessions([...this.turns.keys()]);
    }
  }
}
