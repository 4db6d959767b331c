// Where a run's probes run. The sandbox's code is loaded only when the first one is handed in.
import { createRunLauncher } from "../adapters/process/launcher.ts";
import { createProbeShell, type LaunchIn } from "../adapters/process/probe-shell.ts";
import type { OfflineSandbox } from "../adapters/sandbox/offline.ts";
import type { ProbeShell } from "../checks/probes.ts";
import { getCheckout } from "../core/checkout.ts";
import type { Run } from "../core/run.ts";
import { getMessage, NeedsPerson } from "../lib/errors.ts";
import type { Masker } from "../lib/masker.ts";
import { openOfflineSandboxFor } from "./sandbox.ts";

/** Why probes can have no sandbox on this machine. Undefined if they can, or if the run has none. */
export async function findNoSandbox(run: Run): Promise<string | undefined> {
  if (!run.settings.review || !run.settings.probes) return undefined;
  const { tryOfflineBackend } = await import("../adapters/sandbox/backend.ts");
  return tryOfflineBackend(getCheckout(run)).catch(getMessage);
}

/** Call `close` once no probe runs. */
export function openProbes(run: Run, masker: Masker): { shell: ProbeShell; close(): Promise<void> } {
  let sandbox: Promise<OfflineSandbox> | undefined;
  const launchIn: LaunchIn = (copy) => createRunLauncher(run.id).with(copy.variables());
  const shell = createProbeShell(async () => {
    if (run.noSandbox !== undefined) return launchIn;
    sandbox ??= openOfflineSandboxFor(run);
    const { confine } = await sandbox.catch((error) => {
      const remedy = "Mend that and resume, or review by reading: --no-probes";
      throw new NeedsPerson(`the reviewer's probes cannot be started (${getMessage(error)}). ${remedy}`);
    });
    return (copy) => confine(launchIn(copy), copy.top);
  }, masker);
  return { shell, close: async () => (await sandbox?.catch(() => undefined))?.close() };
}
