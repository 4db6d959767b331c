import { expect, inject, test } from "vitest";
import { failureText, nameOf, runTrial } from "../faults/campaign.ts";
import { firstTrials } from "../faults/plan.ts";

const trials = firstTrials(1).filter(({ rig }) => rig !== "scripted");

test.each(trials.map((trial) => [nameOf(trial), trial] as const))("%s", async (_name, trial) => {
  const outcome = await runTrial(trial, { standIn: "", packed: (inject("package") as { root: string }).root });
  expect(outcome.problems, `${failureText(outcome)}\n${outcome.transcript}`).toEqual([]);
});
