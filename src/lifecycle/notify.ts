import { createLauncher } from "../adapters/process/launcher.ts";
import { getCheckout } from "../core/checkout.ts";
import type { Run } from "../core/run.ts";
import { buildState } from "../formats/state-file.ts";
import type { Masker } from "../lib/masker.ts";
import { toOneLine } from "../lib/text.ts";

const LIMITS = { timeoutMs: 60_000, limit: 16 << 20 };

const NOTIFY_AFTER_MS = 10 * 60_000;

/** Gives a test that holds once for each wait for a provider that is, or has grown, longer than ten minutes. */
export function watchLongWaits(): (run: Run) => boolean {
  let toldAtTokens: number | undefined;
  return (run) => {
    const isLong = run.tasks.some(({ turn: { retry } }) => retry?.until && retry.until - retry.since > NOTIFY_AFTER_MS);
    if (run.status !== "running" || !isLong || toldAtTokens === run.usage.tokens) return false;
    toldAtTokens = run.usage.tokens;
    return true;
  };
}

/** Runs the --notify command, if there is one. Rejects if that fails. */
export async function notify(run: Run, { mask }: Masker): Promise<void> {
  if (!run.settings.notify) return;
  const input = `${JSON.stringify(buildState(run))}\n`;
  const { code, stderr } = await createLauncher().run(run.settings.notify, [], {
    cwd: getCheckout(run),
    shell: true,
    input,
    ...LIMITS,
  });
  if (code !== 0)
    throw new Error(`--notify failed: ${toOneLine(mask(stderr).slice(-200), 200) || "it did not exit with 0"}`);
}
