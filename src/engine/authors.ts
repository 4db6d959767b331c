// Tells what a person saved during a turn from what the turn wrote, for `undo` and `rewind`. In doubt an edit is the turn's.
import { posix } from "node:path";
import * as z from "zod";
import { parseJson } from "../lib/json.ts";
import type { Activity, ToolCall } from "./agent.ts";

const READING_TOOL = /^(read|grep|glob|list|ls|todo\w*|web_?(fetch|search))$/i;
/** These write only the files that their arguments name. Any other tool may write any file. */
const EDITING_TOOL = /^(write|edit|multiedit|apply_patch|patch|file_change)$/i;
const READING_COMMAND =
  /^\s*(?:(?:cat|cd|echo|grep|head|ls|pwd|rg|sleep|tail|wc|git (?:diff|log|show|status))(?!\S)|$)/;
/** A command that may leave a program running. */
const DETACHES = /[^&>|]&(?![&>])|\b(?:nohup|setsid|disown|tmux|screen)\b|background/i;
/** We hear of a call a moment after it has begun. */
const LAG_MS = 1000;
/** A call that ends as soon as we hear of it was reported only at its end. */
const INSTANT_MS = 5;

interface TimedCall {
  call: ToolCall;
  /** The time in which it may have written. It has no end while it runs. */
  from: number;
  to?: number;
}

/** What is known of one turn's tool calls. */
export interface Trail {
  /** The calls that may have written. */
  calls: TimedCall[];
  /** Whether the runtime tells us of its calls. Otherwise any edit may be the turn's. */
  isTold: boolean;
  /** When the last call of any kind ended. */
  lastEnd: number;
}

export const startTrail = (): Trail => ({ calls: [], isTold: false, lastEnd: 0 });

function mayWrite({ name, input }: ToolCall): boolean {
  if (READING_TOOL.test(name)) return false;
  const command = parseJson(z.object({ command: z.string() }), input)?.command;
  if (command === undefined || /[>`]|[$<]\(/.test(command)) return true;
  return !command.split(/[;&|\n]+/).every((part) => READING_COMMAND.test(part));
}

export function noteCall(trail: Trail, activity: Activity, now: number): void {
  if (activity.kind === "tool") trail.isTold = true;
  if (activity.kind === "tool" && mayWrite(activity)) trail.calls.push({ call: activity, from: now - LAG_MS });
  if (activity.kind !== "result") return;
  const { name, input } = activity.call;
  const timed = trail.calls.find(({ call, to }) => to === undefined && call.name === name && call.input === input);
  if (timed && now - timed.from <= LAG_MS + INSTANT_MS) timed.from = Math.min(timed.from, trail.lastEnd);
  if (timed && (EDITING_TOOL.test(name) || !DETACHES.test(input))) timed.to = now;
  trail.lastEnd = now;
}

function namesFile({ input, summary }: ToolCall, path: string): boolean {
  const name = posix.basename(path);
  const inJson = JSON.stringify(name).slice(1, -1);
  return [name, inJson].some((spelling) => input.includes(spelling) || summary.includes(spelling));
}

function wasUnderWay({ from, to }: TimedCall, time: number): boolean {
  // The file system's clock counts in fractions that ours lacks.
  return time >= from && (to === undefined || Math.floor(time) <= to);
}

/** Whether no call of the turn can have changed the file. `changedAt` is undefined for a file that is gone. */
export function isByOthers({ calls, isTold }: Trail, path: string, changedAt: number | undefined): boolean {
  if (!isTold || calls.some(({ call }) => namesFile(call, path))) return false;
  const commands = calls.filter(({ call }) => !EDITING_TOOL.test(call.name));
  return !commands.some((command) => changedAt === undefined || wasUnderWay(command, changedAt));
}
