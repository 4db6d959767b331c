// What the proof adds to a check.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, time } from "../kit.ts";
import type { Detector } from "./detectors.ts";
import { nameOf } from "./history.ts";
import { allPass, inScratch } from "./programs.ts";
import { table } from "./tables.ts";

interface Options {
  checks: string[];
  /** The files of the change. Each gets a comment before each run, so that no run finds its result in a cache. */
  touch: string[];
  rounds: number;
  env?: NodeJS.ProcessEnv;
}

/** Medians, in milliseconds. A cold proof knows nothing of the base, and a warm one follows it. */
export async function timeProof(
  detector: Detector,
  cwd: string,
  { checks, touch, rounds, env = process.env }: Options,
) {
  const originals = new Map(touch.map((path) => [join(cwd, path), readFileSync(join(cwd, path))]));
  function timeAfterEdit(work: () => Promise<void>): Promise<number> {
    for (const file of originals.keys()) appendFileSync(file, file.endsWith(".py") ? "# edited\n" : "// edited\n");
    return time(work);
  }
  async function runBare() {
    if (!(await allPass(checks, { cwd, env }))) throw new Error("The check fails, so there is nothing to compare.");
  }
  async function prove(state: string) {
    const change = { cwd, base: "HEAD", checks, hasNoOthers: true, env: { ...env, XDG_STATE_HOME: state } };
    const { verdict, error = "" } = await detector.judge(change);
    if (verdict !== "proven") throw new Error(`The verdict is ${verdict}, not proven. ${error}`);
  }
  const times = { bare: [], cold: [], warm: [] };
  try {
    for (let round = 0; round < rounds; round++) {
      await inScratch(async (state) => {
        times.cold.push(await timeAfterEdit(() => prove(state)));
        times.bare.push(await timeAfterEdit(runBare));
        times.warm.push(await timeAfterEdit(() => prove(state)));
      });
    }
  } finally {
    for (const [file, original] of originals) writeFileSync(file, original);
  }
  return { bare: median(times.bare), cold: median(times.cold), warm: median(times.warm) };
}

export async function cost(detector: Detector, cwd: string, options: Options): Promise<string> {
  const { bare, cold, warm } = await timeProof(detector, cwd, options);
  const spellSeconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  const compare = (ms: number) => `${spellSeconds(ms)}, ${(ms / bare).toFixed(2)}×`;
  return table(
    ["Repository", "Rounds", "Bare check", "Proof, cold", "Proof, start known"],
    [[nameOf(cwd), options.rounds, spellSeconds(bare), compare(cold), compare(warm)]],
  );
}
