import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { startProcess } from "./spawn.ts";

/** Starts a chore that may outlive this process, and waits for it only so long. A failure of the chore is ignored. */
export async function runInBackground(command: string, args: string[], patienceMs: number): Promise<void> {
  const child = startProcess(command, args, { cwd: "/", detached: true, stdio: "ignore" });
  await Promise.race([once(child, "exit").catch(() => undefined), sleep(patienceMs, undefined, { ref: false })]);
  child.unref();
}
