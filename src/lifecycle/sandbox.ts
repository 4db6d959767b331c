// A run's sandbox, if it has one. Its code is loaded only then.

import { homedir } from "node:os";
import { join } from "node:path";
import { isWithin, pathFrom } from "../adapters/disk/paths.ts";
import type { Sandbox } from "../adapters/sandbox/sandbox.ts";
import { checkoutOf } from "../core/checkout.ts";
import { namedModels } from "../core/models.ts";
import { settingsByRuntime } from "../core/reviewing.ts";
import type { Run } from "../core/run.ts";
import { isConfined } from "../core/settings.ts";
import type { Agent } from "../engine/agent.ts";
import { runtimeOf } from "../runtimes/registry.ts";

export type { Sandbox };

export async function sandboxOf(run: Run): Promise<Sandbox | undefined> {
  const { settings, worktree } = run;
  if (!isConfined(settings)) return undefined;
  const { openSandbox } = await import("../adapters/sandbox/sandbox.ts");
  // A path in the project means the run's copy of it.
  const inWork = (path: string): string =>
    worktree && isWithin(worktree.checkoutTop, path) ? join(worktree.top, pathFrom(worktree.checkoutTop, path)) : path;
  return openSandbox({
    key: run,
    since: run.startedAt,
    allowed: settings.sandboxAllow.map(inWork),
    visible: [checkoutOf(run), homedir()],
    stateFolders: (
      await Promise.all(settingsByRuntime(settings).map((own) => runtimeOf(own).stateFolders(own)))
    ).flat(),
    // The folder of an agent's program says nothing of its provider.
    users: [
      settings.runtime,
      settings.reviewRuntime ?? "",
      settings.agentCommand?.replace(/\S*\//g, "") ?? "",
      ...namedModels(settings),
    ],
  });
}

/** The agent, with what it has left to run outside the sandbox taken away after each turn. */
export function tidiedAfter(agent: Agent, sandbox: Sandbox): Agent {
  return {
    ...agent,
    turn: (request, report, signal) =>
      agent.turn(request, report, signal).finally(() => {
        for (const text of sandbox.removeNewSealed()) report({ kind: "warning", text });
      }),
  };
}
