import { setTimeout as sleep } from "node:timers/promises";
import { createQueue } from "../../core/queue.ts";
import type { Context } from "./context.ts";
import { UNSEEN } from "./project.ts";

/** A session that takes longer to become idle counts as busy. */
const PATIENCE_MS = 1000;

/**
 * One session's notices. A notice that lands in a running execution costs a model call, so there it waits for the end,
 * or goes in together with our next prompt.
 */
export interface Notices {
  /** Resolves with false if the notice has to wait. */
  show(text: string): Promise<boolean>;
  before<T>(prompt: () => Promise<T>): Promise<T>;
}

export function createNotices({ session }: Context, sessionID: string): Notices {
  const inOrder = createQueue();
  const waiting: { text: string; shown(ok: boolean): void }[] = [];
  let prompts = 0;

  async function flush(): Promise<void> {
    for (const { text, shown } of waiting.splice(0)) {
      const notice = { text: `(status)${UNSEEN}`, description: text, metadata: { ralph: "notice" }, resume: false };
      shown(
        await session.synthetic({ sessionID, ...notice }).then(
          () => true,
          () => false,
        ),
      );
    }
  }

  async function flushWhenIdle(): Promise<void> {
    const seen = prompts;
    // Of a session that is gone, the notices fail one by one.
    await session.wait({ sessionID }).catch(() => undefined);
    await inOrder(async () => (seen === prompts ? flush() : void flushWhenIdle()));
  }

  return {
    show(text) {
      const shown = new Promise<boolean>((resolve) => waiting.push({ text, shown: resolve }));
      void flushWhenIdle();
      return Promise.race([shown, sleep(PATIENCE_MS, false)]);
    },
    before: (prompt) =>
      inOrder(async () => {
        await flush();
        return prompt().finally(() => prompts++);
      }),
  };
}
