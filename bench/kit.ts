import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { scratch } from "../test/support/files.ts";
import type { Model } from "../test/support/model/server.ts";
import { opencodeEnv, type Server, serve } from "../test/support/opencode.ts";
import { spawnRalph } from "../test/support/ralph.ts";

/** The packed package and the scripted model. */
export interface Kit {
  root: string;
  model: Model;
}

/** One line of the result. With `met`, it is held against the target. */
export interface Figure {
  what: string;
  measured: string;
  target?: string;
  met?: boolean;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  if (sorted.length === 0) throw new Error("nothing was measured");
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Milliseconds of CPU so far, in this process and in its children that have ended. Linux counts those in 10 ms. */
export function cpuTime(): number {
  const { user, system } = process.cpuUsage();
  const fields = readFileSync("/proc/self/stat", "utf8")
    .replace(/^.*\) /s, "")
    .split(" ");
  return (user + system) / 1000 + 10 * (Number(fields[13]) + Number(fields[14]));
}

/** The median of each measure, taken in turns so that the machine's drift falls on all alike. */
export async function inTurns(rounds: number, ...measures: (() => Promise<number | number[]>)[]): Promise<number[]> {
  const samples = measures.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const step of measures.keys()) {
      const index = (round + step) % measures.length;
      samples[index].push(...[await measures[index]()].flat());
    }
  }
  return samples.map(median);
}

export const ms = (value: number) =>
  value < 1000 ? `${value.toFixed(0)} ms` : `${(value / 1000).toFixed(value < 10_000 ? 2 : 1)} s`;

export function ratio(what: string, value: number, base: number, { atMost = Infinity, atLeast = 0 }): Figure {
  const times = value / base;
  const target = atLeast > 0 ? `at least ${atLeast}×` : `at most ${atMost}×`;
  return {
    what,
    measured: `${times.toFixed(2)}× (${ms(value)} / ${ms(base)})`,
    target,
    met: times <= atMost && times >= atLeast,
  };
}

export const envOf = ({ model, root }: Kit, plugin = true) =>
  opencodeEnv(model.url, plugin ? { plugin: [pathToFileURL(root).href] } : {});

export async function withScratchHome<T>(work: () => Promise<T>): Promise<T> {
  const [original, home] = [process.env, scratch()];
  process.env = { PATH: original.PATH, HOME: home, XDG_STATE_HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  try {
    return await work();
  } finally {
    process.env = original;
  }
}

export async function withServer<T>(env: Record<string, string>, use: (server: Server) => Promise<T>): Promise<T> {
  const server = await serve(env);
  try {
    return await use(server);
  } finally {
    await server.kill();
  }
}

export async function succeed(ralph: ReturnType<typeof spawnRalph>) {
  const { code, stdout, stderr } = await ralph.ended;
  if (code !== 0) throw new Error(`ralph-loop exited with ${code}: ${stderr}${stdout.slice(-1000)}`);
}

export const attach = ({ root }: Kit, env: Record<string, string>, server: Server, directory: string, args: string[]) =>
  spawnRalph(root, { ...env, ...server.password }, directory, [...args, "--attach", server.url]);
