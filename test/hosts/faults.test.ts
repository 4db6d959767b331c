import { beforeAll, expect, test } from "vitest";
import { bundleStandIn, type Sabotage } from "../faults/bundle.ts";
import { failureText, nameOf, type Roots, runTrial } from "../faults/campaign.ts";
import { firstTrials, trialOf } from "../faults/plan.ts";

const SEED = 1;
/** A kill between a rewind's files and its record once lost work in this trial. */
const trials = [...firstTrials(SEED).filter(({ rig }) => rig === "scripted"), trialOf(SEED, 58)];

let roots: Roots;
beforeAll(async () => {
  roots = { standIn: await bundleStandIn(), packed: "" };
});

test.concurrent.each(trials.map((trial) => [nameOf(trial), trial] as const))("%s", async (_name, trial) => {
  const outcome = await runTrial(trial, roots);
  expect(outcome.problems, `${failureText(outcome)}\n${outcome.transcript}`).toEqual([]);
});

test.concurrent.each<[Sabotage, string, string[]]>([
  ["checks-always-pass", "false done", []],
  ["no-sweep", "orphan", []],
  ["ignored-code-passes", "false done", ["an ignore rule that hides source"]],
  ["modes-are-lost", "user's files harmed", ["a private tracked file"]],
  ["line-ends-are-converted", "user's files harmed", ["text=auto, and a file with CRLF"]],
])("with the product sabotaged by %s, a trial reports: %s", async (sabotage, problem, traits) => {
  const trial = {
    seed: SEED,
    number: 0,
    mode: "series",
    fault: "doubled and late events",
    rig: "scripted",
    traits,
  } as const;
  const { problems } = await runTrial(trial, { ...roots, standIn: await bundleStandIn(sabotage) });
  expect(problems.join("\n")).toContain(`${problem}: `);
});
