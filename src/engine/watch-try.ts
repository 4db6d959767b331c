import type { Queue } from "../lib/queue.ts";
import type { Activity } from "./agent.ts";
import { addLook, mayWrite, type Trail } from "./authors.ts";
import type { ActionContext } from "./context.ts";

const LOOK_MS = 2000;

/** A try may be taken out of the user's own checkout, so the files are looked at between its calls too. */
export function watchTry({ run, workspace, copy }: ActionContext, trail: Trail, inOrder: Queue) {
  const hasToldBefore = run.iterations.some(({ trace }) => trace?.toolCalls);
  let isWaiting = false;
  function look(): void {
    if (isWaiting) return;
    isWaiting = true;
    // The agent may remove a file while we read it. The next look makes up for that.
    inOrder(async () => {
      isWaiting = false;
      const began = Date.now();
      await addLook(trail, workspace, copy, (await copy.snapshot()).tree, began);
    }).catch(() => undefined);
  }
  const timer = setInterval(look, LOOK_MS);
  let hasCalled = false;
  return {
    hear(activity: Activity): void {
      hasCalled ||= activity.kind === "tool";
      // An agent that has a session and has done nothing yet has written nothing. One that only talks may tell us too little.
      if (activity.kind === "session") trail.isTold = true;
      if (activity.kind === "text") trail.isTold = hasCalled || hasToldBefore;
      if (activity.kind === "result" && mayWrite(activity.call)) look();
    },
    async stop(): Promise<void> {
      clearInterval(timer);
      await inOrder(async () => undefined);
    },
  };
}
