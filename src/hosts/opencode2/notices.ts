import { setTimeout as sleep } from "node:timers/promises";
import { createQueue } from "../../lib/queue.ts";
import type { Context } from "./context.ts";
import { UNSEEN } from "./project.ts";

/** A session that takes longer to become idle counts as busy. */
const PATIENCE_MS = 1000;

/**
 * One session's notices. A notice that lands in a running execution costs a model call, so there it waits for the end,
 * or goes in together with our next prompt.
 */
export class Notices {
  private readonly inOrder = createQueue();
  private readonly waiting: { text: string; shown(ok: boolean): void }[] = [];
  private promptCount = 0;

  constructor(
    private readonly ctx: Context,
    private readonly sessionID: string,
  ) {}

  /** Resolves with false if the notice has to wait. */
  show(text: string): Promise<boolean> {
    const shown = new Promise<boolean>((resolve) => this.waiting.push({ text, shown: resolve }));
    void this.flushWhenIdle();
    return Promise.race([shown, sleep(PATIENCE_MS, false)]);
  }

  /** Sends the waiting notices, and then the prompt. */
  sendBefore<T>(prompt: () => Promise<T>): Promise<T> {
    return this.inOrder(async () => {
      await this.flush();
      return prompt().finally(() => this.promptCount++);
    });
  }

  private async flush(): Promise<void> {
    for (const { text, shown } of this.waiting.splice(0)) {
      const notice = { text: `(status)${UNSEEN}`, description: text, metadata: { ralph: "notice" }, resume: false };
      const sent = this.ctx.session.synthetic({ sessionID: this.sessionID, ...notice }).then(() => true);
      shown(await sent.catch(() => false));
    }
  }

  private async flushWhenIdle(): Promise<void> {
    const seen = this.promptCount;
    // If the session is gone, `flush` finds that out for each notice.
    await this.ctx.session.wait({ sessionID: this.sessionID }).catch(() => undefined);
    await this.inOrder(async () => (seen === this.promptCount ? this.flush() : void this.flushWhenIdle()));
  }
}
