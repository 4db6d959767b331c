import { setTimeout as sleep } from "node:timers/promises";
import type { Script } from "../support/model/script.ts";
import type { Model } from "../support/model/server.ts";
import { serve } from "../support/opencode.ts";
import type { Mode, Random, REAL_FAULTS } from "./plan.ts";
import { HOST, killOf } from "./processes.ts";
import { startEchoProxy } from "./proxy.ts";
import type { Stage } from "./stage.ts";
import { play } from "./team.ts";

/** The fewest requests that a run makes of the model. */
const REQUESTS: Record<Mode, number> = { loop: 7, series: 10, parallel: 10, super: 19 };
const TOKENS_A_REQUEST = 120;

export interface RealTrial {
  stage: Stage;
  random: Random;
  model: Model;
  env: Record<string, string>;
  version: 1 | 2;
}

export const teamOf =
  ({ project }: Stage): Script =>
  (request) =>
    play(project.cast, request);

/** Strikes while the model holds one of its requests, or shortly after it has answered. Tells whether it has. */
export function strikeAtRequest({ stage, random, model }: RealTrial, strike: () => unknown) {
  const [at, afterMs] = [1 + random.below(REQUESTS[stage.project.mode] - 1), random.pick([0, random.below(150)])];
  let striking: Promise<unknown> | undefined;
  model.play(async (request) => {
    if (model.requests.length === at) striking = sleep(afterMs).then(strike);
    if (afterMs === 0) await striking;
    return teamOf(stage)(request);
  });
  return async () => striking?.then(() => true) ?? false;
}

async function strikeMidTurn(trial: RealTrial, strike: () => void) {
  const struck = strikeAtRequest(trial, strike);
  const { code } = await trial.stage.spawn(trial.stage.project.start).ended;
  return (await struck()) && (code === null || code === 4);
}

/** A bad key, an overload and a rate limit, each at a request of its own. */
export function failAtRequests({ stage, random, model }: RealTrial) {
  const span = REQUESTS[stage.project.mode];
  const errors = new Map([503, 429, 401].map((status) => [1 + random.below(span), status]));
  model.play((request) => {
    const status = errors.get(model.requests.length);
    return status ? { status, headers: { "retry-after": "1" } } : teamOf(stage)(request);
  });
}

export const REAL: Record<(typeof REAL_FAULTS)[number], (trial: RealTrial) => Promise<boolean>> = {
  async kill(trial) {
    const struck = await strikeMidTurn(trial, () => killOf(trial.stage.home, /dist\/bin\.cjs/));
    await trial.stage.expectNoOrphans();
    return struck;
  },

  async "kill with the watchdog"(trial) {
    const { stage } = trial;
    const struck = await strikeMidTurn(trial, () => killOf(stage.home, /dist\/(bin\.cjs|watchdog\.js)/));
    await stage.status();
    await stage.expectNoOrphans();
    return struck;
  },

  async "host dies"(trial) {
    let killed = 0;
    // The run goes on with a new host, so its exit code does not tell whether the fault has struck.
    await strikeMidTurn(trial, () => {
      killed = killOf(trial.stage.home, HOST);
    });
    await trial.stage.expectNoOrphans();
    return killed > 0;
  },

  async "provider errors"(trial) {
    const { stage } = trial;
    failAtRequests(trial);
    const { json } = await stage.spawn(stage.project.start).ended;
    await stage.expectNoOrphans();
    return json.reason === "provider";
  },

  async "doubled and late events"({ stage, random, model, env }) {
    model.play(teamOf(stage));
    const server = await serve(env);
    const proxy = await startEchoProxy(server.url, random);
    try {
      const { json } = await stage.spawn([...stage.project.start, "--attach", proxy.url], server.password).ended;
      if (json.status === "paused") throw new Error(`the echoes paused the run (${json.reason})`);
      const spent = model.requests.length * TOKENS_A_REQUEST;
      if (json.tokens !== spent) stage.problems.push(`lost or doubled work: ${json.tokens} tokens counted of ${spent}`);
      return proxy.echoes() > 0;
    } finally {
      proxy.close();
      await server.kill();
    }
  },
};
