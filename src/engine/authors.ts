// Tells the files that a person saved during a turn from those that the turn wrote. In doubt a file is the turn's.
import { posix } from "node:path";
import type { Activity, ToolCall } from "./agent.ts";

/** Tools that write no file, or only those that their arguments name. */
const PLAIN_TOOL =
  /^(read|grep|glob|list|ls|write|edit|multiedit|apply_patch|patch|file_change|todo\w*|web_?(fetch|search))$/i;
/** A command that may leave a program running. */
const DETACHES = /[^&>|]&(?![&>])|\b(?:nohup|setsid|disown|tmux|screen)\b|background/i;
/** We hear of a call a moment after it has begun. */
const LAG_MS = 1000;
/** A call that ends as soon as we hear of it was reported only at its end. */
const INSTANT_MS = 5;

export interface TimedCall {
  call: ToolCall;
  /** The time in which it may have written. It has no end while it runs. */
  from: number;
  to?: number;
}

export function noteCall(calls: TimedCall[], activity: Activity, now: number): void {
  if (activity.kind === "tool") calls.push({ call: activity, from: now - LAG_MS });
  if (activity.kind !== "result") return;
  const { name, input } = activity.call;
  const timed = calls.find(({ call, to }) => to === undefined && call.name === name && call.input === input);
  if (!timed || DETACHES.test(input)) return;
  if (now - timed.from <= LAG_MS + INSTANT_MS) timed.from = Math.min(timed.from, calls.at(-2)?.to ?? 0);
  timed.to = now;
}

/** Those of the changed files that no call names, and that were last written while no command ran. */
export function findOthersFiles(
  calls: readonly TimedCall[],
  changed: readonly string[],
  findChangeTime: (path: string) => number | undefined,
): string[] {
  if (calls.length === 0) return [];
  const named = calls.map(({ call }) => `${call.input} ${call.summary}`).join(" ");
  const isNamed = (name: string): boolean => named.includes(name) || named.includes(JSON.stringify(name).slice(1, -1));
  const commands = calls.filter(({ call }) => !PLAIN_TOOL.test(call.name));
  return changed.filter((path) => {
    if (isNamed(posix.basename(path))) return false;
    const time = findChangeTime(path);
    // The file system's clock counts in fractions that ours lacks.
    const mayHaveWritten = ({ from, to }: TimedCall): boolean =>
      time === undefined || (time >= from && (to === undefined || Math.floor(time) <= to));
    return !commands.some(mayHaveWritten);
  });
}
