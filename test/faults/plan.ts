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

export const PLUGIN_FAULTS = ["host dies", "provider errors"] as const;

/** What a trial runs on: the stand-in, or the packed package as the executable or as the plugin of an OpenCode. */
export const RIGS = {
  scripted: { faults: SCRIPTED_FAULTS },
  "OpenCode 1": { faults: REAL_FAULTS, version: 1 },
  "OpenCode 2": { faults: REAL_FAULTS, version: 2 },
  "plugin in 1": { faults: PLUGIN_FAULTS, version: 1 },
  "plugin in 2": { faults: PLUGIN_FAULTS, version: 2 },
} as const;

export type Rig = keyof typeof RIGS;
export type Mode = (typeof MODES)[number];
export type Fault = (typeof SCRIPTED_FAULTS)[number];
export type Random = ReturnType<typeof randomOf>;

export interface Trial {
  seed: number;
  number: number;
  mode: Mode;
  fault: Fault;
  rig: Rig;
}

/** Draws that depend on nothing but the words. */
export function randomOf(...words: unknown[]) {
  let draws = 0;
  const below = (limit: number) =>
    createHash("sha256").update(`${words} ${draws++}`).digest().readUInt32BE() % Math.max(1, limit);
  return { below, pick: <T>(items: readonly T[]): T => items[below(items.length)] };
}

const REAL_RIGS = Object.keys(RIGS).slice(1) as Rig[];
/** Each round has every scripted fault, and one on each real rig. Twenty rounds bring every fault to every mode. */
export const ROUND = REAL_RIGS.length + SCRIPTED_FAULTS.length;

export function trialOf(seed: number, number: number): Trial {
  const [round, place] = [Math.floor(number / ROUND), number % ROUND];
  const rig = REAL_RIGS[place] ?? "scripted";
  const { faults } = RIGS[rig];
  // Two faults in turn would each meet only two of the four modes.
  const turn = faults === PLUGIN_FAULTS ? Math.floor(round / MODES.length) : round;
  const fault = faults[rig === "scripted" ? place - REAL_RIGS.length : turn % faults.length];
  return { seed, number, rig, fault, mode: MODES[(round + place) % MODES.length] };
}
