import { createHash } from "node:crypto";

export const MODES = ["loop", "series", "parallel", "super"] as const;
export const SCRIPTED_FAULTS = [
  "kill",
  "repeated kills",
  "kill with the watchdog",
  "full disk",
  "unwritable state folder",
  "torn log",
  "host dies",
  "race",
  "doubled and late events",
  "provider errors",
] as const;
export const REAL_FAULTS = [
  "doubled and late events",
  "host dies",
  "kill",
  "provider errors",
  "kill with the watchdog",
] as const;

export type Mode = (typeof MODES)[number];
export type Fault = (typeof SCRIPTED_FAULTS)[number];
export type Random = ReturnType<typeof randomOf>;

export interface Trial {
  seed: number;
  number: number;
  mode: Mode;
  fault: Fault;
  /** The packed executable on OpenCode, in place of the scripted agent. */
  real: boolean;
}

/** Draws that depend on nothing but the words. */
export function randomOf(...words: unknown[]) {
  let draws = 0;
  const below = (limit: number) =>
    createHash("sha256").update(`${words} ${draws++}`).digest().readUInt32BE() % Math.max(1, limit);
  return { below, pick: <T>(items: readonly T[]): T => items[below(items.length)] };
}

/** Each round has every scripted fault and one real one. Twenty rounds bring every fault to every mode. */
export const ROUND = SCRIPTED_FAULTS.length + 1;

export function trialOf(seed: number, number: number): Trial {
  const [round, place] = [Math.floor(number / ROUND), number % ROUND];
  const real = place === 0;
  const fault = real ? REAL_FAULTS[round % REAL_FAULTS.length] : SCRIPTED_FAULTS[place - 1];
  return { seed, number, real, fault, mode: MODES[(round + place) % MODES.length] };
}
