// Starts our own OpenCode server again when it dies.
import type { TurnEnd } from "../../core/turn.ts";
import type { Agent, TurnRequest } from "../../engine/agent.ts";
import { getMessage } from "../../lib/errors.ts";
import { toFailedEnd } from "../output.ts";

/** Nobody uses our own server by hand, so a deleted session or an interrupt that we did not send is a failure. */
function interpretEnd(end: TurnEnd, signal: AbortSignal): TurnEnd {
  if (end.ended === "deleted") return toFailedEnd({ kind: "unknown", message: "OpenCode has lost the session" });
  const brokeOff = end.ended === "interrupted" && !signal.aborted;
  return brokeOff ? toFailedEnd({ kind: "crashed", message: "OpenCode broke the turn off" }) : end;
}

/**
 * Takes turns on the server that `start` gives, and on a new one once that has died. After a death each folder gets a
 * server of its own, so that a story which kills its server does not take the stories beside it along again.
 */
export function keepServerAlive(start: () => Promise<Agent>, isParallel: boolean, first?: Agent): Agent {
  const servers = new Map<string, Promise<Agent>>();
  const closing = new Map<Promise<Agent>, Promise<void>>();
  let hasDied = false;

  /** Resolves once the server and the commands that it started are gone. */
  function close(server: Promise<Agent>): Promise<void> {
    for (const [key, each] of servers) if (each === server) servers.delete(key);
    // A server that did not start has already failed the turn that wanted it.
    const closed = closing.get(server) ?? server.then((agent) => agent.close()).catch(() => undefined);
    closing.set(server, closed);
    return closed;
  }

  function bury(server: Promise<Agent>): Promise<void> {
    hasDied = true;
    return close(server);
  }

  function adopt(key: string, server: Promise<Agent>): Promise<Agent> {
    servers.set(key, server);
    server.then(
      (agent) => agent.watch?.((disturbance) => disturbance === "crashed" && void bury(server)),
      () => close(server),
    );
    return server;
  }

  function findServer({ directory }: TurnRequest): Promise<Agent> {
    const key = hasDied && isParallel ? directory : "";
    return servers.get(key) ?? adopt(key, start());
  }

  if (first) void adopt("", Promise.resolve(first));
  return {
    async turn(request, report, signal): Promise<TurnEnd> {
      const server = findServer(request);
      const agent = await server.catch((error: unknown) =>
        toFailedEnd({ kind: "crashed", message: getMessage(error) }),
      );
      if ("ended" in agent) return agent;
      const end = interpretEnd(await agent.turn(request, report, signal), signal);
      if (end.ended === "failed" && end.failure.kind === "crashed") await bury(server);
      return end;
    },
    async close() {
      await Promise.all([...servers.values(), ...closing.keys()].map(close));
    },
  };
}
