// A run's sandbox, if it has one. Its code is loaded only then.

import { join } from "node:path";
import { isWithin, toPathFrom, toRealPath } from "../adapters/disk/paths.ts";
import type { AgentUse } from "../adapters/sandbox/agent-needs.ts";
import type { EnclosureOptions } from "../adapters/sandbox/enclosure.ts";
import type { OfflineSandbox } from "../adapters/sandbox/offline.ts";
import type { Sandbox } from "../adapters/sandbox/sandbox.ts";
import { listNamedModels } from "../core/models.ts";
import { listRuntimeSettings } from "../core/reviewing.ts";
import type { Run } from "../core/run.ts";
import { parseAllowed } from "../core/sandbox-allow.ts";
import { isConfined, type Settings } from "../core/settings.ts";
import type { Failure } from "../core/turn.ts";
import type { Agent } from "../engine/agent.ts";
import { getRuntime } from "../runtimes/registry.ts";

export type { Sandbox };

function describeEnclosure(run: Run): EnclosureOptions {
  const { settings, worktree } = run;
  // A path in the project means the run's copy of it.
  function toRunsCopy(path: string): string {
    const real = toRealPath(path);
    if (worktree && isWithin(worktree.checkoutTop, real))
      return join(worktree.top, toPathFrom(worktree.checkoutTop, real));
    return path;
  }
  const { writable, readable, variables } = parseAllowed(settings.sandboxAllow);
  return {
    key: run,
    since: run.startedAt,
    checkout: worktree?.checkoutTop ?? run.directory,
    allowed: { writable: writable.map(toRunsCopy), readable: readable.map(toRunsCopy), variables },
  };
}

export async function describeAgentUse(settings: Settings): Promise<AgentUse> {
  const byRuntime = listRuntimeSettings(settings);
  const stateFolders = await Promise.all(byRuntime.map((own) => getRuntime(own).stateFolders(own)));
  return {
    runtimes: byRuntime.map(({ runtime }) => runtime),
    command: settings.agentCommand,
    models: [settings.model, ...listNamedModels(settings)],
    stateFolders: stateFolders.flat(),
  };
}

export async function openRunSandbox(run: Run): Promise<Sandbox | undefined> {
  const { settings } = run;
  if (!isConfined(settings)) return undefined;
  const { openSandbox } = await import("../adapters/sandbox/sandbox.ts");
  const hasBegun = run.base !== undefined;
  return openSandbox({ ...describeEnclosure(run), hasBegun, agent: await describeAgentUse(settings) });
}

/** For any run, with or without `--sandbox`. Throws InputError, with the remedy, if the system gives us none. */
export async function openOfflineSandboxFor(run: Run, signal?: AbortSignal): Promise<OfflineSandbox> {
  const { openOfflineSandbox } = await import("../adapters/sandbox/offline.ts");
  return openOfflineSandbox(describeEnclosure(run), signal);
}

const LOGIN_HINT =
  "In the sandbox the agent has only its own login and its provider's variables. Give it another with --sandbox-allow NAME, or a file with --sandbox-allow PATH:ro.";

function mayLackLogin({ kind, cause = "login", message }: Failure): boolean {
  if (kind === "unknown") return /credential|api.?key|auth|log ?in|forbidden|variable/i.test(message);
  return kind === "permanent" && cause === "login";
}

/** After each turn, removes the new hooks and settings that a host or git would run outside the sandbox. */
export function withTidying(agent: Agent, sandbox: Sandbox): Agent {
  return {
    ...agent,
    async turn(request, report, signal) {
      try {
        const end = await agent.turn(request, report, signal);
        if (end.ended !== "failed" || !mayLackLogin(end.failure)) return end;
        return { ...end, failure: { ...end.failure, message: `${end.failure.message} ${LOGIN_HINT}` } };
      } finally {
        for (const text of sandbox.removeNewSealed()) report({ kind: "warning", text });
      }
    },
  };
}
