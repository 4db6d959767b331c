import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { sweep } from "./adapters/process/sweep.ts";
import { AS_RUNTIME, type StopRequest, type WatchdogOrder } from "./adapters/process/watchdog.ts";
import { findLivingHolder } from "./adapters/store/lock.ts";

const REQUEST_LIMIT_MS = 5000;
/** A dying process closes its pipes a moment before it is gone, and a prompt that it sent may still be starting. */
const LAST_BREATH_MS = 300;

const [directory = "", id = "", driver] = process.argv.slice(2);
// A --notify command must not inherit these.
for (const name of Object.keys(AS_RUNTIME)) delete process.env[name];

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

const key = { directory, id };
const { getLockFolder } = await import("./adapters/store/runs.ts");
/** A resume can be quicker than we are, and what it starts carries the same mark. */
const takenOver = (): boolean => ![undefined, Number(driver)].includes(findLivingHolder(getLockFolder(key)));

if (!takenOver()) sweep(id);
await Promise.all([stopRemoteWork(), sleep(LAST_BREATH_MS)]);
if (!takenOver()) {
  await stopRemoteWork();
  const { recoverFromCrash } = await import("./lifecycle/recover.ts");
  await recoverFromCrash(key);
}
