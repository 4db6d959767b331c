import type { Settings } from "../core/settings.ts";
import { InputError } from "../lib/errors.ts";
import { ACP_RUNTIMES } from "./acp/runtime.ts";
import { claude } from "./claude/runtime.ts";
import { codex } from "./codex/runtime.ts";
import { opencode } from "./opencode/runtime.ts";
import type { Runtime } from "./runtime.ts";

export const RUNTIMES: Record<string, Runtime> = { opencode, codex, claude, ...ACP_RUNTIMES };

export function getRuntime({ runtime }: Pick<Settings, "runtime">): Runtime {
  const found = RUNTIMES[runtime];
  if (found) return found;
  throw new InputError(`There is no runtime "${runtime}". Use one of ${Object.keys(RUNTIMES).join(", ")}.`);
}

/** Whether the turns are taken in the session that the user gave the command in. */
export function worksInSession(settings: Settings, session: string | undefined): boolean {
  const isInOtherFolder = settings.worktree || settings.minimize !== undefined || settings.maximize !== undefined;
  return session !== undefined && !settings.fresh && !isInOtherFolder && getRuntime(settings).hasServer;
}
