import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { removeScratch, scratch } from "../support/files.ts";
import { installPacked } from "../support/install-package.ts";
import { bundleStandIn, SABOTAGE, type Sabotage } from "./bundle.ts";
import { failureText, nameOf, type Outcome, runTrial } from "./campaign.ts";
import { MODES, RIGS, ROUND, trialOf } from "./plan.ts";

const USAGE = `npm run faults -- [--trials N] [--seed S] [--jobs N] [--only TRIAL]... [--scripted] [--sabotage ${Object.keys(SABOTAGE).join("|")}]`;

function readOptions() {
  const text = { type: "string" } as const;
  const only = { ...text, multiple: true } as const;
  const options = {
    trials: text,
    seed: text,
    jobs: text,
    only,
    sabotage: text,
    scripted: { type: "boolean" },
  } as const;
  const whole = (value: string, least = 0) => {
    if (!/^\d+$/.test(value) || Number(value) < least)
      throw new Error(`"${value}" is no whole number from ${least} up`);
    return Number(value);
  };
  try {
    const { values } = parseArgs({ options });
    if (values.sabotage && !(values.sabotage in SABOTAGE)) throw new Error(`There is no sabotage "${values.sabotage}"`);
    const seed = whole(values.seed ?? "1");
    const numbers = values.only?.map((n) => whole(n)) ?? [...Array(whole(values.trials ?? `${34 * ROUND}`, 1)).keys()];
    const scripted = values.scripted || values.sabotage;
    return {
      seed,
      trials: numbers.map((number) => trialOf(seed, number)).filter(({ rig }) => rig === "scripted" || !scripted),
      jobs: whole(values.jobs ?? `${availableParallelism()}`, 1),
      sabotage: values.sabotage as Sabotage | undefined,
      replay: values.only !== undefined,
    };
  } catch (error) {
    console.error(`${error.message}. Usage: ${USAGE}`);
    process.exit(2);
  }
}

function table(outcomes: Outcome[]) {
  const row = (fault: string, rig: string) => {
    const cells = MODES.map((mode) => {
      const cell = outcomes.filter((other) => other.fault === fault && other.rig === rig && other.mode === mode);
      return `${cell.filter(({ problems }) => problems.length === 0).length}/${cell.length}`;
    });
    return `| ${fault} | ${rig} | ${cells.join(" | ")} |`;
  };
  return [
    `| Fault | On | ${MODES.join(" | ")} |`,
    `|---|---|${"---|".repeat(MODES.length)}`,
    ...Object.entries(RIGS).flatMap(([rig, { faults }]) => faults.map((fault) => row(fault, rig))),
  ].join("\n");
}

const { seed, trials, jobs, sabotage, replay } = readOptions();
const startedAt = Date.now();
const packed = trials.some(({ rig }) => rig !== "scripted") ? installPacked(scratch()).root : "";
const roots = { standIn: await bundleStandIn(...(sabotage ? [sabotage] : [])), packed };
const outcomes: Outcome[] = [];
const waiting = trials.values();
await Promise.all(
  Array.from({ length: jobs }, async () => {
    for (const trial of waiting) {
      const outcome = await runTrial(trial, roots);
      outcomes.push(outcome);
      if (replay) console.log(`${outcome.transcript}\nThe project is kept in ${outcome.directory}`);
      console.error(outcome.problems.length > 0 ? failureText(outcome) : `ok ${nameOf(trial)}`);
    }
  }),
);
if (!replay) await removeScratch();

const failed = outcomes.filter(({ problems }) => problems.length > 0).length;
const real = outcomes.filter(({ rig }) => rig !== "scripted").length;
if (!replay) console.log(`\nTrials passed, of those run:\n\n${table(outcomes)}\n`);
const kinds = outcomes.flatMap(({ problems }) => [...new Set(problems.map((problem) => problem.split(":")[0]))]);
for (const kind of new Set(kinds))
  console.log(`Trials that report "${kind}": ${kinds.filter((each) => each === kind).length}`);
console.log(
  `Seed ${seed}: ${failed} of ${outcomes.length} trials failed; ${real} were on real agents. ${Math.round((Date.now() - startedAt) / 1000)} s on ${availableParallelism()} cores (${cpus()[0].model}), ${process.platform}, Node ${process.versions.node}.`,
);
process.exitCode = failed > 0 ? 1 : 0;
