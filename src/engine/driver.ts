import { apply } from "../core/apply.ts";
import { decide } from "../core/decide.ts";
import type { Action, Event } from "../core/events.ts";
import { findSpentBudget } from "../core/limits.ts";
import type { Run } from "../core/run.ts";
import { getMessage, isDiskFull, NeedsPerson, TaskNeedsPerson } from "../lib/errors.ts";
import { createQueue } from "../lib/queue.ts";
import { ACTIONS } from "./actions.ts";
import type { Disturbance } from "./agent.ts";
import { maskEvent, maskPorts, type Secrets } from "./masking.ts";
import type { Ports } from "./ports.ts";
import { createSharing } from "./sharing.ts";

const DISTURBANCES: Record<Disturbance, Event> = {
  interrupted: { type: "pause", reason: "interrupted" },
  deleted: { type: "cancel", detail: "the session was deleted" },
  crashed: { type: "pause", reason: "crashed", detail: "the host went away" },
};

const POLL_MS = 100;
/** A crash loses at most this much of the time spent. */
const TICK_MS = 15_000;
/** A process that has not run for this long was asleep. */
const SLEEP_MS = 60_000;

interface DriverPorts extends Ports {
  secrets: Secrets;
}

export interface Driver {
  send(event: Event): void;
  /** The run once it has stopped and nothing of it is under way. Never rejects. */
  stopped: Promise<Run>;
}

function interpretError({ id, kind }: Action, error: unknown): Event {
  const detail = getMessage(error);
  const isOwn = error instanceof TaskNeedsPerson;
  if (error instanceof NeedsPerson)
    return { type: "result", action: id, result: { kind: "needs_person", detail, isOwn } };
  // Nothing can be set aside on a full disk, and planning again might ask a person the same question.
  if (isDiskFull(error) || kind === "plan") return { type: "error", detail };
  return { type: "result", action: id, result: { kind: "threw", detail } };
}

/** Applies `first`, then decides, performs and applies until the run stops. */
export function drive(initial: Run, first: Event, ports: DriverPorts): Driver {
  const { store, mode, clock, observer, secrets } = ports;
  const masked = maskPorts(ports, secrets);
  const sharing = createSharing(clock);
  const agent = sharing.watchAgent(masked.agent);
  const shared = {
    ...masked,
    agent,
    sharing,
    secrets,
    mask: secrets.mask,
    readings: new Map(),
    trails: new Map(),
  };
  const underWay = new Map<string, AbortController>();
  const started = new Set<string>();
  const inProject = createQueue();
  const over = new AbortController();
  let run = initial;
  let recorded: Run | undefined;

  function take(event: Event): void {
    const previous = run;
    if (recorded && run.status === "running" && clock.now() - run.updatedAt > TICK_MS + SLEEP_MS)
      run = apply(run, { type: "woke" }, clock.now());
    run = apply(run, event, clock.now());
    if (run === previous && recorded) return;
    try {
      store.save(run, event);
    } catch (error) {
      const detail = `the run record cannot be saved (${getMessage(error)}). Free some space or repair the folder`;
      // Nothing may start that the record does not know of.
      const running = [previous, run].find(({ status }) => status === "running");
      const failure: Event = running ? { type: "error", detail } : { type: "warning", text: detail };
      run = apply(running ?? previous, failure, clock.now());
    }
    try {
      mode.record?.(run, recorded);
    } catch (error) {
      run = apply(run, { type: "warning", text: getMessage(error) }, clock.now());
    }
    recorded = run;
    observer.change(run, previous);
  }

  function takeFrom(source: () => Event[]): void {
    try {
      for (const event of source()) take(event);
    } catch (error) {
      take({ type: "error", detail: getMessage(error) });
    }
  }

  async function perform(action: Action, signal: AbortSignal): Promise<Event> {
    try {
      const task = run.tasks.find(({ id }) => id === action.task);
      if (!task) throw new Error(`there is no task ${action.task}`);
      const copy = task.slot === undefined ? shared.workspace : shared.workspace.openSlot(task.slot);
      const result = await ACTIONS[action.kind]({ ...shared, run, task, copy, signal, emit: send, inProject });
      return { type: "result", action: action.id, result };
    } catch (error) {
      return interpretError(action, error);
    }
  }

  function pollOutside(): Event[] {
    const received = store.receive();
    const fromMode = run.status === "running" ? mode.poll?.(run) : undefined;
    return [...received, ...(fromMode ?? [])];
  }

  function start(action: Action): void {
    const controller = new AbortController();
    underWay.set(action.id, controller);
    started.add(action.id);
    void perform(action, controller.signal).then((event) => {
      takeFrom(pollOutside);
      underWay.delete(action.id);
      send(event);
    });
  }

  function reconcile(): void {
    const wanted = decide(run);
    const unwanted = [...underWay].filter(([id]) => !wanted.some((action) => action.id === id));
    for (const [, controller] of unwanted) controller.abort();
    // A checkpoint after a stop must see the files once the agent has let go of them.
    if (unwanted.length > 0) return;
    for (const action of wanted) if (!started.has(action.id)) start(action);
    if (underWay.size === 0) over.abort();
  }

  function send(event: Event): void {
    if (over.signal.aborted) return;
    takeFrom(() => [maskEvent(event, secrets)]);
    reconcile();
  }

  async function watch(): Promise<Run> {
    send(first);
    while (!over.signal.aborted) {
      await clock.sleep(POLL_MS, over.signal);
      const before = run;
      takeFrom(() => store.receive());
      const quietMs = clock.now() - run.updatedAt;
      const hasRunOut = findSpentBudget(run, run.elapsedMs + quietMs) && !findSpentBudget(run, run.elapsedMs);
      const isDue = quietMs >= TICK_MS || hasRunOut;
      if (run.status === "running" && isDue) take({ type: "tick" });
      if (run !== before) reconcile();
    }
    return run;
  }

  ports.agent.watch?.((disturbance) => send(DISTURBANCES[disturbance]));
  return { send, stopped: watch() };
}
