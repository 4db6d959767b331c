import { posix } from "node:path";
import type { Obstacle } from "../../core/events.ts";
import type { Checkpoint } from "../../core/steps/checkpoint.ts";
import type { TurnResult } from "../../core/turn-result.ts";
import { createQueue } from "../../lib/queue.ts";
import { workPrompt, workRole } from "../../prompts/work.ts";
import type { ToolCall } from "../agent.ts";
import type { ActionContext } from "../context.ts";
import { movedHead } from "../head.ts";
import { takeTurn } from "../turn.ts";
import { checkpoint } from "./checkpoint.ts";

/** Tools that write no file, or only those that their arguments name. */
const PLAIN_TOOL =
  /^(read|grep|glob|list|ls|write|edit|multiedit|apply_patch|patch|file_change|todo\w*|web_?(fetch|search))$/i;

/** The changed files that the turn cannot have written. That is known only of a turn that ran no command. */
function changedByOthers(calls: readonly ToolCall[], changed: readonly string[]): string[] {
  if (calls.length === 0 || !calls.every(({ name }) => PLAIN_TOOL.test(name))) return [];
  const named = calls.map(({ input, summary }) => `${input} ${summary}`).join(" ");
  const spellings = (name: string): string[] => [name, JSON.stringify(name).slice(1, -1)];
  return changed.filter((path) => !spellings(posix.basename(path)).some((name) => named.includes(name)));
}

export async function work(context: ActionContext): Promise<TurnResult | Obstacle> {
  const { run, task } = context;
  const moved = task.slot === undefined && (await movedHead(context));
  if (moved) return moved;
  context.copy.watchLocalFiles();
  const recalled = task.stage === "code" ? await context.mode.recall?.(run, task) : undefined;
  // The checkpoint is most of our time between turns, so it starts while the host is still ending this one.
  const inOrder = createQueue();
  const calls: ToolCall[] = [];
  const restored = new Set<string>();
  let early: Promise<Checkpoint | undefined> | undefined;
  async function takeEarly(): Promise<Checkpoint> {
    const taken = await checkpoint(context);
    for (const path of taken.restored ?? []) restored.add(path);
    return { ...taken, restored: [...restored], byOthers: changedByOthers(calls, taken.changed) };
  }
  const result = await takeTurn(context, workRole(task), workPrompt(run, task, recalled), {
    listen(activity) {
      if (activity.kind === "tool") {
        calls.push(activity);
        early = undefined;
      }
      // If it fails, the checkpoint step tries again and reports why.
      if (activity.kind === "closing") early = inOrder(() => takeEarly().catch(() => undefined));
    },
  });
  const taken = await inOrder(async () => early);
  return { ...result, checkpoint: result.end.ended === "replied" ? taken : undefined };
}
