// The executable, with a scripted agent in place of OpenCode and the faults that its orders name.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../../src/adapters/disk/files.ts";
import { systemClock } from "../../../src/adapters/process/clock.ts";
import { getRunFolder } from "../../../src/adapters/store/runs.ts";
import { runCommand } from "../../../src/commands/table.ts";
import { buildState } from "../../../src/formats/state-file.ts";
import { readArgv } from "../../../src/hosts/cli/argv.ts";
import { createTerminal } from "../../../src/hosts/cli/terminal.ts";
import { getMessage, InputError } from "../../../src/lib/errors.ts";
import type { Live } from "../../../src/lifecycle/supervise.ts";
import { chooseRunExitCode } from "../../../src/views/verdict.ts";
import { randomOf } from "../plan.ts";
import { until } from "../processes.ts";
import { inject } from "./inject.ts";
import { orders, struck } from "./orders.ts";

/** Hands the engine results that it has had already: the newest, or any earlier one. */
function echo(live: Live, seed: number) {
  const random = randomOf(seed);
  let echoed = 0;
  setInterval(() => {
    const lines = (readText(join(getRunFolder(live.run), "events.jsonl")) ?? "").split("\n");
    const results = lines.filter((line) => line.includes('"type":"result"'));
    if (results.length === 0) return;
    if (echoed++ === 0) struck("echo");
    for (const line of [results.at(-1)!, random.pick(results)]) live.send(JSON.parse(line));
  }, 5).unref();
}

async function execute(): Promise<[unknown, number]> {
  const { command, input } = readArgv(process.argv.slice(2));
  const { barrier, session, echoes } = orders;
  if (barrier) {
    await command.load();
    writeFileSync(join(barrier, String(process.pid)), "");
    await until(() => readdirSync(barrier).length > 1, 60_000, 1);
  }
  inject();
  const reply = await runCommand(command, input, {
    directory: process.cwd(),
    place: "shell",
    session,
    presenter: createTerminal(process.stderr),
    openOpenCode: async (run) => (await import("./agent.ts")).scriptedAgent(run),
  });
  if (!("live" in reply)) return [reply.json, reply.exitCode ?? 0];
  if (echoes !== undefined) echo(reply.live, echoes);
  const run = await reply.live.stopped;
  return [buildState(run), chooseRunExitCode(run)];
}

// Backoffs, which last from seconds to a minute here, are cut short.
const { sleep } = systemClock;
systemClock.sleep = (ms, signal) => sleep(ms > 1000 && ms < 60_000 ? 20 : ms, signal);

const [json, code] = await execute().catch((error) => {
  process.stderr.write(`ralph-loop: ${getMessage(error)}\n`);
  return [{ error: getMessage(error) }, error instanceof InputError ? 2 : 1] as const;
});
process.stdout.write(JSON.stringify(json));
process.exitCode = code;
