import { beforeAll, expect, test } from "vitest";
import { bundleStandIn, type Sabotage } from "../faults/bundle.ts";
import { failureText, nameOf, type Roots, runTrial } from "../faults/campaign.ts";
import { firstTrials, trialOf } from "../faults/plan.ts";
import { isWide, wideOnly } from "../support/wide.ts";

const SEED = 1;
/** Only the wide suite tries the other faults. */
const MAIN_FAULTS = ["kill", "full disk", "host dies", "kill in a rewind", "kill in a migration"];
/** A kill between a rewind's files and its record once lost work in trial 58, so that one stands for its fault. */
const trials = firstTrials(SEED)
  .filter(({ rig }) => rig === "scripted")
  .filter(({ fault }) => isWide || MAIN_FAULTS.includes(fault))
  .map((trial) => (trial.fault === "kill in a rewind" ? trialOf(SEED, 58) : trial));

let roots: Roots;
beforeAll(async () => {
  roots = { standIn: await bundleStandIn(), packed: "" };
});

test.concurrent.each(trials.map((trial) => [nameOf(trial), trial] as const))("%s", async (_name, trial) => {
  const outcome = await runTrial(trial, roots);
  expect(outcome.problems, `${failureText(outcome)}\n${outcome.transcript}`).toEqual([]);
});

/** Damages share a trial where each has a symptom of its own. */
test.concurrent.each<[Sabotage[], (string | RegExp)[], string[]]>([
  [["checks-always-pass", "no-sweep"], ["false done: ", "orphan: "], []],
  ...wideOnly(
    [
      ["ignored-code-passes", "modes-are-lost", "all-may-leave"],
      ["false done: ", /harmed: .* is "644/, "secret pushed: "],
      ["an ignore rule that hides source", "a private tracked file"],
    ],
    [
      ["line-ends-are-converted", "nothing-is-kept"],
      [/harmed: .*\\r/, "harmed: dev.sqlite", "lost or doubled work: a patch"],
      ["text=auto, and a file with CRLF"],
    ],
  ),
])("with the product sabotaged by %s, a trial reports: %s", async (sabotage, symptoms, traits) => {
  const trial = {
    seed: SEED,
    number: 0,
    mode: "series",
    fault: "doubled and late events",
    rig: "scripted",
    traits,
  } as const;
  const { problems } = await runTrial(trial, { ...roots, standIn: await bundleStandIn(...sabotage) });
  for (const symptom of symptoms) expect(problems.join("\n")).toMatch(symptom);
});
