// Tells what a person saved during a turn from what the turn wrote. In doubt an edit is the turn's.
import { posix } from "node:path";
import * as z from "zod";
import type { Edit } from "../core/steps/revert.ts";
import { without } from "../core/task.ts";
import { parseJson } from "../lib/json.ts";
import type { Activity, ToolCall } from "./agent.ts";
import { type Comparisons, listPaths, type WorkingCopy } from "./workspace.ts";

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

/** What has changed in the files since the look before. */
interface Look extends Edit {
  /** The time in which it changed. */
  from: number;
  to: number;
  /** When each changed file was last written. */
  times: Map<string, number | undefined>;
}

/** What is known of one turn. */
export interface Trail {
  /** Those that may have written. */
  calls: TimedCall[];
  /** Whether the runtime tells us of its calls. Otherwise any edit may be the turn's. */
  isTold: boolean;
  /** When the last call of any kind ended. */
  lastEnd: number;
  looks: Look[];
  /** The latest snapshot, and when it was begun. */
  tree: string;
  seenAt: number;
}

export const startTrail = (tree: string): Trail => ({
  calls: [],
  isTold: false,
  lastEnd: 0,
  looks: [],
  tree,
  seenAt: 0,
});

export function mayWrite({ name, input }: ToolCall): boolean {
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

/** Adds a snapshot that was begun at `began`. The more there are, the fewer edits of two authors fall together. */
export async function addLook(trail: Trail, workspace: Comparisons, copy: WorkingCopy, tree: string, began: number) {
  const changed = listPaths(await workspace.changes(trail.tree, tree));
  const times = new Map(changed.map((path) => [path, copy.findChangeTime(path)]));
  if (times.size > 0) trail.looks.push({ before: trail.tree, after: tree, from: trail.seenAt, to: Date.now(), times });
  trail.tree = tree;
  trail.seenAt = began;
}

/** `both` is a file that a call names, and that was written again when no call was under way. */
function findAuthor({ calls, isTold }: Trail, look: Look, path: string): "turn" | "person" | "both" {
  if (!isTold) return "turn";
  const name = posix.basename(path);
  const spellings = [name, JSON.stringify(name).slice(1, -1)];
  const namesIt = ({ call }: TimedCall): boolean =>
    spellings.some((each) => call.input.includes(each) || call.summary.includes(each));
  const suspects = calls
    .filter(({ from, to }) => from <= look.to && (to === undefined || to > look.from))
    .filter((timed) => !EDITING_TOOL.test(timed.call.name) || namesIt(timed));
  const time = look.times.get(path);
  // The file system's clock counts in fractions that ours lacks.
  const wasUnderWay = ({ from, to }: TimedCall): boolean =>
    time === undefined || (time >= from && (to === undefined || Math.floor(time) <= to));
  if (suspects.some(wasUnderWay)) return "turn";
  return suspects.some(namesIt) ? "both" : "person";
}

export interface Authorship {
  /** A person's edits, in their order. */
  othersEdits: Edit[];
  /** The files that only a person changed. */
  byOthers: string[];
  /** Files in which a person's edit cannot be told from the turn's. */
  byBoth: string[];
}

export async function tellAuthors(trail: Trail, workspace: Comparisons): Promise<Authorship> {
  const all = { turn: new Set<string>(), person: new Set<string>(), both: new Set<string>() };
  const othersEdits: Edit[] = [];
  for (const look of trail.looks) {
    const { before, after, times } = look;
    const theirs: string[] = [];
    for (const path of times.keys()) {
      const author = findAuthor(trail, look, path);
      all[author].add(path);
      if (author === "person") theirs.push(path);
    }
    if (theirs.length > 0) othersEdits.push({ before, after: await workspace.take(before, after, theirs) });
  }
  return { othersEdits, byOthers: without([...all.person], [...all.turn, ...all.both]), byBoth: [...all.both] };
}
