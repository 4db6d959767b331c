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
  "kill in the proof",
  "kill in a rewind",
  "kill in a migration",
] as const;
export const REAL_FAULTS = [
  "doubled and late events",
  "host dies",
  "kill",
  "provider errors",
  "kill with the watchdog",
] as const;

export const PLUGIN_FAULTS = ["host dies", "provider errors"] as const;
export const ACP_FAULTS = ["kill", "host dies", "kill with the watchdog"] as const;
export const DETACHED_FAULTS = ["kill", "host dies", "kill with the watchdog"] as const;

/** What a trial runs on: the stand-in, or the packed package on a real agent. */
export const RIGS = {
  scripted: { faults: SCRIPTED_FAULTS },
  "OpenCode 1": { faults: REAL_FAULTS, version: 1 },
  "OpenCode 2": { faults: REAL_FAULTS, version: 2 },
  "plugin in 1": { faults: PLUGIN_FAULTS, version: 1 },
  "plugin in 2": { faults: PLUGIN_FAULTS, version: 2 },
  "Qwen Code": { faults: ACP_FAULTS },
  "detached, in the sandbox": { faults: DETACHED_FAULTS, version: 1 },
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
  /** Of the repository. They are drawn if none are given. */
  traits?: string[];
}

/** Draws that depend on nothing but the words. */
export function randomOf(...words: unknown[]) {
  let draws = 0;
  const below = (limit: number) =>
    createHash("sha256").update(`${words} ${draws++}`).digest().readUInt32BE() % Math.max(1, limit);
  return { below, pick: <T>(items: readonly T[]): T => items[below(items.length)] };
}

const REAL_RIGS = Object.keys(RIGS).slice(1) as Rig[];
/** A trial on a real agent costs as much as three scripted ones, so every round has the scripted faults and two of those. */
const REAL_A_ROUND = 2;
export const ROUND = REAL_A_ROUND + SCRIPTED_FAULTS.length;

export function trialOf(seed: number, number: number): Trial {
  const [round, place] = [Math.floor(number / ROUND), number % ROUND];
  if (place >= REAL_A_ROUND) {
    const fault = SCRIPTED_FAULTS[place - REAL_A_ROUND];
    return { seed, number, rig: "scripted", fault, mode: MODES[(round + place) % MODES.length] };
  }
  const real = round * REAL_A_ROUND + place;
  const [rig, turn] = [REAL_RIGS[real % REAL_RIGS.length], Math.floor(real / REAL_RIGS.length)];
  const { faults } = RIGS[rig];
  // Two faults in turn would each meet only two of the four modes.
  const fault = faults[(faults.length === 2 ? Math.floor(turn / MODES.length) + real : turn) % faults.length];
  return { seed, number, rig, fault, mode: MODES[(turn + (real % REAL_RIGS.length)) % MODES.length] };
}

/** The first trial of each scripted fault, and of each real rig. */
export const firstTrials = (seed: number): Trial[] =>
  Array.from({ length: (ROUND * REAL_RIGS.length) / REAL_A_ROUND }, (_, number) => trialOf(seed, number)).filter(
    ({ number, rig }) => number < ROUND || rig !== "scripted",
  );
