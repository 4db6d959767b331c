import { beforeAll, expect, inject, test } from "vitest";
import { bundleStandIn, type Sabotage } from "../faults/bundle.ts";
import { failureText, nameOf, type Roots, runTrial } from "../faults/campaign.ts";
import { ROUND, trialOf } from "../faults/plan.ts";

const SEED = 1;
/** The first round, which has every fault and every rig, and the second round's first trial. */
const trials = Array.from({ length: ROUND + 1 }, (_, number) => trialOf(SEED, number));

let roots: Roots;
beforeAll(async () => {
  roots = { standIn: await bundleStandIn(), packed: (inject("package") as { root: string }).root };
});

test.concurrent.each(trials.map((trial) => [nameOf(trial), trial] as const))("%s", async (_name, trial) => {
  const outcome = await runTrial(trial, roots);
  expect(outcome.problems, `${failureText(outcome)}\n${outcome.transcript}`).toEqual([]);
});

test.concurrent.each<[Sabotage, string]>([
  ["checks-always-pass", "false done"],
  ["no-sweep", "orphan"],
])("with the product sabotaged by %s, a trial reports: %s", async (sabotage, problem) => {
  const trial = { seed: SEED, number: 0, mode: "loop", fault: "doubled and late events", rig: "scripted" } as const;
  const { problems } = await runTrial(trial, { ...roots, standIn: await bundleStandIn(sabotage) });
  expect(problems.join("\n")).toContain(`${problem}: `);
});
