// Simulated runs through the product's own rule for keeping a try, beside "keep if better".
import { AT_START, calibrate, compareNoisy, estimateChange } from "../src/checks/metric/statistics.ts";

const RUNS = 500;
const TRIES = 50;
const NOISE = 0.03;
const GAIN = 0.1;

/** `drift` is the machine's: a steady slowing and a random walk, each for one measurement. */
export const MACHINES = {
  "no drift": { trend: 0, walk: 0, wild: 0 },
  drift: { trend: 0.002, walk: 0.005, wild: 0 },
  "drift, and one measurement in 50 twice as slow": { trend: 0.002, walk: 0.005, wild: 0.02 },
};

function createRandom(seed: number) {
  let state = seed;
  function uniform() {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), 1 | state);
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
    return (((bits ^ (bits >>> 14)) >>> 0) + 0.5) / 2 ** 32;
  }
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

function openMachine({ trend, walk, wild }, random) {
  const machine = {
    count: 0,
    slowness: 1,
    async measure(cost: number) {
      machine.count++;
      machine.slowness *= 1 + trend + walk * random.normal();
      return cost * machine.slowness * (1 + NOISE * random.normal()) * (random.uniform() < wild ? 2 : 1);
    },
  };
  return machine;
}

async function openOurs(machine) {
  const first = await machine.measure(100);
  let { noise } = await calibrate(first, AT_START.quick, () => machine.measure(100));
  return {
    async keeps(old: number, now: number) {
      const result = await compareNoisy("minimize", noise, (side) => machine.measure(side === "old" ? old : now));
      noise = result.noise;
      return result.isGain;
    },
    async claim(cost: number) {
      const last = await estimateChange("minimize", 10, (side) => machine.measure(side === "old" ? 100 : cost));
      const [low, high] = last.interval.map((value) => (100 * value) / last.before);
      return { gain: 1 - last.after / last.before, isCovered: low <= cost && cost <= high };
    },
  };
}

async function openNaive(machine) {
  const start = await machine.measure(100);
  let best = start;
  return {
    async keeps(_old: number, now: number) {
      const value = await machine.measure(now);
      const isBetter = value < best;
      best = Math.min(best, value);
      return isBetter;
    },
    claim: async () => ({ gain: 1 - best / start, isCovered: false }),
  };
}

export const RULES = { ours: openOurs, naive: openNaive };

/** Each run has 50 tries, of which the share `gainful` are true gains. Every measurement counts, the first and last too. */
export async function simulate(rule, kind, gainful: number, runs = RUNS) {
  const random = createRandom(20270102);
  const idle = { tries: 0, kept: 0 };
  const gains = { tries: 0, kept: 0 };
  const total = { measurements: 0, overclaimed: 0, covered: 0 };
  for (let run = 0; run < runs; run++) {
    const machine = openMachine(kind, random);
    const judge = await rule(machine);
    let cost = 100;
    for (let attempt = 0; attempt < TRIES; attempt++) {
      const isGain = random.uniform() < gainful;
      const tally = isGain ? gains : idle;
      const next = isGain ? cost * (1 - GAIN) : cost;
      tally.tries++;
      if (!(await judge.keeps(cost, next))) continue;
      tally.kept++;
      cost = next;
    }
    const { gain, isCovered } = await judge.claim(cost);
    total.overclaimed += gain - (1 - cost / 100);
    total.covered += Number(isCovered);
    total.measurements += machine.count;
  }
  return {
    idleKept: idle.kept / idle.tries,
    gainsKept: gains.kept / gains.tries,
    perTry: total.measurements / (runs * TRIES),
    overclaimed: total.overclaimed / runs,
    covered: total.covered / runs,
  };
}

const percent = (share: number, digits = 1) => `${(100 * share).toFixed(digits).replace(/^-(?=[0.]+$)/, "")}%`;

async function simulateAll(machine: Parameters<typeof simulate>[1]) {
  return {
    idle: await simulate(RULES.ours, machine, 0),
    mixed: await simulate(RULES.ours, machine, 0.2),
    all: await simulate(RULES.ours, machine, 1),
    naiveIdle: await simulate(RULES.naive, machine, 0),
    naiveMixed: await simulate(RULES.naive, machine, 0.2),
  };
}
type Results = Awaited<ReturnType<typeof simulateAll>>;

const ROWS: { what: string; show(results: Results): string; target?: string }[] = [
  {
    what: "Changes that do nothing and are kept",
    show: ({ idle }) => percent(idle.idleKept, 2),
    target: "at most 0.2%",
  },
  { what: "The same, keep if better", show: ({ naiveIdle }) => percent(naiveIdle.idleKept) },
  {
    what: "Gains of 10% that are kept, where a fifth of the tries are such",
    show: ({ mixed }) => percent(mixed.gainsKept),
    target: "at least 95%",
  },
  { what: "The same, keep if better", show: ({ naiveMixed }) => percent(naiveMixed.gainsKept) },
  {
    what: "Measurements a try, where none, a fifth and all are gains",
    show: ({ idle, mixed, all }) => [idle, mixed, all].map(({ perTry }) => perTry.toFixed(1)).join(", "),
    target: "at most 8",
  },
  { what: "Gain claimed after 50 changes that do nothing", show: ({ idle }) => percent(idle.overclaimed) },
  { what: "The same, keep if better", show: ({ naiveIdle }) => percent(naiveIdle.overclaimed) },
  { what: "Reported 95% intervals that hold the truth", show: ({ mixed }) => percent(mixed.covered, 0) },
];

const toRow = (cells: string[]) => `| ${cells.join(" | ")} |`.replaceAll("  ", " ");

/** A table with a column for each kind of machine. */
export async function gains(): Promise<string> {
  const columns: Results[] = [];
  for (const machine of Object.values(MACHINES)) columns.push(await simulateAll(machine));
  const names = Object.keys(MACHINES).map((name) => name[0].toUpperCase() + name.slice(1));
  const heads = ["", ...names, "Target"];
  const rows = ROWS.map(({ what, show, target = "" }) => toRow([what, ...columns.map(show), target]));
  return [toRow(heads), `${"|---".repeat(heads.length)}|`, ...rows].join("\n");
}
