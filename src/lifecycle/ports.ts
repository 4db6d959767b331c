// The engine's ports to this machine, made real.
import { homedir } from "node:os";
import { findHostFiles } from "../adapters/disk/host-files.ts";
import { openSite } from "../adapters/disk/site.ts";
import { timeCheck } from "../adapters/keep/remade.ts";
import { createTestShell } from "../adapters/ledger/test-shell.ts";
import { createRunLauncher } from "../adapters/process/launcher.ts";
import { createShell } from "../adapters/process/shell.ts";
import { getRunFolder } from "../adapters/store/runs.ts";
import type { Shell } from "../checks/ports.ts";
import { getCheckout } from "../core/checkout.ts";
import type { Run } from "../core/run.ts";
import type { Secrets } from "../engine/masking.ts";
import type { CheckoutPorts, Ports } from "../engine/ports.ts";
import type { Sandbox } from "./sandbox.ts";

/** Most runs never need the code that runs a check in the checkout or looks for unread work, so it is loaded late. */
export function openCheckoutPorts(run: Run): CheckoutPorts {
  return {
    openSite,
    findHostFiles,
    home: homedir(),
    async runInCheckout(command, { withoutCi = false, timeoutMs = run.settings.verifyTimeout }, signal) {
      const { runInCheckout } = await import("./proof-folder.ts");
      return runInCheckout(getCheckout(run), command, { withoutCi, timeoutMs, signal });
    },
    async findUnreadWork(command) {
      const { findUnreadWork } = await import("./unread-work.ts");
      return findUnreadWork(run, command);
    },
  };
}

interface ShellNeeds {
  secrets: Secrets;
  sandbox: Sandbox | undefined;
  /** Gives a new file for a command's output. */
  newLog(): string;
  warn(text: string): void;
}

export function openShells(run: Run, needs: ShellNeeds): Pick<Ports, "shell" | "testShell" | "unconfinedShell"> {
  const { secrets, sandbox, newLog, warn } = needs;
  const unconfined = createRunLauncher(run.id);
  const launcher = sandbox?.confine(unconfined) ?? unconfined;
  const plainShell = createShell(launcher, newLog, secrets);
  const shell: Shell = async (command, options) => {
    try {
      return await timeCheck(getRunFolder(run), options.directory, () => plainShell(command, options));
    } finally {
      for (const text of sandbox?.removeNewSealed() ?? []) warn(text);
    }
  };
  return {
    shell,
    testShell: createTestShell(shell, launcher.env, secrets.mask),
    unconfinedShell: sandbox && createTestShell(createShell(unconfined, newLog, secrets), unconfined.env, secrets.mask),
  };
}
