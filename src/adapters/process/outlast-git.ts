import { setTimeout as sleep } from "node:timers/promises";
import { signalProcess } from "./group.ts";
import { findMarked, makeGitMark } from "./marks.ts";

/** How long a dead process's git commands have to finish, and then to clean up once they are told to stop. */
const GIT_FINISH_MS = 700;
const GIT_STOP_MS = 500;
/** A command that is changing the project's files would leave them half old and half new, so it has longer. */
const CHECKOUT_FINISH_MS = 20_000;

/**
 * Waits for the git commands that a dead process left running, such as a commit in its hook, and stops those that
 * take long. SIGTERM comes first, as only then does git remove its lock files from the user's repository.
 */
export async function outlastGit(owner: number): Promise<void> {
  const told = new Set<number>();
  const since = Date.now();
  while (true) {
    const left = findMarked(makeGitMark(owner), "cmdline");
    const waited = Date.now() - since;
    if (left.size === 0 || waited > CHECKOUT_FINISH_MS + 2 * GIT_STOP_MS) break;
    for (const [pid, command] of left) {
      const overdue = waited - (command.includes("read-tree") ? CHECKOUT_FINISH_MS : GIT_FINISH_MS);
      if (overdue < 0 || (told.has(pid) && overdue < GIT_STOP_MS)) continue;
      signalProcess(-pid, told.has(pid) ? "SIGKILL" : "SIGTERM");
      told.add(pid);
    }
    await sleep(20);
  }
  // A hook may have ignored the signal that ended its git.
  for (const pid of told) signalProcess(-pid, "SIGKILL");
}
