// Parallel tasks share one machine, with its ports, locks and cores. This knows which commands run at the same time,
// and can give one of them the machine to itself.
import type { Shared, Sharing } from "../checks/ports.ts";
import type { Activity, Agent } from "./agent.ts";
import type { Clock } from "./ports.ts";

/** An agent's command cannot be held back, and may be a server that never ends. */
const WAIT_FOR_AGENTS_MS = 60_000;
const POLL_MS = 50;
const SHELL_TOOL = /bash|shell|exec|command/i;

interface Ticket {
  isAlone: boolean;
  ended: Promise<unknown>;
}

export function createSharing(clock: Clock): Sharing & { watchAgent(agent: Agent): Agent } {
  /** Our own commands, running or waiting to. */
  const tickets = new Set<Ticket>();
  /** For each turn under way, the inputs of its commands that have not ended. */
  const agentsCommands = new Set<Set<string>>();
  let running = 0;
  /** How many commands have begun, the agents' included. */
  let begun = 0;

  const isAgentRunning = (): boolean => [...agentsCommands].some((commands) => commands.size > 0);

  async function waitForAgents(signal: AbortSignal): Promise<void> {
    const deadline = clock.now() + WAIT_FOR_AGENTS_MS;
    while (isAgentRunning() && clock.now() < deadline && !signal.aborted) await clock.sleep(POLL_MS, signal);
  }

  async function observe<T>(work: () => Promise<T>): Promise<Shared<T>> {
    const beganAlone = running === 0 && !isAgentRunning();
    const number = ++begun;
    running++;
    try {
      const result = await work();
      return { result, wasAlone: beganAlone && number === begun };
    } finally {
      running--;
    }
  }

  /** Commands start in the order in which they came, so one that waits to be alone is never overtaken. */
  function enqueue<T>(isAlone: boolean, work: () => Promise<T>): Promise<T> {
    const ahead = [...tickets].filter((other) => isAlone || other.isAlone);
    const ended = Promise.allSettled(ahead.map((other) => other.ended)).then(work);
    const ticket = { isAlone, ended };
    tickets.add(ticket);
    return ended.finally(() => tickets.delete(ticket));
  }

  function noteActivity(commands: Set<string>, activity: Activity): void {
    if (activity.kind === "tool" && SHELL_TOOL.test(activity.name)) {
      commands.add(activity.input);
      begun++;
    } else if (activity.kind === "result") commands.delete(activity.call.input);
    // Not every call is followed by a result.
    else if (activity.kind === "text" || activity.kind === "closing") commands.clear();
  }

  return {
    clashing: new Set(),

    runBeside: (work) => enqueue(false, () => observe(work)),

    runAlone: (work, signal) =>
      enqueue(true, async () => {
        await waitForAgents(signal);
        return observe(work);
      }),

    watchAgent: (agent) => ({
      ...agent,
      turn(request, report, signal) {
        const commands = new Set<string>();
        agentsCommands.add(commands);
        function noteAndReport(activity: Activity): void {
          noteActivity(commands, activity);
          report(activity);
        }
        return agent.turn(request, noteAndReport, signal).finally(() => agentsCommands.delete(commands));
      },
    }),
  };
}
