import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { sweep } from "./adapters/process/sweep.ts";
import type { StopRequest, WatchdogOrder } from "./adapters/process/watchdog.ts";

const REQUEST_LIMIT_MS = 5000;
/** A dying process closes its pipes a moment before it is gone, and a prompt that it sent may still be starting. */
const LAST_BREATH_MS = 300;

const [directory = "", id = ""] = process.argv.slice(2);
delete process.env.BUN_BE_BUN;

// Standard input ends when the process that drives the run does, however it dies.
let requests: StopRequest[] = [];
for await (const line of createInterface({ input: process.stdin })) {
  const order: WatchdogOrder = JSON.parse(line);
  if ("dismissed" in order) process.exit(0);
  requests = order.stop;
}

const stopRemoteWork = (): Promise<unknown> =>
  Promise.allSettled(
    requests.map(({ url, headers }) =>
      fetch(url, { method: "POST", headers, signal: AbortSignal.timeout(REQUEST_LIMIT_MS) }),
    ),
  );

const { isLive } = await import("./adapters/store/runs.ts");
await Promise.all([stopRemoteWork(), sweep(id), sleep(LAST_BREATH_MS)]);
if (!isLive({ directory, id })) {
  await stopRemoteWork();
  const { currentRun } = await import("./runner/find.ts");
  await currentRun({ directory, id });
}
