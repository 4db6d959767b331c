import type { Live } from "./conduct.ts";

/** A host that is shutting down does not wait long. */
const SHUTDOWN_MS = 10_000;

/** The runs that one host drives. */
export interface Jobs {
  track(live: Live): void;
  pauseAll(detail: string): Promise<void>;
}

export function createJobs(): Jobs {
  const running = new Set<Live>();
  return {
    track(live) {
      running.add(live);
      void live.stopped.then(() => running.delete(live));
    },
    async pauseAll(detail) {
      for (const { send } of running) send({ type: "pause", reason: "interrupted", detail });
      const patience = new Promise((resolve) => setTimeout(resolve, SHUTDOWN_MS).unref());
      await Promise.race([Promise.all([...running].map(({ stopped }) => stopped)), patience]);
    },
  };
}
