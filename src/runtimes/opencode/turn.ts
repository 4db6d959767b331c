import { randomUUID } from "node:crypto";
import type { TurnEnd } from "../../core/turn.ts";
import { REFUSAL } from "../output.ts";
import type { ReportActivity } from "../runtime.ts";

export const NO_ANSWER = "Nobody is here to answer. Decide yourself, and say what you assumed.";

/** When a background subagent ends, the host wakes its parent a moment later. */
const WAKE_UP_MS = 2000;
/** A host that does not confirm an abort is not waited for any longer. */
const ABORT_LIMIT_MS = 10_000;

export interface TurnOptions {
  session: string;
  /** Whether we approve the host's permission asks, and how long a person has to answer an ask or a question first. */
  asks: { approve: boolean; waitMs: number };
  report: ReportActivity;
}

/** What OpenCode 1 and 2 each do in their own way. */
interface Controls<HostEvent> {
  handle(event: HostEvent): void;
  stop(session: string): void;
  /** How the turn ended, given that its session is idle. */
  end(): TurnEnd;
  onAbort?(): void;
}

/** Follows one prompt through a host's events, subagents included, until it has ended for good. */
export class Turn<HostEvent> {
  /** Goes into the prompt's metadata. Events before the host has stored that prompt belong to an earlier turn. */
  readonly mark = randomUUID();
  stage: "sent" | "begun" | "over" = "sent";
  /** Once the turn is aborted, how it will end. */
  aborting: TurnEnd | undefined;
  /** Who has refused an ask since the model began its latest answer in the turn's own session. */
  refusedBy: "person" | "us" | undefined;
  private resolveBegun?: () => void;
  private resolveEnded?: (end: TurnEnd) => void;
  /** The host is at work on the prompt, or the turn is over. */
  readonly begun = new Promise<void>((resolve) => {
    this.resolveBegun = resolve;
  });
  readonly ended = new Promise<TurnEnd>((resolve) => {
    this.resolveEnded = resolve;
  });
  private readonly working = new Set<string>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  /** What each open permission ask is about. */
  private readonly subjects = new Map<string, string>();

  constructor(
    private readonly options: TurnOptions,
    private readonly host: Controls<HostEvent>,
  ) {}

  handle(event: HostEvent): void {
    if (this.stage !== "over") this.host.handle(event);
  }

  finish(end: TurnEnd): void {
    this.stage = "over";
    for (const name of this.timers.keys()) this.cancelTimer(name);
    this.resolveBegun?.();
    this.resolveEnded?.(this.aborting ?? end);
  }

  /** Has the host stop the turn, which then ends as `end`. */
  abort(end: TurnEnd = { ended: "interrupted" }): void {
    if (this.aborting || this.stage === "over") return;
    this.aborting = end;
    this.startTimer("abort", ABORT_LIMIT_MS, () => this.finish(end));
    for (const id of this.working) this.host.stop(id);
    if (this.stage === "begun" && this.working.size === 0) this.finish(end);
    this.host.onAbort?.();
  }

  /** No subagent is at work. */
  isAlone(): boolean {
    return [...this.working].every((id) => id === this.options.session);
  }

  /** Notes that the turn's session, or a subagent's, is at work. */
  onBusy(id: string): void {
    if (id === this.options.session) {
      this.stage = "begun";
      this.resolveBegun?.();
    }
    // An abort that comes before the host has begun is lost, so it is sent again now.
    if (this.aborting && !this.working.has(id)) this.host.stop(id);
    this.working.add(id);
    this.cancelTimer("wake-up");
  }

  onIdle(id: string): void {
    if (!this.working.delete(id) || this.stage !== "begun") return;
    const own = id === this.options.session;
    const end = this.host.end();
    if (this.working.size > 0) {
      if (own && end.ended !== "replied") this.abort(end);
    } else if (own || this.aborting) this.finish(end);
    else this.startTimer("wake-up", WAKE_UP_MS, () => this.finish(end));
  }

  /** Calls `answer` unless a person answers in time. */
  onAsk(id: string, answer: () => void): void {
    this.startTimer(id, this.options.asks.waitMs, answer);
  }

  /** Decides on a permission unless a person does in time. `reply` approves it, or refuses it for the reason given. */
  onPermissionAsk(id: string, what: string, reply: (refusal?: string) => void): void {
    this.subjects.set(id, what);
    this.onAsk(id, () => {
      if (this.options.asks.approve) {
        this.options.report({ kind: "approved", what });
        return reply();
      }
      reply(REFUSAL);
      this.refusedBy ??= "us";
      this.options.report({ kind: "refused", what });
    });
  }

  onAnswer(id: string, rejected: boolean): void {
    const what = this.subjects.get(id);
    this.subjects.delete(id);
    if (!this.cancelTimer(id)) return;
    // When one ask is refused, the host refuses the session's other open asks by itself.
    if (rejected && this.refusedBy === "us" && what) this.options.report({ kind: "refused", what });
    else this.refusedBy = rejected ? "person" : undefined;
  }

  private cancelTimer(name: string): boolean {
    clearTimeout(this.timers.get(name));
    return this.timers.delete(name);
  }

  private startTimer(name: string, ms: number, action: () => void): void {
    this.cancelTimer(name);
    const timer = setTimeout(() => {
      if (this.timers.delete(name)) action();
    }, ms);
    this.timers.set(name, timer);
  }
}
