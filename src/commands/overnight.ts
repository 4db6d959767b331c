// --overnight stands for five other options, and insists on a budget.

import type { Settings } from "../core/settings.ts";
import { InputError } from "../lib/errors.ts";
import type { Host } from "../lifecycle/host.ts";
import { BUDGETS, type Options } from "./options.ts";

const OVERNIGHT = { detach: true, worktree: true, sandbox: "workspace-write", auto: true, fresh: true } as const;

/** The user's own flags beat those that --overnight stands for. A resumed run gets no new worktree. */
export function withOvernight(options: Options, isResume: boolean): Options {
  if (!options.overnight) return options;
  const { worktree, ...others } = OVERNIGHT;
  return { ...others, ...(!isResume && { worktree }), ...options };
}

export function checkUnattended({ overnight, detach, dryRun }: Options, settings: Settings, host: Host): void {
  if (overnight && BUDGETS.every((name) => settings[name] === undefined))
    throw new InputError(
      "--overnight needs a budget. Add --max-time, --max-cost or --max-tokens, as in --max-time 8h.",
    );
  if (detach && !dryRun && !host.isDetached)
    throw new InputError(
      `${overnight ? "--overnight" : "--detach"} needs a process of its own. Give the command in a shell, as \`ralph-loop\`.`,
    );
}
