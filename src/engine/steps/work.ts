import type { Obstacle } from "../../core/events.ts";
import type { Checkpoint } from "../../core/steps/checkpoint.ts";
import type { TurnResult } from "../../core/turn-result.ts";
import { createQueue } from "../../lib/queue.ts";
import { buildWorkPrompt, chooseWorkRole } from "../../prompts/work.ts";
import { noteCall, startTrail } from "../authors.ts";
import type { ActionContext } from "../context.ts";
import { findMovedHead } from "../head.ts";
import { takeTurn } from "../turn.ts";
import { checkpoint } from "./checkpoint.ts";

export async function work(context: ActionContext): Promise<TurnResult | Obstacle> {
  const { run, task } = context;
  const moved = task.slot === undefined && (await findMovedHead(context));
  if (moved) return moved;
  context.copy.watchLocalFiles();
  const recalled = task.stage === "code" ? await context.mode.recall?.(run, task) : undefined;
  // The checkpoint is most of our time between turns, so it starts while the host is still ending this one.
  const inOrder = createQueue();
  const trail = startTrail();
  context.trails.set(task.id, trail);
  const restored = new Set<string>();
  let early: Promise<Checkpoint | undefined> | undefined;
  async function takeEarly(): Promise<Checkpoint> {
    const taken = await checkpoint(context);
    for (const path of taken.restored ?? []) restored.add(path);
    return { ...taken, restored: [...restored] };
  }
  const result = await takeTurn(context, chooseWorkRole(task), buildWorkPrompt(run, task, recalled), {
    listen(activity) {
      noteCall(trail, activity, Date.now());
      if (activity.kind === "tool") early = undefined;
      // If it fails, the checkpoint step tries again and reports why.
      if (activity.kind === "closing") early = inOrder(() => takeEarly().catch(() => undefined));
    },
  });
  const taken = await inOrder(async () => early);
  return { ...result, checkpoint: result.end.ended === "replied" ? taken : undefined };
}
