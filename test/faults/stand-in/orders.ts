import { writeSync } from "node:fs";
import type { Cast } from "../team.ts";

/**
 * A step is a write or a spawn. Steps count from the start, from the first `git commit`, from the run's stop, from its
 * first proof, from when it first lists something to save, or from when a rewind begins to move files or to record that.
 */
export interface Moment {
  from: "start" | "commit" | "stop" | "proof" | "move" | "save";
  step: number;
}

/** What one process is to suffer. It arrives as JSON in the variable FAULT. */
export interface Orders {
  kill?: Moment & { afterMs: number; watchdog?: "too" | "first" };
  /** One write is cut short, and so many more fail. */
  fullDisk?: Moment & { writes: number };
  /** A file takes the state folder's place. */
  unwritable?: Moment;
  /** The host is killed in the turn with this number. */
  hostDies?: number;
  /** Seeds. */
  echoes?: number;
  providerErrors?: number;
  /** Waits until two processes have left a file in this folder. */
  barrier?: string;
  session?: string;
}

export const orders: Orders = JSON.parse(process.env.FAULT ?? "{}");
export const cast: Cast = JSON.parse(process.env.CAST ?? "{}");

const write = writeSync;
/** Tells the trial that the fault has really happened. */
export const struck = (what: string) => void write(2, `[struck: ${what}]\n`);
